// Each call fitted the budget that was in force when it was reserved. No clock is read: two workers' clocks
// differ, and one may step back.
import { METERS, NO_SPEND, passed, type Meters } from "../record/budget.ts";
import { turnOf } from "../record/call.ts";
import type { Manifest } from "../record/council.ts";
import { found, foundIf, type Finding } from "../record/findings.ts";
import { exceeds, NOTHING, type Amount } from "../record/models.ts";
import { committed } from "../record/spend.ts";
import { callName, type History, type RecordedCall } from "./history.ts";

/** A call, and what the council had committed to with its reservation. */
interface Reservation {
  call: RecordedCall;
  used: Amount;
}

const cost = ({ cost_micros }: Amount): number => cost_micros ?? 0;

/** An unknown cost counts for nothing here: a council that has one can have no limit on cost. */
const plus = (a: Amount, b: Amount, sign = 1): Amount => ({
  tokens: a.tokens + sign * b.tokens,
  cost_micros: cost(a) + sign * cost(b),
});

const sum = (amounts: Amount[]): Amount => amounts.reduce((a, b) => plus(a, b), NOTHING);

const bySequence = (a: RecordedCall, b: RecordedCall): number =>
  (a.sequence ?? 0) - (b.sequence ?? 0);

/** Earlier calls count at their charge, or at their reservation if they were pending. */
function asRecorded(calls: RecordedCall[]): Reservation[] {
  const earlier = new Map<number | null, RecordedCall>();
  let charged = NOTHING;
  return calls.toSorted(bySequence).map((call) => {
    const pending = call.pending.flatMap((sequence) => earlier.get(sequence) ?? []);
    // One that a revision had linked by then was settled, whatever this call says of it.
    const open = pending.filter(({ linked_in }) => linked_in > call.revision);
    const used = sum([
      charged,
      call.reserved,
      ...open.map((one) => plus(one.reserved, one.charged, -1)),
    ]);
    earlier.set(call.sequence, call);
    charged = plus(charged, call.charged);
    return { call, used };
  });
}

/**
 * Format 1 records only the revision that a call was reserved under. So the calls of one revision are sound if
 * they fit in some order, each settled before the next. Whichever fits on top of all the others can be the last,
 * and setting it aside only helps the rest, so this finds such an order if there is one.
 */
function inBestOrder({ revision, budget }: Manifest, calls: RecordedCall[]): Reservation[] {
  // A call that was billed past its reservation may still have been open, unless it had been linked.
  const least = ({ overrun, linked_in, reserved, charged }: RecordedCall): Amount =>
    overrun && linked_in > revision
      ? {
          tokens: Math.min(reserved.tokens, charged.tokens),
          cost_micros: Math.min(cost(reserved), cost(charged)),
        }
      : charged;
  let all = sum(calls.filter((call) => call.revision <= revision).map(least));
  const asLast = (call: RecordedCall): Reservation => ({
    call,
    used: plus(plus(all, least(call), -1), call.reserved),
  });

  const left = calls.filter((call) => call.revision === revision);
  const order: Reservation[] = [];
  while (left.length > 0) {
    // A turn's tries keep their order.
    const lastTries = [...new Map(left.map((call) => [call.turn, call])).values()].map(asLast);
    const last =
      lastTries.find(({ used }) => !exceeds(used, budget)) ?? (lastTries[0] as Reservation);
    order.push(last);
    left.splice(left.indexOf(last.call), 1);
    all = plus(all, least(last.call), -1);
  }
  return order.toReversed();
}

function checkUnder(
  under: Manifest,
  calls: RecordedCall[],
  reservations: Reservation[],
): Finding[] {
  const sent = reservations.filter(({ call }) => call.outcome !== "unsent");
  const last = sent.at(-1)?.call;
  if (!last) return [];
  const misfit = (call: RecordedCall, used: Partial<Meters>): Finding[] =>
    passed(under.budget, { ...NO_SPEND, ...used })
      .filter((meter) => meter in used)
      .map((meter) =>
        found("over_budget", `${callName(call)} did not fit ${METERS[meter].limit}.`),
      );
  // What is counted only rises, so it is highest at the last call. A call may rightly run into the limit on time.
  const counted = committed(
    under,
    calls.filter(({ revision }) => revision <= under.revision),
    0,
  );
  const price = counted.cost_micros === null ? null : 0;
  return [
    ...sent.flatMap(({ call, used }) => misfit(call, used)),
    ...misfit(last, { ...counted, elapsed_ms: 0, tokens: 0, cost_micros: price }),
  ];
}

export function checkReservations({ revisions, calls }: History): Finding[] {
  const recorded = calls.every(({ sequence }) => sequence !== null) ? asRecorded(calls) : null;
  const reserving = new Set(calls.map(({ revision }) => revision));
  return revisions
    .filter(({ revision }) => reserving.has(revision))
    .flatMap((under) => {
      const own = recorded?.filter(({ call }) => call.revision === under.revision);
      return checkUnder(under, calls, own ?? inBestOrder(under, calls));
    });
}

/** The sequence agrees with the revisions and the tries, and leaves out only calls that are still open. */
export function checkSequence({ revisions, calls }: History): Finding[] {
  const ordered = calls.filter(({ sequence }) => sequence !== null).toSorted(bySequence);
  const isComplete = revisions.at(-1)?.status === "complete";
  const [seen, tries] = [new Set<number>(), new Map<string, number>()];
  return ordered.flatMap((call, at) => {
    const [sequence, turn] = [call.sequence ?? 0, turnOf(call)];
    const absent = new Set(call.pending.filter((earlier) => !seen.has(earlier)));
    const follows =
      !seen.has(sequence) &&
      call.revision >= (ordered[at - 1]?.revision ?? 0) &&
      call.try > (tries.get(turn) ?? 0) &&
      call.pending.every((earlier) => earlier >= 1 && earlier < sequence) &&
      seen.size + (isComplete ? 0 : absent.size) === sequence - 1;
    seen.add(sequence);
    tries.set(turn, call.try);
    return foundIf(
      !follows,
      "broken_invariant",
      `${callName(call)} is out of sequence, or a call before it is missing.`,
    );
  });
}
