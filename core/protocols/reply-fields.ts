// The fields that replies share. A description is what the model is told about its field.
import { z } from "zod";
import { findCited, type Pack } from "../evidence.ts";
import { OTHER } from "./positions.ts";

const written = z.string().regex(/\S/, "must not be empty");

export const prose = (description: string): z.ZodString => written.describe(description);

export const proseList = (
  least: number,
  most: number,
  description: string,
): z.ZodArray<z.ZodString> => z.array(written).min(least).max(most).describe(description);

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

const MOST_ENUM = 250;

export function citationsField(pack: Pack, description: string): z.ZodArray<z.ZodString> {
  const count = pack.items.reduce((sum, item) => sum + item.passages.length + 1, 1);
  const items = pack.items.map((item) => item.id);
  const passages = count > MOST_ENUM ? [] : pack.items.flatMap((item) => item.passages);
  const known = z.string().refine((id) => id === "brief" || findCited(pack, id) !== null, {
    error: (issue) => `${JSON.stringify(issue.input)} is not the id of a passage in the evidence`,
  });
  const ids = [...passages.map(({ id }) => id), ...items, "brief"];
  const how =
    items.length > 0
      ? 'Give ids as they stand in square brackets, without the brackets; "brief" cites the brief.'
      : 'There is no evidence, so cite "brief".';
  return z
    .array(count > MOST_ENUM ? known : known.meta({ enum: ids }))
    .min(1, "must cite something")
    .max(8)
    .refine(
      (cited) => items.length === 0 || cited.some((id) => id !== "brief"),
      "must cite at least one passage of the evidence",
    )
    .describe(`${description} ${how}`);
}
