import { z } from "zod";
import { invalidField } from "../base/refusal.ts";
import { total, type Amount } from "./models.ts";

const whole = z.int().nonnegative();

/** A budget and a spend have one shape. A null cost is "no limit" in one and "unknown" in the other. */
export const metersSchema = z.strictObject({
  rounds: whole,
  elapsed_ms: whole,
  cost_micros: whole.nullable(),
  tool_calls: whole,
  tokens: whole,
  model_calls: whole,
  attempts: whole,
});
export type Meters = z.infer<typeof metersSchema>;
export type Meter = keyof Meters;

/** Each meter's names in the API, and how many stored units make one of the API's. */
export const METERS = {
  rounds: { limit: "max_rounds", spend: "rounds", scale: 1 },
  elapsed_ms: { limit: "max_seconds", spend: "elapsed_seconds", scale: 1000 },
  cost_micros: { limit: "max_cost_usd", spend: "cost_usd", scale: 1e6 },
  tool_calls: { limit: "max_tool_calls", spend: "tool_calls", scale: 1 },
  tokens: { limit: "max_tokens", spend: "tokens", scale: 1 },
  model_calls: { limit: "max_model_calls", spend: "model_calls", scale: 1 },
  attempts: { limit: "max_attempts", spend: "attempts", scale: 1 },
} as const;
export type Limit = (typeof METERS)[Meter]["limit"];

export const meterSchema = metersSchema.keyof();
export const ALL_METERS: Meter[] = meterSchema.options;

export const DEFAULT_BUDGET: Meters = {
  rounds: 3,
  elapsed_ms: 7_200_000,
  cost_micros: 5_000_000,
  tool_calls: 100,
  tokens: 5_000_000,
  model_calls: 150,
  attempts: 3,
};

export const NO_SPEND: Meters = {
  rounds: 0,
  elapsed_ms: 0,
  cost_micros: 0,
  tool_calls: 0,
  tokens: 0,
  model_calls: 0,
  attempts: 0,
};

export type Limits = Partial<Record<Limit, number | null>>;

/** Limits under their stored names, and in their stored units. */
export function inStoredUnits(limits: Limits = {}): Partial<Meters> {
  const given = ALL_METERS.flatMap((meter) => {
    const value = limits[METERS[meter].limit];
    if (value === undefined) return [];
    // Down, so that a limit is never more than was asked; the nudge undoes binary rounding.
    return [[meter, value === null ? null : Math.floor(value * METERS[meter].scale + 1e-3)]];
  });
  return Object.fromEntries(given);
}

/** A council has the meters that it was created with, and none that came with a later format. */
export const metersIn = (budget: Meters): Meter[] => ALL_METERS.filter((meter) => meter in budget);

export function withLimits(budget: Meters, limits?: Limits): Meters {
  const given = inStoredUnits(limits);
  const lacking = ALL_METERS.find((meter) => meter in given && !(meter in budget));
  if (lacking) {
    const detail = "cannot be set, because this council's format is older than that limit";
    throw invalidField(`/budget/${METERS[lacking].limit}`, detail);
  }
  return { ...budget, ...given };
}

/** Stored meters under their names and in their units in the API. */
export function inApiUnits<Name extends "limit" | "spend">(
  meters: Partial<Meters>,
  name: Name,
): Partial<Record<(typeof METERS)[Meter][Name], number | null>> {
  const entries = ALL_METERS.flatMap((meter) => {
    const value = meters[meter];
    return value === undefined ? [] : [[METERS[meter][name], value && value / METERS[meter].scale]];
  });
  return Object.fromEntries(entries);
}

/** What one more step needs. */
export interface Need extends Amount {
  calls: number;
  look_ups: number;
  /** The rounds and the attempts that it would open. */
  rounds: number;
  attempts: number;
  time_ms: number;
}

export function after(used: Meters, need: Need): Meters {
  return {
    ...used,
    ...total([used, need]),
    rounds: used.rounds + need.rounds,
    attempts: used.attempts + need.attempts,
    // A call needs some time, however little.
    elapsed_ms: used.elapsed_ms + need.time_ms + 1,
    tool_calls: used.tool_calls + need.look_ups,
    model_calls: used.model_calls + need.calls,
  };
}

/** The meters on which `used` is past `budget`. An unknown cost fits no limit on cost. */
export const passed = (budget: Meters, used: Meters): Meter[] =>
  ALL_METERS.filter((meter) => (used[meter] ?? Infinity) > (budget[meter] ?? Infinity));
