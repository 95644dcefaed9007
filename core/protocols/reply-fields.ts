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

function citationField(pack: Pack): z.ZodString {
  const known = z.string().refine((id) => id === "brief" || findCited(pack, id) !== null, {
    error: (issue) => `${JSON.stringify(issue.input)} is not the id of a passage in the evidence`,
  });
  const count = pack.items.reduce((sum, item) => sum + item.passages.length + 1, 1);
  const citable =
    count > MOST_ENUM ? [] : [...pack.items.flatMap((item) => item.passages), ...pack.items];
  const listed =
    count > MOST_ENUM ? known : known.meta({ enum: [...citable.map(({ id }) => id), "brief"] });
  return listed.describe(
    pack.items.length > 0
      ? 'The id of the one passage that says so, without its brackets; or "brief".'
      : 'There is no evidence, so write "brief".',
  );
}

export interface Ground {
  claim: string;
  citation: string;
}

/** Each citation follows its own claim. Asked for a bare list of ids, a small model lists them all. */
export const groundsField = (pack: Pack, most: number, description: string): z.ZodType<Ground[]> =>
  z
    .array(z.object({ claim: prose("One short sentence."), citation: citationField(pack) }))
    .min(1, "must cite something")
    .max(most)
    .refine(
      (grounds) => pack.items.length === 0 || grounds.some(({ citation }) => citation !== "brief"),
      "must cite at least one passage of the evidence",
    )
    .describe(description);

export const citationsOf = ({ grounds }: { grounds: Ground[] }): string[] => [
  ...new Set(grounds.map(({ citation }) => citation)),
];

export const groundsInWords = ({ grounds }: { grounds: Ground[] }): string[] =>
  grounds.map(({ claim, citation }) => `${claim} (${citation})`);
