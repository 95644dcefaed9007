// Some providers cache the reply's schema as the start of a request, so turns share nothing unless they send
// the same one. So they share an envelope that has a field for each kind of turn.
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { memoByKey } from "../../base/memo.ts";
import type { State } from "../../record/council.ts";
import type { PinnedModel } from "../../record/models.ts";
import { ASK_SCHEMAS } from "../look-ups/retrieval.ts";
import { SHORTEST, simulateCalls } from "../simulate.ts";
import {
  closed,
  fieldFor,
  LOOK_UP,
  orNull,
  placeInWords,
  type Envelope,
} from "../turn/envelope.ts";
import { steadySchema, withoutNull, type WireSchema } from "../turn/wire.ts";

/** A model writes fields in order, and its reasons must come before its choice. So each keeps its neighbour. */
function namesOfBoth(a: string[], b: string[]): string[] {
  const names = [...a];
  for (const [at, name] of b.entries())
    if (!names.includes(name)) names.splice(names.indexOf(b[at - 1] ?? "") + 1, 0, name);
  return names;
}

/** What admits the values of both. A field that one lacks may be null. If their types differ, it is the first. */
function widest(first: WireSchema, second: WireSchema): WireSchema {
  const [{ schema: a, nullable }, { schema: b, nullable: mayBeNull }] = [
    withoutNull(first),
    withoutNull(second),
  ];
  const [ours, theirs] = [a.properties ?? {}, b.properties ?? {}];
  const fields = namesOfBoth(Object.keys(ours), Object.keys(theirs)).map(
    (name): [string, WireSchema] => {
      const [one, other] = [ours[name], theirs[name]];
      const either = one ?? other ?? {};
      return [name, one && other ? widest(one, other) : orNull(widest(either, either))];
    },
  );
  const both: WireSchema = {
    type: a.type,
    ...(a.description && a.description === b.description && { description: a.description }),
    ...(a.enum && b.enum && { enum: [...new Set([...a.enum, ...b.enum])] }),
    ...(a.items && { items: widest(a.items, b.items ?? a.items) }),
    ...(a.properties && closed(fields)),
  };
  return nullable || mayBeNull ? orNull(both) : both;
}

export const ONE_OF = " must be one of ";

/** The choices that the envelope does not enforce. The passages show their own ids. */
function choicesInWords(field: WireSchema, own: WireSchema, path: string[]): string[] {
  const [{ schema: wide }, { schema }] = [withoutNull(field), withoutNull(own)];
  if (schema.items) return choicesInWords(wide.items ?? {}, schema.items, path);
  if (schema.enum && schema.enum.length !== wide.enum?.length && path.at(-1) !== "citation")
    return [`"${path.join("/")}"${ONE_OF}${JSON.stringify(schema.enum)}.`];
  return Object.entries(schema.properties ?? {}).flatMap(([name, inner]) =>
    choicesInWords(wide.properties?.[name] ?? {}, inner, [...path, name]),
  );
}

/** Null unless the envelope's field for this kind of turn admits every reply that `schema` does. */
export function placeIn(envelope: WireSchema, kind: string, schema: WireSchema): Envelope | null {
  const name = fieldFor(kind);
  const field = envelope.properties?.[name];
  if (!field || !isDeepStrictEqual(widest(field, schema), field)) return null;
  return {
    schema: envelope,
    field: name,
    words: [...choicesInWords(field, schema, []), placeInWords(envelope, name)].join("\n"),
  };
}

/** OpenAI refuses a schema with more. */
const MOST_ENUM_VALUES = 1000;

const FEW_VALUES = 12;

const enumValues = (schema: WireSchema): number =>
  [
    ...Object.values(schema.properties ?? {}),
    ...(schema.anyOf ?? []),
    ...(schema.items ? [schema.items] : []),
  ].reduce((sum, inner) => sum + enumValues(inner), schema.enum?.length ?? 0);

const withoutEnums = (schema: WireSchema, isDropped: (values: string[]) => boolean): WireSchema =>
  JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === "enum" && Array.isArray(value) && isDropped(value.map(String)) ? undefined : value,
  ) as WireSchema;

function build(state: State, model: PinnedModel): WireSchema {
  const blank = {
    rounds: [],
    controller_turns: [],
    checks: [],
    readings: [],
    skips: [],
    approvals: [],
    answers: [],
  };
  const calls = simulateCalls(
    { ...state, council: { ...state.council, ...blank }, calls: [] },
    SHORTEST,
  );
  const fields = new Map<string, WireSchema>();
  function add(kind: string, reply: z.ZodType): void {
    const [name, schema] = [fieldFor(kind), steadySchema(reply)];
    fields.set(name, orNull(widest(fields.get(name) ?? schema, schema)));
  }
  for (const {
    step,
    request: { model: taker, prompt },
    lookUps,
  } of calls) {
    if (taker.name !== model.name || step.role === "reader") continue;
    add(step.kind, prompt.schema);
    if (prompt.otherSchema) add(step.kind, prompt.otherSchema());
    if (lookUps.asksLeft > 0) for (const schema of ASK_SCHEMAS) add(LOOK_UP, schema);
  }
  // Such as options that the controller has yet to frame.
  const known = withoutEnums(closed([...fields]), (values) =>
    values.some((value) => value.includes(SHORTEST.word.trim())),
  );
  return enumValues(known) > MOST_ENUM_VALUES
    ? withoutEnums(known, ({ length }) => length > FEW_VALUES)
    : known;
}

const envelopes = memoByKey<WireSchema>(200);

/** It follows from the council as it was before any reply, so every turn on any worker gets the same. */
export function envelopeFor(state: State, model: PinnedModel): WireSchema {
  const { protocol, brief, setup, models, index, budget, acts } = state.council;
  const key = [
    model.name,
    protocol,
    brief,
    setup,
    models,
    state.pack.id,
    !index,
    budget.tool_calls > 0,
    acts.length,
  ];
  return envelopes(JSON.stringify(key), () => build(state, model));
}
