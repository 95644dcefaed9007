// Makes up a reply, for a forecast or for the rehearsal model.
import { withoutNull, type FullSchema } from "./wire.ts";

export interface Sampler {
  text: (path: string) => string;
  choice: (values: (string | null)[], path: string) => string | null;
  number: (path: string) => number;
  length: (list: FullSchema, path: string) => number;
}

/** A value of the schema's shape. A nullable field is filled in, and a boolean is false. */
export function sampleOf(field: FullSchema, sampler: Sampler, path = ""): unknown {
  const { schema } = withoutNull(field);
  const { items, properties } = schema;
  if (schema.enum) return sampler.choice(schema.enum, path);
  if (items) {
    const length = sampler.length(schema, path);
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
