// One tiny call to a model, by the same road as a council's.
import { z } from "zod";
import { buildRequest } from "../../core/engine/turn/request.ts";
import { stepDown } from "../../core/engine/turn/tries.ts";
import type { Turn } from "../../core/protocols/protocol.ts";
import { instruction } from "../../core/protocols/shared/parts.ts";
import type { Outcome } from "../../core/record/call.ts";
import type { Dialect, PinnedModel } from "../../core/record/models.ts";
import { outgoingOf } from "../send.ts";
import type { Exchange } from "./client.ts";
import { readCompletion } from "./completion.ts";
import { endingOf } from "./ending.ts";
import { faultOf } from "./faults.ts";
import type { Providers } from "./providers.ts";

const TURN: Turn = {
  prompt: () => ({
    parts: [instruction("This is a test of the connection.")],
    schema: z.object({ word: z.string().describe('The word "ready".') }),
    mostWords: 20,
  }),
};

const DEADLINE_MS = 120_000;

/** A refused format or cap field costs nothing, and each has at most two other forms to try. */
const MOST_REQUESTS = 4;

export interface Probe {
  outcome: Outcome;
  problem: string;
  /** Of the HTTP response, or of an error inside it. */
  status: number | null;
  dialect: Dialect;
  /** Whether the provider reported usage that could be believed. */
  metered: boolean;
}

function statusOf(exchange: Exchange): number | null {
  if (exchange.kind === "broken") return null;
  const { status, headers, body } = exchange;
  if (status >= 300) return status;
  const { content } = readCompletion(body, false);
  return content.kind === "error" ? faultOf(status, headers, content.error).status : status;
}

export async function probe({ byName, mask }: Providers, model: PinnedModel): Promise<Probe> {
  const provider = byName.get(model.provider);
  if (!provider) throw new Error(`There is no provider named ${model.provider}`);
  const client = await provider.ready();
  const request = buildRequest(TURN, model, { extra: false });
  const context = { request, mask, profile: provider.settings.profile };

  let { dialect } = model;
  for (let sent = 1; ; sent++) {
    const settings = {
      ...dialect,
      output_cap: request.outputCap,
      temperature: model.temperature,
      reasoning_effort: model.reasoning_effort,
    };
    const exchange = await client.send(
      outgoingOf(request, { kind: "probe", settings }, provider.settings.profile),
      AbortSignal.timeout(DEADLINE_MS),
    );
    const { outcome, problems, usage } = endingOf(context, exchange);
    const next = stepDown(dialect, { outcome, settings });
    if (next === dialect || sent === MOST_REQUESTS) {
      return {
        outcome,
        problem: problems.join(" "),
        status: statusOf(exchange),
        dialect,
        metered: Boolean(usage?.input),
      };
    }
    dialect = next;
  }
}
