// One reply schema, in the two forms that a model meets: a portable JSON Schema, and words.
import { z } from "zod";
import { memo } from "../../base/memo.ts";

export interface WireSchema {
  type?: string | string[];
  description?: string;
  enum?: (string | null)[];
  properties?: Record<string, WireSchema>;
  required?: string[];
  additionalProperties?: false;
  items?: WireSchema;
  anyOf?: WireSchema[];
}

type FullSchema = WireSchema & { minItems?: number; maxItems?: number };

/** Strict servers refuse long enums, and values with quotes or line breaks. The checks still hold. */
function fitsOnWire(values: (string | null)[]): boolean {
  const all = values.join("");
  return values.length <= 250 && all.length <= 5000 && !/["\\\p{Cc}]/u.test(all);
}

function boundsInWords({ minItems = 0, maxItems }: FullSchema): string {
  if (maxItems === undefined) return "";
  if (minItems === maxItems) return `(Exactly ${maxItems}.)`;
  // Told only the two numbers, a small model often leaves such a list empty.
  return `(From ${minItems} to ${maxItems}${minItems === 1 ? " entries, never none" : ""}.)`;
}

/** Reads back the bounds that a list's description carries. */
export function boundsOf({ description = "" }: WireSchema): { least: number; most: number } {
  const [, exact, least, most] =
    /\((?:Exactly (\d+)|From (\d+) to (\d+)[a-z, ]*)\.\)$/.exec(description) ?? [];
  return { least: Number(exact ?? least ?? 0), most: Number(exact ?? most ?? 10) };
}

/** Closed objects, every field required, and no keyword that some provider refuses. */
function portable(full: FullSchema): WireSchema {
  const description = `${full.description ?? ""} ${boundsInWords(full)}`.trim();
  const fields = Object.entries(full.properties ?? {});
  return {
    ...(full.type && { type: full.type }),
    ...(description && { description }),
    ...(full.enum && fitsOnWire(full.enum) && { enum: full.enum }),
    ...(full.items && { items: portable(full.items) }),
    ...(full.anyOf && { anyOf: full.anyOf.map(portable) }),
    ...(full.properties && {
      properties: Object.fromEntries(fields.map(([name, field]) => [name, portable(field)])),
      required: fields.map(([name]) => name),
      additionalProperties: false,
    }),
  };
}

export const wireSchema = memo((schema: z.ZodType): WireSchema =>
  portable(z.toJSONSchema(schema, { reused: "inline" }) as FullSchema),
);

/** A field's schema without its null, and whether it had one. */
export function withoutNull(field: WireSchema): { schema: WireSchema; nullable: boolean } {
  if (Array.isArray(field.type)) {
    return { schema: { ...field, type: field.type.find((one) => one !== "null") }, nullable: true };
  }
  const inner = field.anyOf?.find((one) => one.type !== "null");
  return inner
    ? { schema: { description: field.description, ...inner }, nullable: true }
    : { schema: field, nullable: false };
}

function typeInWords(schema: WireSchema): string {
  if (schema.items) return `list of ${schema.items.properties ? "objects" : "strings"}`;
  return schema.type === "boolean" ? "true or false" : String(schema.type);
}

function fieldsInWords(object: WireSchema, indent: string): string[] {
  return Object.entries(object.properties ?? {}).flatMap(([name, field]) => {
    const { schema, nullable } = withoutNull(field);
    const type = `${typeInWords(schema)}${nullable ? " or null" : ""}`;
    const line = `${indent}- "${name}" (${type}): ${schema.description ?? ""}`.trimEnd();
    return [line, ...fieldsInWords(schema.items ?? schema, `${indent}  `)];
  });
}

/** Many servers enforce the schema and never show it to the model, so the prompt says it too. */
export const schemaInWords = memo((schema: WireSchema): string =>
  ["Reply with one JSON object and nothing else. Its fields:", ...fieldsInWords(schema, "")].join(
    "\n",
  ),
);

export const schemaAsJson = memo((schema: WireSchema): string => JSON.stringify(schema));

export interface Sampler {
  text: (path: string) => string;
  choice: (values: (string | null)[], path: string) => string | null;
  number: (path: string) => number;
  length: (bounds: { least: number; most: number }, path: string) => number;
}

/** A value of the schema's shape. A nullable field is filled in, and a boolean is false. */
export function sampleOf(field: WireSchema, sampler: Sampler, path = ""): unknown {
  const { schema } = withoutNull(field);
  const { items, properties } = schema;
  if (schema.enum) return sampler.choice(schema.enum, path);
  if (items) {
    const length = sampler.length(boundsOf(schema), path);
    return Array.from({ length }, (_, index) => sampleOf(items, sampler, `${path}/${index}`));
  }
  if (properties) {
    const fields = Object.entries(properties);
    return Object.fromEntries(
      fields.map(([name, inner]) => [name, sampleOf(inner, sampler, `${path}/${name}`)]),
    );
  }
  if (schema.type === "boolean") return false;
  return schema.type === "string" ? sampler.text(path) : sampler.number(path);
}
