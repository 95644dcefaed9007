// What is told of each call to those who watch the service. It holds no word of a person's or a model's.
import type { CallFacts } from "../core/record/call.ts";
import type { PinnedModel } from "../core/record/models.ts";

export interface ObservedCall extends Pick<
  CallFacts,
  | "council_id"
  | "epoch"
  | "turn"
  | "try"
  | "outcome"
  | "usage"
  | "charged"
  | "settings"
  | "started_at"
  | "ended_at"
  | "answered_by"
> {
  model: Pick<PinnedModel, "provider" | "model">;
  /** It asked the model to mend a reply. */
  is_repair: boolean;
}

export interface Observer {
  call: (call: ObservedCall) => void;
  webhook: (state: "delivered" | "pending" | "failed") => void;
}

export function observed(
  call: CallFacts,
  { provider, model }: PinnedModel,
  is_repair: boolean,
): ObservedCall {
  const {
    council_id,
    epoch,
    turn,
    outcome,
    usage,
    charged,
    settings,
    started_at,
    ended_at,
    answered_by,
  } = call;
  return {
    council_id,
    epoch,
    turn,
    try: call.try,
    outcome,
    usage,
    charged,
    settings,
    started_at,
    ended_at,
    answered_by,
    model: { provider, model },
    is_repair,
  };
}
