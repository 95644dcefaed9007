// What the rest of a council will take, at most, and whether it fits.
import { memo, memoByKey } from "../base/memo.ts";
import { Refusal } from "../base/refusal.ts";
import { byteLength, plural } from "../base/text.ts";
import { BYTES_PER_TOKEN } from "../base/tokens.ts";
import { textBytes } from "../evidence/pack.ts";
import { packParts } from "../protocols/shared/parts.ts";
import { after, passed, type Meters, type Need } from "../record/budget.ts";
import type { Call, Part } from "../record/call.ts";
import type { Index, State } from "../record/council.ts";
import { NOTHING, total, worstCase, type Amount } from "../record/models.ts";
import { attemptedEpochs, committed } from "../record/spend.ts";
import { weightOf } from "./look-ups/allowance.ts";
import { LONGEST, SHORTEST, simulateCalls, type SimulatedCall } from "./simulate.ts";
import { draftRequest, likelyInput, replyTokens, tokensNeeded } from "./turn/request.ts";
import { formatOf, protocolOf } from "./versions.ts";

/**
 * A real reply may put all its length into the one field that a later request quotes. So each request
 * is sized as if it quoted the whole of every reply that it draws on, and of every controller's turn.
 */
function worstCases(simulated: SimulatedCall[]): Amount[] {
  return simulated.flatMap(({ request, calls }, index) => {
    const sources = new Set(request.parts.map((part) => part.source));
    const quoted = simulated
      .slice(0, index)
      .filter(({ step }) => (step.round === null && !step.readers) || sources.has(step.key))
      .reduce((bytes, earlier) => bytes + replyTokens(earlier.request.prompt) * BYTES_PER_TOKEN, 0);
    const worst = worstCase(request.model, request.mostInput + quoted, request.outputCap);
    return Array.from({ length: calls }, () => worst);
  });
}

export interface Forecast {
  calls: number;
  reading_calls: number;
  /** The most look-ups that those calls can make. */
  look_ups: number;
  /** How many calls run one after another. */
  depth: number;
  /** The last counted round, which is the `max_rounds` that the council needs. */
  rounds: number;
  /** The attempts that it has yet to open. */
  attempts: number;
  worst: Amount;
  /** The most claims that each stage is asked for. */
  claims: number[];
}

export function forecast(state: State): Forecast {
  const simulated = simulateCalls(state, SHORTEST);
  const { council, calls } = state;
  const headings = [
    ...calls.filter((call) => call.epoch === council.epoch).map((call) => call.round),
    ...simulated.map(({ step }) => step.round),
  ];
  const stages = new Map<number, number>();
  for (const { step, depth } of simulated)
    stages.set(step.stage, Math.max(stages.get(step.stage) ?? 0, depth));
  return {
    calls: simulated.reduce((sum, one) => sum + one.calls, 0),
    reading_calls: simulated.find(({ step }) => step.readers)?.calls ?? 0,
    look_ups: simulated.reduce((sum, { lookUps }) => sum + lookUps.mostLookUps, 0),
    depth: [...stages.values()].reduce((sum, calls) => sum + calls, 0),
    rounds: new Set(headings.flatMap((round) => (round?.counted ? [round.number] : []))).size,
    attempts: Number(
      simulated.some(({ step }) => step.round?.attempt) &&
        !attemptedEpochs(calls).has(council.epoch),
    ),
    worst: total(worstCases(simulated)),
    claims: [...stages.keys()].map((stage) =>
      simulated.reduce((sum, { step, claims }) => sum + (step.stage === stage ? claims : 0), 0),
    ),
  };
}

/** A reply may be sent back twice. */
const TRIES = 3;

/**
 * What is set aside for the turns that the council cannot do without. The sum of their reservations would be several
 * times what they can come to, so each is taken at its longest reply, and the largest once more at its reservation.
 */
export const stillNeeded = memo((state: State): Need => {
  const simulated = simulateCalls(state, LONGEST);
  const chargesReservations = state.calls.some(({ estimated, reply }) => estimated && reply);
  const ample = simulated.flatMap(
    ({ request: { model, parts, outputCap, reserved, spare }, calls }) => {
      const one = chargesReservations
        ? reserved
        : worstCase(model, likelyInput(parts) + spare, outputCap);
      return Array.from({ length: calls }, () => one);
    },
  );
  const largest = simulated
    .map(({ request }) => request.reserved)
    .toSorted((a, b) => b.tokens - a.tokens);
  return {
    ...total([...ample, ...largest.slice(0, 1)]),
    calls: ample.length + (TRIES - 1) * simulated.length,
    look_ups: 0,
    rounds: 0,
    attempts: 0,
    time_ms: 2 * slowestOf(state.calls.filter(({ role }) => role !== "checker")) * ample.length,
  };
});

export const slowestOf = (calls: Call[]): number =>
  Math.max(1000, ...calls.map((call) => call.ended_at - call.started_at));

