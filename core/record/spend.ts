// What a council's calls come to, on each meter.
import { metersIn, type Meters } from "./budget.ts";
import { acceptedCalls, isOpen, type Call } from "./call.ts";
import type { Council } from "./council.ts";
import { isPriced, total } from "./models.ts";

export interface Interval {
  from: number;
  to: number;
}

/**
 * Time at work is the time during which some call was in flight or backing off. Taking it from the
 * calls leaves out rest and downtime with no clock to stop, and lets a reader of the record check it.
 */
function timeAtWork(calls: Call[], now: number, waits: Interval[]): number {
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
  waits: Interval[] = [],
): Meters {
  const sent = calls.filter((call) => call.outcome !== "unsent");
  const rounds = sent.flatMap(({ epoch, round }) =>
    epoch === council.epoch && round?.counted ? [round.number] : [],
  );
  const { tokens, cost_micros } = total(sent.map((call) => call.charged));
  const used: Meters = {
    rounds: new Set(rounds).size,
    elapsed_ms: timeAtWork(sent, now, waits),
    cost_micros: isPriced(council.models) ? cost_micros : null,
    tool_calls: calls.reduce((sum, call) => sum + call.look_ups.length, 0),
    tokens,
    model_calls: sent.length,
    attempts: council.setup.earlier_attempts.length + attemptedEpochs(sent).size,
  };
  return Object.fromEntries(
    metersIn(council.budget).map((meter) => [meter, used[meter]]),
  ) as Meters;
}

export function spendOf(council: Council, calls: Call[]): Meters {
  const settled = calls.filter((call) => !isOpen(call));
  return committed(council, settled, 0);
}
