// What is told of each call to those who watch the service. It holds no word of a person's or a model's.
import type { CallFacts } from "../core/record/call.ts";
import type { Council } from "../core/record/council.ts";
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
  workspace: string;
  model: Pick<PinnedModel, "provider" | "model">;
  /** It asked the model to mend a reply. */
  is_repair: boolean;
}

export interface Observer {
  call: (call: ObservedCall) => void;
  webhook: (workspace: string, state: "delivered" | "pending" | "failed") => void;
}

export function observed(
  { workspace }: Council,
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
    workspace,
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
