// One reply schema, as JSON Schema and in the two forms that a model meets: a portable schema, and words.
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

/** With the bounds of its lists, which some providers refuse. */
export interface FullSchema extends WireSchema {
  minItems?: number;
  maxItems?: number;
  /** Its enum differs from seat to seat, or with earlier replies. */
  varies?: true;
  properties?: Record<string, FullSchema>;
  items?: FullSchema;
  anyOf?: FullSchema[];
}

/** Strict servers refuse long enums, and values with quotes or line breaks. The checks still hold. */
function fitsOnWire(values: (string | null)[]): boolean {
  const all = values.join("");
  return values.length <= 250 && all.length <= 5000 && !/["\\\p{Cc}]/u.test(all);
}

export function boundsInWords({ minItems = 0, maxItems }: FullSchema): string {
  if (maxItems === undefined) return "";
  if (minItems === maxItems) return `(Exactly ${maxItems}.)`;
  // Told only the two numbers, a small model often leaves such a list empty.
  return `(From ${minItems} to ${maxItems}${minItems === 1 ? " entries, never none" : ""}.)`;
}

/**
 * Closed objects, every field required, and no keyword that some provider refuses. The prompt describes each
 * field, so this does not: it would be paid for twice.
 */
function portable(full: FullSchema, form: "plain" | "bounded" | "steady"): FullSchema {
  const inner = (field: FullSchema): FullSchema => portable(field, form);
  const { minItems = 0, maxItems } = full;
  const description = boundsInWords(full);
  const fields = Object.entries(full.properties ?? {});
  return {
    ...(full.type && { type: full.type }),
    ...(description && { description }),
    ...(full.enum &&
      fitsOnWire(full.enum) &&
      !(form === "steady" && full.varies) && { enum: full.enum }),
    ...(full.items && { items: inner(full.items) }),
    ...(form === "bounded" && maxItems !== undefined && { minItems, maxItems }),
    ...(full.anyOf && { anyOf: full.anyOf.map(inner) }),
    ...(full.properties && {
      properties: Object.fromEntries(fields.map(([name, field]) => [name, inner(field)])),
      required: fields.map(([name]) => name),
      additionalProperties: false,
    }),
  };
}

const fullSchema = memo(
  (schema: z.ZodType) => z.toJSONSchema(schema, { reused: "inline" }) as FullSchema,
);

export const wireSchema = memo((schema: z.ZodType): WireSchema =>
  portable(fullSchema(schema), "plain"),
);

/** The same with its lists' bounds, for a server that takes them. */
export const boundedSchema = memo((schema: z.ZodType) => portable(fullSchema(schema), "bounded"));

/** The same without the enums that vary. */
export const steadySchema = memo((schema: z.ZodType): WireSchema =>
  portable(fullSchema(schema), "steady"),
);

/** A field's schema without its null, and whether it had one. */
export function withoutNull(field: FullSchema): { schema: FullSchema; nullable: boolean } {
  if (Array.isArray(field.type)) {
    return { schema: { ...field, type: field.type.find((one) => one !== "null") }, nullable: true };
  }
  const inner = field.anyOf?.find((one) => one.type !== "null");
  return inner
    ? { schema: { description: field.description, ...inner }, nullable: true }
    : { schema: field, nullable: false };
}

export const hasField = (
  { properties = {}, items, anyOf = [] }: WireSchema,
  name: string,
): boolean =>
  name in properties ||
  [...Object.values(properties), ...anyOf, ...(items ? [items] : [])].some((inner) =>
    hasField(inner, name),
  );

function typeInWords(schema: WireSchema): string {
  if (schema.items) return `list of ${schema.items.properties ? "objects" : "strings"}`;
  return schema.type === "boolean" ? "true or false" : String(schema.type);
}

function fieldsInWords(object: FullSchema, indent: string): string[] {
  return Object.entries(object.properties ?? {}).flatMap(([name, field]) => {
    const { schema, nullable } = withoutNull(field);
    const type = `${typeInWords(schema)}${nullable ? " or null" : ""}`;
    const about = [schema.description, boundsInWords(schema)].filter(Boolean).join(" ");
    const line = `${indent}- "${name}" (${type}): ${about}`.trimEnd();
    return [line, ...fieldsInWords(schema.items ?? schema, `${indent}  `)];
  });
}

/** Many servers enforce the schema and never show it to the model, so the prompt says it too. */
export const schemaInWords = memo((schema: z.ZodType): string =>
  [
    "Reply with one JSON object and nothing else. Its fields:",
    ...fieldsInWords(fullSchema(schema), ""),
  ].join("\n"),
);

export const schemaAsJson = memo((schema: WireSchema): string => JSON.stringify(schema));
