// Claims, each with the passage that it rests on.
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { memo } from "../../base/memo.ts";
import { gist, keywords } from "../../base/text.ts";
import { groundsIn, type Ground, type Mark } from "../../claims/marks.ts";
import {
  findCited,
  passageCount,
  passageOf,
  passagesOf,
  textAt,
  type Content,
  type Pack,
  type Passage,
} from "../../evidence/pack.ts";
import type { ReplyFinding } from "../protocol.ts";
import { prose, withAtMost } from "./reply-fields.ts";

const MOST_ENUM = 250;

const citable = ({ items }: Pack): string[] => [
  ...items.flatMap((item) => passagesOf(item).map(({ id }) => id)),
  ...items.map(({ id }) => id),
  "brief",
];

/** Offered "brief" on any looser terms, a small model writes it for a passage's words about one time in three. */
const CITATION =
  'The id that marks the passage that says so, without brackets. It begins with "E", unless the claim repeats a constraint or a criterion: then it is "brief".';

export const citationField = memo((pack: Pack): z.ZodString => {
  const known = z.string().refine((id) => id === "brief" || findCited(pack, id) !== null, {
    error: (issue) => `${JSON.stringify(issue.input)} is not the id of a passage in the evidence`,
  });
  const count = passageCount(pack) + pack.items.length + 1;
  const listed = count > MOST_ENUM ? known : known.meta({ enum: citable(pack) });
  return listed.describe(
    pack.items.length > 0 ? CITATION : 'There is no evidence, so write "brief".',
  );
});

const CLAIM = "One short sentence with one fact that a passage states, and nothing added.";

/** Each citation follows its own claim. Asked for a bare list of ids, a small model lists them all. */
export function groundsField(
  pack: Pack,
  most: number,
  description: string,
  least = 1,
): z.ZodType<Ground[]> {
  const list = z
    .array(z.object({ claim: prose(CLAIM), citation: citationField(pack) }))
    .min(least, least === 1 ? "must cite something" : `must have ${least} entries`)
    .refine(
      (grounds) => pack.items.length === 0 || grounds.some(({ citation }) => citation !== "brief"),
      "must cite at least one passage of the evidence",
    );
  return withAtMost(list, most, least === most).describe(description);
}

export const citationsOf = ({
  grounds,
  conditions,
}: {
  grounds: Ground[];
  conditions?: unknown;
}): string[] => [...new Set(groundsIn([grounds, conditions]).map(({ citation }) => citation))];

function markInWords({ support, support_note }: Partial<Mark>): string {
  if (support === "unsupported") return `[UNSUPPORTED: ${support_note}] `;
  return support === "supported" ? "[supported] " : "";
}

/** As a model is shown them. Marks come first, and so do the grounds that failed, since a digest keeps only beginnings. */
export const groundsInWords = ({ grounds }: { grounds: (Ground & Partial<Mark>)[] }): string[] =>
  grounds
    .toSorted((a, b) => Number(b.support === "unsupported") - Number(a.support === "unsupported"))
    .map((ground) => `${markInWords(ground)}${ground.claim} (${ground.citation})`);

/** How many passages on each side are compared. A model that slips on an id slips to a near one. */
const NEAR = 60;

/** By passage number. Every claim of a council is compared with the same few. */
const gistsOf = memo<Content, LRUCache<number, string>>(
  (content) =>
    new LRUCache({
      max: 4 * NEAR,
      memoMethod: (number) => {
        const span = content.spans[number - 1];
        return span ? ` ${gist(textAt(content, span))} ` : "";
      },
    }),
);

/** The passage whose words a claim plainly uses, if that is not the one that it cites. */
function likelySource(pack: Pack, { claim, citation }: Ground): Passage | null {
  const cited = findCited(pack, citation);
  const words = [...keywords(claim)];
  if (!cited?.passage || words.length < 5) return null;
  const { item, number } = cited.passage;
  /** The share of the words that a passage has, or 0 as soon as that must be under `least`. */
  const share = (at: number, least = 0): number => {
    const text = gistsOf(item.content).memo(at);
    let left = words.length;
    for (const word of words) {
      // The first search only saves time: one that begins with a space is several times slower.
      if (text.includes(word) && text.includes(` ${word} `)) continue;
      if (--left / words.length < least) return 0;
    }
    return left / words.length;
  };
  // Comparing passages, and not judging one alone, leaves a paraphrase or a translation be.
  const bar = Math.max(0.65, share(number) + 0.35);
  if (bar > 1) return null;
  for (let at = Math.max(1, number - NEAR); at <= number + NEAR; at++)
    if (share(at, bar) > 0) return passageOf(item, at);
  return null;
}

export function miscited(pack: Pack, { grounds }: { grounds: Ground[] }): ReplyFinding[] {
  return grounds.flatMap((ground, index): ReplyFinding[] => {
    const source = likelySource(pack, ground);
    const message = `Claim ${index + 1} cites ${ground.citation}, but its words are those of ${source?.id}.`;
    return source ? [{ weight: "soft", message }] : [];
  });
}
