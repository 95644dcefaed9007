// Claims, each with the passage that it rests on.
import { z } from "zod";
import { findCited, passageCount, passagesOf, type Pack, type Passage } from "../evidence.ts";
import type { Finding } from "../protocol.ts";
import { keywords } from "../text.ts";
import { prose } from "./reply-fields.ts";

const MOST_ENUM = 250;

function citationField(pack: Pack): z.ZodString {
  const known = z.string().refine((id) => id === "brief" || findCited(pack, id) !== null, {
    error: (issue) => `${JSON.stringify(issue.input)} is not the id of a passage in the evidence`,
  });
  const count = passageCount(pack) + pack.items.length + 1;
  const citable =
    count > MOST_ENUM ? [] : [...pack.items.flatMap((item) => passagesOf(item)), ...pack.items];
  const listed =
    count > MOST_ENUM ? known : known.meta({ enum: [...citable.map(({ id }) => id), "brief"] });
  return listed.describe(
    pack.items.length > 0
      ? 'The id that marks the passage that says so, without brackets. Write "brief" only for what no passage says.'
      : 'There is no evidence, so write "brief".',
  );
}

export interface Ground {
  claim: string;
  citation: string;
}

const CLAIM = "One short sentence of what a passage says, with nothing added.";

/** Each citation follows its own claim. Asked for a bare list of ids, a small model lists them all. */
export const groundsField = (
  pack: Pack,
  most: number,
  description: string,
  { least = 1, claim = CLAIM } = {},
): z.ZodType<Ground[]> =>
  z
    .array(
      z.object({
        claim: prose(claim),
        citation: citationField(pack),
      }),
    )
    .min(least, least === 1 ? "must cite something" : `must have ${least} entries`)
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

/** How many passages on each side are compared. A model that slips on an id slips to a near one. */
const NEAR = 60;

/** The passage whose words a claim plainly uses, if that is not the one that it cites. */
function likelySource(pack: Pack, { claim, citation }: Ground): Passage | undefined {
  const cited = findCited(pack, citation);
  const words = keywords(claim);
  if (!cited?.passage || words.size < 5) return undefined;
  const share = ({ text }: Passage): number =>
    [...keywords(text)].filter((word) => words.has(word)).length / words.size;
  const { item, number } = cited.passage;
  // Comparing passages, and not judging one alone, leaves a paraphrase or a translation be.
  const bar = Math.max(0.65, share(cited.passage) + 0.35);
  if (bar > 1) return undefined;
  return passagesOf(item, number - NEAR, number + NEAR).find((passage) => share(passage) >= bar);
}

export function miscited(pack: Pack, { grounds }: { grounds: Ground[] }): Finding[] {
  return grounds.flatMap((ground, index): Finding[] => {
    const source = likelySource(pack, ground);
    const message = `Claim ${index + 1} cites ${ground.citation}, but its words are those of ${source?.id}.`;
    return source ? [{ weight: "soft", message }] : [];
  });
}
