import { after, passed, type Meter, type Meters, type Need } from "../../record/budget.ts";
import { callsOfTurn, seesPack, sinceLookUps, type Call } from "../../record/call.ts";
import type { Blocker, State } from "../../record/council.ts";
import { chainFor, CONTROLLER, READER, type PinnedModel } from "../../record/models.ts";
import { attemptedEpochs, committed, type Interval } from "../../record/spend.ts";
import { sharingFor } from "../cache/sharing.ts";
import {
  lookUpProgress,
  retrievalFor,
  type LookUpProgress,
  type Searched,
} from "../look-ups/retrieval.ts";
import { heldUntil, isShut, laneOf, resumedAt, type Pace } from "../pace.ts";
import type { Step } from "../replay.ts";
import { roomForExtra } from "./extra.ts";
import { buildRequest, tokensNeeded, type ModelRequest, type Variation } from "./request.ts";
import { canSpareRepair, setAside } from "./spare.ts";
import { backOff, checkerGivenUp, givenUp, variationAfter } from "./tries.ts";

export interface Clock {
  now: number;
  /** The first wait after a passing fault. */
  backOffMs: number;
  /** The models that have told everyone to wait. */
  holds?: Pace[];
}

export interface Try {
  step: Step;
  /** The turn's earlier calls, from which this one was worked out. */
  earlier: Call[];
  request: ModelRequest;
  /** The back-off that the try owes. */
  wait: Interval | null;
  /** What it must leave of the budget, if its step is optional. */
  aside: Need | null;
  /** The key of the cache entry that it writes for other turns, which therefore wait for it. */
  writes: string | null;
  /** How far ahead it goes in a queue, so that an entry that was paid for does not lapse unread. */
  headStartMs: number;
}

export type NextTry =
  | ({ kind: "ready" } & Try)
  | { kind: "over_budget"; meter: Meter; needed: number }
  | { kind: "stuck"; seat: string; lack: Blocker; reason: string };

/** A model that asks for a longer wait than this lets a fallback go first. */
export const FALL_BACK_AFTER_MS = 60_000;

/** A call with less time than the model's quickest answer would only be cut off, and charged in full. */
function leastTime(calls: Call[], model: PinnedModel): number {
  const answers = calls.filter((call) => call.model === model.name && call.reply?.accepted);
  if (answers.length > 0)
    return Math.min(...answers.map((call) => call.ended_at - call.started_at));
  return calls.some((call) => call.outcome === "cut_off") ? 1000 : 0;
}

function needOf({ council, calls }: State, { step, request }: Try): Need {
  const begun = (call: Call): boolean =>
    call.epoch === council.epoch &&
    call.round?.number === step.round?.number &&
    call.outcome !== "unsent";
  const rounds = step.round?.counted && !calls.some(begun) ? 1 : 0;
  const attempts = step.round?.attempt && !attemptedEpochs(calls).has(council.epoch) ? 1 : 0;
  const time_ms = leastTime(calls, request.model);
  return {
    ...request.reserved,
    calls: 1,
    look_ups: request.retrieval?.fresh.length ?? 0,
    rounds,
    attempts,
    time_ms,
  };
}

export const usedBefore = ({ council, calls }: State, { wait }: Try, now: number): Meters =>
  committed(council, calls, now, wait ? [wait] : []);

/** The first limit that the try would pass, counting each open call at its reservation. */
export function overBudget(state: State, next: Try, now: number): NextTry | null {
  const own = after(usedBefore(state, next, now), needOf(state, next));
  const used = next.aside ? after(own, next.aside) : own;
  const [meter] = passed(state.council.budget, used);
  return meter ? { kind: "over_budget", meter, needed: used[meter] ?? 0 } : null;
}

function variationFor(
  state: Searched,
  step: Step,
  model: PinnedModel,
  lookUps: LookUpProgress,
  now: number,
): Variation {
  const variation = variationAfter(state, step.key, model);
  const { turn } = step;
  const index = seesPack(step) ? state.council.index : null;
  const offering =
    turn.extra && buildRequest(turn, model, { ...variation, extra: true, spare: lookUps.spare });
  const extra = !!offering && roomForExtra(state, turn, offering, now);
  return {
    ...variation,
    extra,
    retrieval: index ? retrievalFor(state, index, step, lookUps) : undefined,
  };
}

/** The same try by way of the provider's cache, if that pays and the budget has room for its envelope. */
function cached(state: State, plain: Try, variation: Variation, now: number): Try {
  const { step, request } = plain;
  const sharing = sharingFor(state, step, request, now);
  if (!sharing) return plain;
  const next = {
    ...plain,
    request: { ...request, ...buildRequest(step.turn, request.model, { ...variation, sharing }) },
    writes: sharing.writes ? sharing.shared.key : null,
    headStartMs: !sharing.writes && sharing.terms.write > 1 ? sharing.terms.lifeMs : 0,
  };
  return next.request.fits && !overBudget(state, next, now) ? next : plain;
}

/** The part of a back-off that passes at rest, or long before anyone looks, is not work. A resume ends it. */
function waitAfter({ council }: State, own: Call[], { now, backOffMs }: Clock): Interval | null {
  const failedAt = own.at(-1)?.ended_at ?? 0;
  const from = Math.max(failedAt, council.created_at ?? 0);
  const to = failedAt + backOff(own, backOffMs);
  return to > from && failedAt >= resumedAt(council) && now < to + 1000 ? { from, to } : null;
}

