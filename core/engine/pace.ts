// How fast requests may go to one model, as all workers know it: what its operator stated, and what its refusals show.
import type { Council, Manifest } from "../record/council.ts";
import type { PinnedModel } from "../record/models.ts";

export interface Pace {
  /** A provider's name, or that and a model's. */
  lane: string;
  /** The gap between requests that refusals have called for. Zero if there have been none of late. */
  gap_ms: number;
  /** When the next request may go. */
  next_at: number;
  /** The last refusal, and the end of the wait that it asked for. */
  held_since: number;
  held_until: number;
  /** Requests since that refusal. */
  sent: number;
  /** Refusals in a row after the first, and when that came. */
  strikes: number;
  refused_since: number;
}

export const laneOf = ({ provider, model }: Pick<PinnedModel, "provider" | "model">): string =>
  `${provider}:${model}`;

export const unpaced = (lane: string): Pace => ({
  lane,
  gap_ms: 0,
  next_at: 0,
  held_since: 0,
  held_until: 0,
  sent: 0,
  strikes: 0,
  refused_since: 0,
});

/** Whoever resumes a council means "try now". So no wait that began before this time holds it. */
export const resumedAt = ({
  cause,
  created_at = 0,
}: Council & Partial<Pick<Manifest, "cause" | "created_at">>): number =>
  cause?.type === "resumed" ? created_at : 0;

export const heldUntil = (pace: Pace, resumed: number): number =>
  resumed > pace.held_since ? 0 : pace.held_until;

const MINUTE = 60_000;

/** A limit that has not been met for this long has been raised, or is not being neared. */
export const gapAt = ({ gap_ms, held_until }: Pace, now: number): number =>
  now > held_until + Math.max(MINUTE, 30 * gap_ms) ? 0 : gap_ms;

/** Each request shortens the gap by more than the last did: slowly near a limit that was just met, and soon to nothing. */
export function afterSending(pace: Pace, statedMs: number, now: number): Pace {
  const gap = gapAt(pace, now);
  // A refusal costs a second or so, which is many requests at a high rate. So that is neared more gently.
  const shorter = gap * (1 - ((pace.sent + 1) / 1000) * Math.min(1, Math.max(gap, 10) / 200));
  return {
    ...pace,
    gap_ms: shorter < 1 ? 0 : shorter,
    next_at: Math.ceil(now + Math.max(gap, statedMs)),
    sent: pace.sent + 1,
  };
}

export interface Refused {
  started_at: number;
  ended_at: number;
  retry_after_ms: number | null;
}

function gapAfter(gap: number, accepted: number, waitMs: number, backOffMs: number): number {
  // The first refusal tells nothing of the rate, and nor does a wait for tomorrow's quota.
  if (gap === 0 || waitMs > 2 * MINUTE) return Math.max(1, Math.min(waitMs / 8, 2 * backOffMs));
  // The pace at which the last run, with its wait, would have been taken.
  const observed = gap + waitMs / accepted;
  if (accepted === 1) return Math.min(observed, MINUTE);
  // Refusals may also come at random, and those must not slow it without end.
  return accepted === 0
    ? Math.max(gap, Math.min(2 * gap, MINUTE / 10, waitMs))
    : Math.min(observed, Math.max(waitMs, 2 * backOffMs));
}

export function afterRefusal(
  pace: Pace,
  { started_at, ended_at: now, retry_after_ms }: Refused,
  backOffMs: number,
): Pace {
  // Those that were on their way when the last one came say no more than it did.
  if (started_at <= pace.held_since)
    return { ...pace, held_until: Math.max(pace.held_until, now + (retry_after_ms ?? 0)) };
  const gap = gapAt(pace, now);
  const accepted = Math.max(0, pace.sent - 1);
  const strikes = gap > 0 && accepted === 0 ? pace.strikes + 1 : 0;
  const waitMs = retry_after_ms || backOffMs * Math.min(2 ** strikes, 60);
  return {
    ...pace,
    gap_ms: gapAfter(gap, accepted, waitMs, backOffMs),
    held_since: now,
    held_until: now + waitMs,
    sent: 0,
    strikes,
    refused_since: strikes > 0 ? pace.refused_since : now,
  };
}

/** As many as one turn is given, and for as long as its back-off would take: two minutes. */
const MOST_STRIKES = 9;
const MOST_BACK_OFFS = 240;

/** Nothing is let through at all. Else each turn in the queue would have to find that out with its own ten tries. */
export const isShut = ({ strikes, held_since, refused_since }: Pace, backOffMs: number): boolean =>
  strikes >= MOST_STRIKES && held_since - refused_since >= MOST_BACK_OFFS * backOffMs;

export interface StatedLimits {
  requests_per_minute?: number;
  tokens_per_minute?: number;
}

/** Requests do not arrive quite as evenly as they are let go. */
const MARGIN = 1.05;

/** The gap after a request of so many tokens that keeps any minute within the limits, that request included. */
export function statedGap(
  { requests_per_minute: requests = Infinity, tokens_per_minute: most = Infinity }: StatedLimits,
  tokens: number,
): number {
  const share = Math.min(1, tokens / Math.max(1, most - tokens));
  return MARGIN * MINUTE * Math.max(1 / requests, share);
}
