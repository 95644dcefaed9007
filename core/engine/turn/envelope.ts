// A reply's schema may be sent as one field of a larger one, its envelope. The reply is still checked by its own.
import type { z } from "zod";
import { boundedSchema, schemaInWords, wireSchema, withoutNull, type WireSchema } from "./wire.ts";

export interface Envelope {
  schema: WireSchema;
  /** The same with its lists' bounds, for a server that takes them. */
  bounded?: WireSchema;
  /** The field that the reply goes in, and how the model is told. */
  field: string;
  words: string;
}

/** What a reply that asks for look-ups goes by, in place of its turn's kind. */
export const LOOK_UP = "look_up";

export const fieldFor = (kind: string): string => `${kind}_reply`;

export const orNull = (schema: WireSchema): WireSchema =>
  schema.anyOf ? schema : { anyOf: [withoutNull(schema).schema, { type: "null" }] };

export const closed = (fields: [string, WireSchema][]): WireSchema => ({
  type: "object",
  properties: Object.fromEntries(fields),
  required: fields.map(([name]) => name),
  additionalProperties: false,
});

/** Told only the field's name, a small model fills the first one. */
export function placeInWords({ properties = {} }: WireSchema, field: string): string {
  const fields = Object.keys(properties).map(
    (name) => `"${name}": ${name === field ? "{…}" : "null"}`,
  );
  return `Wrap that object like this: {${fields.join(", ")}}. Inside it, give null for any field that is not described above.`;
}

/** For a turn that may ask for look-ups or answer at once. An envelope that its council shares has a field for each already. */
export function withLookUps(shared: Envelope | null, answer: z.ZodType, ask: z.ZodType): Envelope {
  const [asks, field] = [fieldFor(LOOK_UP), shared?.field ?? "answer"];
  const both = (form: typeof wireSchema): WireSchema =>
    closed([
      [asks, orNull(form(ask))],
      [field, orNull(form(answer))],
    ]);
  const schema = shared?.schema ?? both(wireSchema);
  const words = [
    shared?.words ?? placeInWords(schema, field),
    schemaInWords(ask).replace(
      /^.*/,
      "\nOr, to look something up first, give an object with these fields:",
    ),
    placeInWords(schema, asks),
  ];
  return {
    schema,
    field,
    words: words.join("\n"),
    ...(!shared && { bounded: both(boundedSchema) }),
  };
}