/** A place in a queue is no time at work. Yet a council with a minute to decide in should not sit out an hour. */
function heldTooLong(
  { council, calls }: State,
  hold: Pace | undefined,
  now: number,
): NextTry | null {
  const waitMs = (hold?.held_until ?? 0) - now;
  if (waitMs <= FALL_BACK_AFTER_MS) return null;
  const needed = committed(council, calls, now).elapsed_ms + waitMs;
  return needed > council.budget.elapsed_ms
    ? { kind: "over_budget", meter: "elapsed_ms", needed }
    : null;
}

const shutOut = ({ strikes }: Pace, own: Call[]): Blocker => ({
  kind: "provider",
  message:
    `Its last ${strikes + 1} requests, of all councils, were refused for its rate limit. ${own.at(-1)?.problems.join(" ") ?? ""}`.trim(),
});

function stuck(step: Step, reasons: Blocker[]): NextTry {
  const what = step.kind.replaceAll("_", " ");
  const reason = reasons.map((one) => one.message).join(" ");
  const message = `no usable reply for the ${what} ${step.round ? "round" : "step"}. ${reason}`;
  return {
    kind: "stuck",
    seat: step.seat,
    reason,
    lack: { kind: reasons.at(-1)?.kind ?? "provider", message },
  };
}

/** Null if no turn is stuck. Seats that fail alike share a line. */
export function blockerOf(tries: NextTry[]): Blocker | null {
  const all = tries.filter((next) => next.kind === "stuck");
  const lines = [...new Set(all.map(({ lack }) => lack.message))].map((message) => {
    const seats = all.filter(({ lack }) => lack.message === message).map(({ seat }) => seat);
    if (seats[0] === READER)
      return `${seats.length > 1 ? `${seats.length} readers have` : "A reader has"} ${message}`;
    if (seats.length > 1) return `Seats ${seats.join(", ")} have ${message}`;
    return `${seats[0] === CONTROLLER ? "The controller" : `Seat ${seats[0]}`} has ${message}`;
  });
  return all[0] ? { kind: all[0].lack.kind, message: lines.join("\n") } : null;
}

/** The next try of a turn that has no accepted reply and no open call. */
export function nextTry(state: Searched, step: Step, clock: Clock): NextTry {
  const { council } = state;
  const earlier = callsOfTurn(state.calls, council.epoch, step.key);
  const reasons: Blocker[] = [];
  let afterLongWait: NextTry | undefined;

  const lookUps = lookUpProgress(state, step);
  // Before the request is built, since that makes the look-ups.
  const needed = lookUps.due && committed(council, state.calls, clock.now).tool_calls + lookUps.due;
  if (needed > council.budget.tool_calls)
    return { kind: "over_budget", meter: "tool_calls", needed };

  for (const model of chainFor(council.models, step.place)) {
    const own = sinceLookUps(earlier).filter(
      (c) => c.model === model.name && c.revision >= council.tries_since,
    );
    const hold = clock.holds?.find(
      (pace) => pace.lane === laneOf(model) && heldUntil(pace, resumedAt(council)) > 0,
    );
    const reason =
      (step.role === "checker" ? checkerGivenUp(state, own, model) : givenUp(own)) ??
      (hold && isShut(hold, clock.backOffMs) ? shutOut(hold, own) : null);
    if (reason) {
      reasons.push({ ...reason, message: `${model.name}: ${reason.message}` });
      continue;
    }
    const variation = variationFor(state, step, model, lookUps, clock.now);
    const request = buildRequest(step.turn, model, variation);
    if (step.round?.blind && request.parts.some(({ kind }) => kind === "submission")) {
      throw new Error(`The blind turn ${step.key} would be shown a seat's answer`);
    }
    if (!request.fits) {
      const sizes = `about ${tokensNeeded(request)} tokens, and its context holds ${model.context_window}`;
      reasons.push({ kind: "provider", message: `${model.name}: The turn needs ${sizes}.` });
      continue;
    }
    const next: Try = {
      step,
      earlier,
      request: {
        ...request,
        counted: own.flatMap(({ outcome, usage }) =>
          outcome === "invalid" ? (usage?.input ?? []) : [],
        ),
        canSpareRepair: () => canSpareRepair(state, step, request.reserved, clock.now),
      },
      wait: waitAfter(state, own, clock),
      aside: step.optional ? setAside(state, step) : null,
      writes: null,
      headStartMs: 0,
    };
    const outcome = overBudget(state, next, clock.now) ??
      heldTooLong(state, hold, clock.now) ?? {
        kind: "ready",
        ...cached(state, next, variation, clock.now),
      };
    const until = Math.max(next.wait?.to ?? 0, hold?.held_until ?? 0);
    if (until - clock.now <= FALL_BACK_AFTER_MS) return outcome;
    if (step.optional)
      reasons.push({ kind: "provider", message: `${model.name}: It asks for a long wait.` });
    else afterLongWait ??= outcome;
  }
  return afterLongWait ?? stuck(step, reasons);
}
