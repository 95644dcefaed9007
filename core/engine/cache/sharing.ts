// Whether a request uses its provider's cache: it reads an entry that is there, and writes one only for others to read.
import { isOpen, type Call, type Outcome } from "../../record/call.ts";
import type { State } from "../../record/council.ts";
import type { PinnedModel } from "../../record/models.ts";
import { committed } from "../../record/spend.ts";
import { slowestOf, stillNeeded } from "../forecast.ts";
import type { Step } from "../replay.ts";
import { SHORTEST, simulateCalls } from "../simulate.ts";
import type { ModelRequest } from "../turn/request.ts";
import { pays, startOf, usersOf, type Start } from "./start.ts";

/** An entry is not counted on in the last tenth of its life. */
const SAFE_LIFE = 0.9;

/** A seat that goes first makes its round take twice as long, so the council must have this much time left. */
const AMPLE_TIME_MS = 300_000;

const isWarm = (calls: Call[], { shared, terms }: Start, now: number): boolean =>
  calls.some(
    (call) =>
      call.shared?.key === shared.key &&
      call.reply !== null &&
      now < call.started_at + terms.lifeMs * SAFE_LIFE,
  );

const hasRefusedMarks = (calls: Call[], { name }: PinnedModel): boolean =>
  calls.some(
    (call) =>
      call.model === name && (!call.settings.cache_marks || call.outcome === "unsupported_marks"),
  );

/** A model that fills the wrong field does so again in its repair. Its own schema leaves it no such choice. */
const isConfused = (calls: Call[], { name }: PinnedModel): boolean =>
  calls.filter(
    ({ model, shared, outcome }) =>
      model === name && shared?.has_envelope && (outcome === "invalid" || outcome === "truncated"),
  ).length >= MOST_SPOILT;

const MOST_SPOILT = 3;

export const isBeingWritten = (calls: Call[], key: string, turn: string): boolean =>
  calls.some((call) => call.shared?.key === key && call.turn !== turn && isOpen(call));

/** Refusals that cost nothing, and after which the next try may well be answered. */
const SOON_OVER: Outcome[] = ["failed", "unsupported_format", "unsupported_cap", "cap_too_high"];
const MOST_SOON_OVER = 3;

/** The seat that went first cannot get through. The others must not each wait out the same outage in turn. */
function isFailing({ council, calls }: State, { round }: Step, { shared }: Start): boolean {
  const failed = calls.filter(
    (call) =>
      round &&
      call.shared?.key === shared.key &&
      call.epoch === council.epoch &&
      call.round?.number === round.number &&
      call.revision >= council.tries_since &&
      call.reply === null &&
      !isOpen(call),
  );
  return (
    failed.length >= MOST_SOON_OVER || failed.some(({ outcome }) => !SOON_OVER.includes(outcome))
  );
}

export function isWorthWriting(
  state: State,
  step: Step,
  request: ModelRequest,
  start: Start,
  now: number,
): boolean {
  const { council, calls } = state;
  const { budget } = council;
  const used = committed(council, calls, now);
  const users = usersOf(state, start, step, simulateCalls(state, SHORTEST));
  const wanted = users.reduce((sum, { lookUps }) => sum + 1 + lookUps.asksLeft, 0);
  const costLeft = (budget.cost_micros ?? Infinity) - (used.cost_micros ?? 0);
  const requests = Math.min(
    wanted,
    budget.model_calls - used.model_calls,
    costLeft < 2 * (request.reserved.cost_micros ?? 0) ? 1 : Infinity,
  );
  const holdsUpOthers = users.filter((call) => call.step.stage === step.stage).length > 1;
  return (
    pays(start, requests) &&
    slowestOf(calls) < start.terms.lifeMs * SAFE_LIFE &&
    !(holdsUpOthers && budget.elapsed_ms - used.elapsed_ms < AMPLE_TIME_MS) &&
    // A cache saves money and no tokens, so an envelope must not be what runs a council out of those.
    (start.addedTokens === 0 ||
      used.tokens + stillNeeded(state).tokens + wanted * start.addedTokens <= budget.tokens)
  );
}

/** Null if the request is to go as it is. */
export function sharingFor(
  state: State,
  step: Step,
  request: ModelRequest,
  now: number,
): (Start & { writes: boolean }) | null {
  const start = startOf(state, step, request);
  if (!start || hasRefusedMarks(state.calls, request.model)) return null;
  if (start.envelope && isConfused(state.calls, request.model)) return null;
  if (isWarm(state.calls, start, now)) return { ...start, writes: false };
  if (isBeingWritten(state.calls, start.shared.key, step.key) || isFailing(state, step, start))
    return null;
  return isWorthWriting(state, step, request, start, now) ? { ...start, writes: true } : null;
}
