// The fields that replies share. A description is what the model is told about its field.
import { z } from "zod";
import { memoByKeyOf } from "../../base/memo.ts";
import type { Pack } from "../../evidence/pack.ts";
import { OTHER } from "./positions.ts";

const written = z.string().regex(/\S/, "must not be empty");

export const prose = (description: string): z.ZodString => written.describe(description);

/**
 * Most servers do not enforce a list's bounds, and a paid reply is not worth asking for again over an entry too many.
 * So the model is told `most`, and twice that is accepted, unless the count is exact.
 */
export const withAtMost = <Item extends z.ZodType>(
  list: z.ZodArray<Item>,
  most: number,
  isExact: boolean,
): z.ZodArray<Item> =>
  list.max(isExact ? most : 2 * most, `must have at most ${most} entries`).meta({ maxItems: most });

const tooFew = (least: number): string =>
  least === 1 ? "is empty, and must have an entry" : `must have at least ${least} entries`;

export const proseList = (
  least: number,
  most: number,
  description: string,
): z.ZodArray<z.ZodString> =>
  withAtMost(z.array(written).min(least, tooFew(least)), most, least === most).describe(
    description,
  );

export const confidence = z
  .number()
  .min(0, "must be from 0 to 1")
  .max(1, "must be from 0 to 1")
  .describe("How likely it is that this is the right choice, from 0 to 1.");

/** The checks are refinements, so that they hold where the enum is too large for the wire. */
export function optionField(options: string[], description: string): z.ZodString {
  const allowed = [...options, OTHER];
  const listed = allowed.map((option) => JSON.stringify(option)).join(", ");
  return z
    .string()
    .refine((value) => allowed.includes(value), `must be exactly one of ${listed}`)
    .meta({ enum: allowed })
    .describe(
      `${description} Copy one of the options exactly, or write "${OTHER}" if none will do.`,
    );
}

/** One of a few names that are ours, or the caller's ASCII words. */
export const nameField = (names: string[], description: string): z.ZodType<string> =>
  z.enum(names).meta({ varies: true }).describe(description);

type SchemaFor<Shape, Schema> = (pack: Pack, shape: Shape) => Schema;

/** Builds a turn's schema once, and not at each look. `shape` is JSON: all else that it depends on, such as the options. */
export function sharedSchema<Shape, Schema extends object>(
  build: SchemaFor<Shape, Schema>,
): SchemaFor<Shape, Schema> {
  // A panel's largest round has a schema for each seat.
  const ofPack = memoByKeyOf<Pack, Schema>(24);
  return (pack, shape) => ofPack(pack)(JSON.stringify(shape), () => build(pack, shape));
}
