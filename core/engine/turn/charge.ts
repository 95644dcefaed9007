// What a call is charged. When in doubt, more: a limit must hold even against a careless provider.
import { byteLength } from "../../base/text.ts";
import type { Ending } from "../../record/call.ts";
import { cacheUse, costOf, exceeds, type Usage } from "../../record/models.ts";
import type { ModelRequest } from "./request.ts";

/** Usage as the provider reported it. What it left out is 0. */
export interface Reported extends Usage {
  total: number;
  /** Set by a provider that states its own charge. */
  cost_micros: number | null;
}

export type Charge = Pick<Ending, "usage" | "cache" | "charged" | "estimated" | "overrun">;

export const atReservation = ({ reserved }: ModelRequest): Charge => ({
  usage: null,
  cache: null,
  charged: reserved,
  estimated: true,
  overrun: false,
});

/** No tokenizer packs text this tightly. */
const IMPLAUSIBLE_BYTES_PER_TOKEN = 40;

export function chargeFor(
  request: ModelRequest,
  reported: Reported | null,
  written: string,
): Charge {
  if (!reported) return atReservation(request);
  const { total, cost_micros: stated, ...usage } = reported;
  const { model, reserved } = request;

  // Some providers count reasoning beside the output, and some only in the total.
  const besides = usage.reasoning > usage.output ? usage.reasoning : 0;
  const output = Math.max(usage.output + besides, total - usage.input);
  const cacheAddsUp = usage.cached_input + usage.cache_write <= usage.input;
  const read = { ...usage, output, ...(cacheAddsUp ? {} : { cached_input: 0, cache_write: 0 }) };
  const consistent =
    cacheAddsUp && output === usage.output && [0, usage.input + output].includes(total);
  const credible = usage.input > 0 && output * IMPLAUSIBLE_BYTES_PER_TOKEN >= byteLength(written);

  const cost = stated ?? costOf(model, read);
  const charged = credible
    ? { tokens: usage.input + output, cost_micros: cost }
    : {
        tokens: Math.max(usage.input + output, reserved.tokens),
        cost_micros:
          reserved.cost_micros === null ? stated : Math.max(stated ?? 0, reserved.cost_micros),
      };
  const overrun = exceeds(charged, reserved);
  const cache = credible ? cacheUse(model, read) : null;
  return { usage, cache, charged, estimated: !credible || !consistent, overrun };
}
