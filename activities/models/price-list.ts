// Reads the bundled price list into the tiers that a manifest pins.
import type { ModelPrice, PriceOptions } from "@pydantic/genai-prices";
import { onDemand } from "../../core/base/built.ts";
import type { Tier } from "../../core/record/models.ts";
import type { Price } from "./config.ts";

const priceList = onDemand<typeof import("@pydantic/genai-prices")>("@pydantic/genai-prices");

const micros = (usd: number): number => Math.round(usd * 1e6);

export function tierOf(
  { input, output, cached_input, cache_write }: Price,
  above_tokens = 0,
): Tier {
  return {
    above_tokens,
    input: micros(input),
    cached_input: micros(cached_input ?? input),
    cache_write: micros(cache_write ?? input),
    output: micros(output),
  };
}

function rateAbove(rate: ModelPrice[string], tokens: number): number | undefined {
  if (typeof rate !== "object") return rate;
  return rate.tiers.findLast((tier) => tier.start <= tokens)?.price ?? rate.base;
}

function tiersOf(listed: ModelPrice): Tier[] | null {
  const { input_mtok, output_mtok, cache_read_mtok, cache_write_mtok } = listed;
  if (input_mtok === undefined || output_mtok === undefined) return null;
  const starts = [input_mtok, output_mtok].flatMap((rate) =>
    typeof rate === "object" ? rate.tiers.map((tier) => tier.start) : [],
  );
  return [...new Set([0, ...starts])]
    .toSorted((a, b) => a - b)
    .map((start) => {
      const price = {
        input: rateAbove(input_mtok, start) ?? 0,
        output: rateAbove(output_mtok, start) ?? 0,
        cached_input: rateAbove(cache_read_mtok, start),
        cache_write: rateAbove(cache_write_mtok, start),
      };
      return tierOf(price, start);
    });
}

export interface Listed {
  price: Tier[] | null;
  context_window: number | null;
}

const HOUR = 3_600_000;

/** A price that changes with the time of day is pinned at its highest, since a council may run at any. */
export function lookUp(model: string, where: PriceOptions): Listed {
  const now = Date.now();
  const at = (hours: number) =>
    priceList().calcPrice({ input_tokens: 1000, output_tokens: 1000 }, model, {
      ...where,
      timestamp: new Date(now + hours * HOUR),
    });
  const current = at(0);
  if (!current) return { price: null, context_window: null };
  const hours = Array.isArray(current.model.prices) ? 24 : 0;
  const dearest = Array.from({ length: hours }, (_, hour) => at(hour) ?? current).reduce(
    (most, one) => (one.total_price > most.total_price ? one : most),
    current,
  );
  return {
    price: tiersOf(dearest.model_price),
    context_window: current.model.context_window ?? null,
  };
}
