// The check that costs nothing: a claim's figures, dates and quoted phrases must be in what it cites.
import { memo, memoByKey } from "../../base/memo.ts";
import { clip, inSeries } from "../../base/text.ts";
import {
  BY_CODE,
  distinct,
  groundsIn,
  unchecked,
  type Ground,
  type MarkedGround,
} from "../../claims/marks.ts";
import { missingFrom } from "../../claims/missing.ts";
import { sourceOf, type Source } from "../../claims/source.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Prompt, ReplyFinding } from "../protocol.ts";
import { citedSource, titleOf } from "./cited.ts";

/** What claims may rest on. `brief` is all that the caller has said, the evidence aside. */
export interface Basis {
  pack: Pack;
  brief: string;
}

const MOST_NAMED = 5;

/** An id such as E2 or notes.7 is no figure. */
export const withoutIds = ({ items }: Pack, text: string): string =>
  text.replace(/(?<![\w.-])(?=[\w-]*\.?\d)([\w-]+)(\.\d+)?/g, (whole, id: string) =>
    /\p{L}/u.test(id) && items.some((item) => item.id === id) ? " " : whole,
  );

const briefSources = memoByKey<Source>(50);

/** Every replay of a council reads the same one. */
export const briefSource = (brief: string): Source => briefSources(brief, () => sourceOf(brief));

function markByCode({ pack, brief }: Basis, ground: Ground, others: Ground[]): MarkedGround[] {
  const { claim, citation } = ground;
  const source = citation === "brief" ? briefSource(brief) : citedSource(pack, citation);
  if (!source)
    return [
      { claim, citation, ...unchecked(`It cites all of ${citation}, which is too long to check`) },
    ];
  const allowed = {
    context: `${brief}\n${titleOf(pack, citation)}`,
    others:
      others.length > 0
        ? [sourceOf(others.map((one) => withoutIds(pack, one.claim)).join("\n"))]
        : [],
  };
  const missing = missingFrom(withoutIds(pack, claim), source, allowed);
  if (missing.length === 0) return [];
  const named = inSeries(missing.slice(0, MOST_NAMED).map((text) => clip(text, 80)));
  const support_note = `${named} ${missing.length > 1 ? "are" : "is"} not in ${citation === "brief" ? "the brief" : citation}`;
  return [{ claim, citation, support: "unsupported", support_note, marked_by: BY_CODE }];
}

/** A mark for each claim that code can tell no checker need see. */
export function marksByCode(basis: Basis, reply: unknown): MarkedGround[] {
  const grounds = distinct(groundsIn(reply));
  const doubted = grounds.filter((ground) => markByCode(basis, ground, []).length > 0);
  // A figure may be worked out from those of the reply's other claims, if they are in their passages.
  const sound = grounds.filter((ground) => !doubted.includes(ground));
  return doubted.flatMap((ground) => markByCode(basis, ground, sound));
}

const finding = ({ claim, support_note }: MarkedGround): ReplyFinding => ({
  weight: "optional",
  message: `${support_note}, which is cited for "${clip(claim, 100)}". Cite the passage that says so, or claim only what this one says.`,
});

/** The prompt, with its reply's claims checked. What is found goes in `derived.marks`. */
export function withCodeCheck(basis: Basis, prompt: Prompt): Prompt {
  const marksOn = memo((reply: object) => marksByCode(basis, reply));
  return {
    ...prompt,
    check: (reply) => [
      ...(prompt.check?.(reply) ?? []),
      ...marksOn(reply)
        .filter(({ support }) => support === "unsupported")
        .map(finding),
    ],
    derive: (reply, sent) => ({ ...prompt.derive?.(reply, sent), marks: marksOn(reply) }),
  };
}
