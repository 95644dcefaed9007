import { invalidField } from "../base/refusal.ts";
import type { Council } from "../record/council.ts";

/** A limit on cost that cannot be counted against would be no limit, so it is refused. */
export function requirePrices({ budget, spend, models }: Council): void {
  if (budget.cost_micros === null || spend.cost_micros !== null) return;
  const unpriced = models.pinned.filter((model) => model.price === null).map(({ name }) => name);
  const detail =
    unpriced.length > 0
      ? `cannot be held, because ${unpriced.join(" and ")} has no known price. Set ` +
        "COUNCIL_MODEL_PRICE=input,output (USD per million tokens) or a price in the config " +
        "file, or send max_cost_usd as null"
      : "cannot be held, because earlier calls of this council had no known price";
  throw invalidField("/budget/max_cost_usd", detail, { reason: "no_price", models: unpriced });
}
