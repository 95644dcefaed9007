// The start of a request that other requests of its council can have too, and whether caching it pays.
import { digestOf } from "../../base/text.ts";
import { estimateTokens } from "../../base/tokens.ts";
import { CACHE_TERMS, type CacheTerms, type SharedStart } from "../../record/cache.ts";
import type { State } from "../../record/council.ts";
import type { Step } from "../replay.ts";
import type { SimulatedCall } from "../simulate.ts";
import { LOOK_UP } from "../turn/envelope.ts";
import type { ModelRequest, Sharing } from "../turn/request.ts";
import { schemaAsJson } from "../turn/wire.ts";
import { envelopeFor, placeIn } from "./envelope.ts";

export interface Start extends Sharing {
  terms: CacheTerms;
  /** What a cache would hold of it. */
  tokens: number;
  /** By how many the envelope is longer than the turn's own schema. */
  addedTokens: number;
}

/** It runs to the end of the evidence, or of the brief if there is none. Null if its model would not cache it. */
export function startOf(state: State, step: Step, request: ModelRequest): Start | null {
  const { model, prompt, schema, retrieval } = request;
  const unshared = request.envelope?.schema ?? schema;
  const terms = CACHE_TERMS[model.cache];
  if (!terms) return null;
  const last = state.pack.items.length > 0 ? "evidence" : "brief";
  const parts = prompt.parts.slice(0, prompt.parts.findLastIndex(({ kind }) => kind === last) + 1);
  const texts = parts.map(({ text }) => text);
  if (estimateTokens(texts) < terms.leastTokens) return null;

  const kind = retrieval?.asks ? LOOK_UP : step.kind;
  const envelope = terms.schemaFirst ? placeIn(envelopeFor(state, model), kind, schema) : null;
  const first = terms.schemaFirst ? [schemaAsJson(envelope?.schema ?? unshared)] : [];
  // The pack's id stands for the evidence, which is long.
  const own = parts.map((part) => (part.kind === "evidence" ? part.source : part.text));
  const shared: SharedStart = {
    parts: parts.length,
    has_envelope: envelope !== null,
    key: digestOf(
      JSON.stringify([model.name, state.pack.id, state.council.index?.passages, first, own]),
    ),
  };
  return {
    shared,
    envelope,
    terms,
    tokens: estimateTokens([...first, ...texts]),
    addedTokens: envelope ? estimateTokens(first) - estimateTokens([schemaAsJson(unshared)]) : 0,
  };
}

/** The calls to come that have this start, up to the next stop for a person, which no entry may outlast. */
export const usersOf = (
  state: State,
  start: Start,
  step: Step,
  ahead: SimulatedCall[],
): SimulatedCall[] =>
  ahead.filter(
    (call) =>
      call.step.stops === step.stops &&
      startOf(state, call.step, call.request)?.shared.key === start.shared.key,
  );

/** Whether so many requests cost less if the first writes the start and the rest read it. */
export const pays = ({ terms, tokens, addedTokens }: Start, requests: number): boolean =>
  requests > 1 &&
  tokens * (terms.write + terms.read * (requests - 1)) < (tokens - addedTokens) * requests;