const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

/** New totals for each limit that is too low to finish under. Time is an estimate; the rest are bounds. */
export function suggestBudget(
  state: State,
  now: number,
  more = { ...NOTHING, calls: 0 },
): Partial<Meters> {
  const { council, calls } = state;
  const ahead = forecast(state);
  const used = committed(council, calls, now);
  const toldToWait = Math.max(
    0,
    ...calls.map((call) => call.ended_at + (call.retry_after_ms ?? 0) - now),
  );
  const enough = after(used, {
    ...total([ahead.worst, more]),
    calls: ahead.calls + more.calls,
    look_ups: ahead.look_ups,
    rounds: ahead.rounds - used.rounds,
    attempts: ahead.attempts,
    time_ms: toldToWait + 2 * slowestOf(calls) * ahead.calls,
  });
  const rounded: Meters = {
    ...enough,
    tokens: roundUp(enough.tokens, 1000),
    elapsed_ms: roundUp(enough.elapsed_ms, 10_000),
    cost_micros: enough.cost_micros && roundUp(enough.cost_micros, 1000),
  };
  return Object.fromEntries(passed(council.budget, enough).map((meter) => [meter, rounded[meter]]));
}

/** The context that a model is taken to have, in the choice of an index, if its own is not known. */
export const ASSUMED_CONTEXT = 128_000;

export const EMPTY_INDEX: Index = { listed: [], landmarks: [], passages: [], room: 0 };

/** The fewest tokens that any step, in its shortest form, leaves free in its model's context. */
export function roomLeft(state: State): number {
  const rooms = simulateCalls(state, LONGEST).map(({ step, request: { model, spare } }) => {
    const shortest = draftRequest(step.turn, model, { digest: true, extra: true }, { spare });
    return (model.context_window ?? ASSUMED_CONTEXT) - tokensNeeded(shortest);
  });
  return Math.min(ASSUMED_CONTEXT, ...rooms);
}

const tokensOf = memo(({ text }: Part) => weightOf(text));

const roomsBeside = memoByKey<{ room: number }>(200);

/** Questions whose lengths differ by fewer bytes than this leave about the same room. */
const QUESTION_STEP = 200;

/** Tells most packs that fit whole without building a request. Councils of one shape share the work. */
export function fitsAmply(state: State): boolean {
  const { council, pack } = state;
  const { protocol, brief, setup, models, panel, previous_verdict, acts, answers } = council;
  const shape = [
    [protocol, models, panel, previous_verdict, acts, answers],
    { ...setup, seed: null, reference: null },
    { ...brief, question: Math.floor(byteLength(brief.question) / QUESTION_STEP) },
    // A larger pack earns longer replies.
    Math.floor(textBytes(pack) / 10_000),
  ];
  const { room } = roomsBeside(JSON.stringify(shape), () => ({
    room: roomLeft({ ...state, council: { ...council, index: EMPTY_INDEX } }),
  }));
  const parts = packParts({ material: formatOf(council).material, pack, index: null });
  const isWithin = (size: (part: Part) => number): boolean =>
    parts.reduce((sum, part) => sum + size(part), 3 * QUESTION_STEP) < room * 0.7;
  return isWithin(({ text }) => byteLength(text)) || isWithin(tokensOf);
}

function tooLarge(state: State): SimulatedCall | undefined {
  const { models, index } = state.council;
  // Fallbacks are left out: one that cannot hold a turn is passed over when the time comes.
  if (models.pinned.every((model) => model.context_window === null)) return undefined;
  if (state.calls.length === 0 && !index && fitsAmply(state)) return undefined;
  return simulateCalls(state, LONGEST)
    .filter(({ request }) => !request.fits)
    .toSorted((a, b) => tokensNeeded(b.request) - tokensNeeded(a.request))[0];
}

export const fitsContext = (state: State): boolean => !tooLarge(state);

/** Refuses a council whose largest step cannot fit its model, before anything is paid. */
export function checkContext(state: State): void {
  const largest = tooLarge(state);
  if (!largest) return;
  const { council } = state;
  const panels = state.calls.length === 0 && protocolOf(council).smallerPanels?.(council.setup);
  const smaller = (panels || []).find(
    ({ setup }) => !tooLarge({ ...state, council: { ...council, setup } }),
  );
  const { model } = largest.request;
  const needed = tokensNeeded(largest.request);
  const less = council.index ? "a shorter brief" : "less evidence";
  const remedy = smaller
    ? `A panel of ${smaller.size} would fit; so would ${less}, or a model with a larger context.`
    : `Send ${less}, or choose a model with a larger context.`;
  throw new Refusal(
    "context_too_small",
    `The largest step needs about ${plural(needed, "token")}, and the context of ${model.name} ` +
      `holds ${model.context_window?.toLocaleString("en-US")}. ${remedy}`,
    { needed_tokens: needed, panel_size_that_fits: smaller?.size ?? null },
  );
}
