import { z } from "zod";
import { acceptedCalls, isOpen, type Call } from "./call.ts";
import type { Council } from "./council.ts";
import { isPriced, total, type Amount } from "./models.ts";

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

export function withLimits(budget: Meters, limits: Limits = {}): Meters {
  const given = ALL_METERS.flatMap((meter) => {
    const value = limits[METERS[meter].limit];
    if (value === undefined) return [];
    // Down, so that a limit is never more than was asked; the nudge undoes binary rounding.
    return [[meter, value === null ? null : Math.floor(value * METERS[meter].scale + 1e-3)]];
  });
  return { ...budget, ...Object.fromEntries(given) };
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

export interface Span {
  from: number;
  to: number;
}

/**
 * Time at work is the time during which some call was in flight or backing off. Taking it from the
 * calls leaves out rest and downtime with no clock to stop, and lets a reader of the record check it.
 */
function timeAtWork(calls: Call[], now: number, waits: Span[]): number {
  const worked = calls.map((call) => ({
    from: call.started_at - call.waited_ms,
    to: (call.lease_until ?? 0) > now ? now : call.ended_at,
  }));
  const spans = [...worked, ...waits];
  let [sum, reached] = [0, 0];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    sum += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return sum;
}

/** The epochs that use an attempt: a vote of theirs is stored, or may be about to be. */
export function attemptedEpochs(calls: Call[]): Set<number> {
  const votes = calls.filter((call) => call.round?.attempt);
  return new Set([...votes.filter(isOpen), ...acceptedCalls(votes)].map((call) => call.epoch));
}

/** What the calls come to, with each open one at its reservation, and with any back-off still owed. */
export function committed(
  council: Council,
  calls: Call[],
  now: number,
  waits: Span[] = [],
): Meters {
  const sent = calls.filter((call) => call.outcome !== "unsent");
  const rounds = sent.flatMap(({ epoch, round }) =>
    epoch === council.epoch && round?.counted ? [round.number] : [],
  );
  const { tokens, cost_micros } = total(sent.map((call) => call.charged));
  return {
    rounds: new Set(rounds).size,
    elapsed_ms: timeAtWork(sent, now, waits),
    cost_micros: isPriced(council.models) ? cost_micros : null,
    tool_calls: calls.reduce((sum, call) => sum + call.look_ups.length, 0),
    tokens,
    model_calls: sent.length,
    attempts: council.setup.earlier_attempts.length + attemptedEpochs(sent).size,
  };
}

export function spendOf(council: Council, calls: Call[]): Meters {
  const settled = calls.filter((call) => !isOpen(call));
  return committed(council, settled, 0);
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
