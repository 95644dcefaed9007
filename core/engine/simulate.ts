// Runs the protocol on made-up replies, so that no protocol has to size itself.
import { stringsIn } from "../base/text.ts";
import { BYTES_PER_TOKEN } from "../base/tokens.ts";
import { groundsIn } from "../claims/marks.ts";
import { callsOfTurn, sinceLookUps, type Submission } from "../record/call.ts";
import type { State } from "../record/council.ts";
import { chainFor, type PinnedModel } from "../record/models.ts";
import { lookUpProgress, type LookUpProgress } from "./look-ups/retrieval.ts";
import { READERS_AT_ONCE, replay, type Step } from "./replay.ts";
import { buildRequest, replyTokens, type ModelRequest } from "./turn/request.ts";
import { sampleOf } from "./turn/sample.ts";
import { givenUp, variationAfter } from "./turn/tries.ts";
import { boundedSchema } from "./turn/wire.ts";

export interface SimulatedCall {
  step: Step;
  /** For the turn's answer. One that asks for look-ups is smaller. */
  request: ModelRequest & { fits: boolean };
  lookUps: LookUpProgress;
  /** The most calls that it stands for, and how many of them run one after another. */
  calls: number;
  depth: number;
  claims: number;
}

/** How much of its cap a made-up reply fills, and with what. */
interface ReplySize {
  share: number;
  word: string;
}

// Three bytes to a token, as in a language that takes more tokens than English does.
export const LONGEST: ReplySize = { share: 1, word: "of " };
export const USUAL: ReplySize = { share: 0.3, word: "word " };
export const SHORTEST: ReplySize = { share: 0.01, word: "xyzw " };

function madeUpReply(
  { prompt }: ModelRequest,
  { share, word }: ReplySize,
): Record<string, unknown> {
  const withText = (text: string): unknown =>
    sampleOf(boundedSchema(prompt.schema), {
      text: () => text,
      choice: (values) => values[0] ?? null,
      number: () => 0.5,
      length: ({ maxItems = 10 }) => maxItems,
    });
  const texts = stringsIn(withText("")).filter((text) => text === "").length;
  const bytes = (replyTokens(prompt) * BYTES_PER_TOKEN * share) / Math.max(1, texts);
  return withText(word.repeat(Math.ceil(bytes / word.length))) as Record<string, unknown>;
}

/** The model that last took up the turn, or the first that has not been given up on. */
function modelFor({ council, calls }: State, step: Step): PinnedModel {
  const tries = sinceLookUps(callsOfTurn(calls, council.epoch, step.key));
  const recent = tries.filter((call) => call.revision >= council.tries_since);
  const chain = chainFor(council.models, step.place);
  return chain.find(({ name }) => !givenUp(recent.filter((c) => c.model === name))) ?? chain[0];
}

function countsOf(
  { readers }: Step,
  { asksLeft }: LookUpProgress,
): { calls: number; depth: number } {
  if (!readers) return { calls: 1 + asksLeft, depth: 1 + asksLeft };
  const { due, later } = readers;
  const depth = Math.ceil((due + later) / READERS_AT_ONCE) + Math.ceil(Math.log2(later + 1));
  return { calls: due + later, depth };
}

/** The requests still to come, if each is answered at its next try and every approval is given. */
export function simulateCalls(state: State, size: ReplySize): SimulatedCall[] {
  const simulated: SimulatedCall[] = [];
  const { epoch } = state.council;
  replay(state, (step): Submission => {
    const model = modelFor(state, step);
    const lookUps = lookUpProgress(state, step);
    const variation = {
      ...variationAfter(state, step.key, model),
      extra: true,
      spare:
        lookUps.spare + Math.ceil(Math.max(0, step.readers?.slackBytes ?? 0) / BYTES_PER_TOKEN),
    };
    const request = buildRequest(step.turn, model, variation);
    const reply = madeUpReply(request, size);
    simulated.push({
      step,
      request,
      lookUps,
      ...countsOf(step, lookUps),
      claims: groundsIn(reply).length,
    });
    const about = { epoch, turn: step.key, try: 1, persona_id: step.seat, model: model.name };
    const derived = request.prompt.derive?.(reply as never, request.parts) ?? {};
    return {
      ...about,
      id: step.key,
      answered_by: null,
      reply,
      derived,
      warnings: [],
      look_ups: [],
      shown: [],
    };
  });
  return simulated;
}
