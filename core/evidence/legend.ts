// The marks that stand in a text for what a reader of the original would see, and what a model is told of them.
import { memo } from "../base/memo.ts";
import type { Content } from "./pack.ts";

export const STRUCK = "~~";
export const RAISED = "^";
export const HIDDEN = "[Hidden: ";
export const MERGED = "[merged]";

export const tick = (isTicked: boolean): string => (isTicked ? "[x]" : "[ ]");

const MEANINGS: [marks: string[], meaning: string][] = [
  [[STRUCK], "Words between ~~ and ~~ are struck out: they were withdrawn, and do not hold."],
  [
    [HIDDEN],
    "Words in [Hidden: …] are not shown to a reader of the document. What it says is what is left without them.",
  ],
  [[tick(true), tick(false)], "[x] is a box that is ticked, and [ ] is one that is not."],
  [[RAISED], "In prose, ^ marks raised text: a power, as in 10^9, or the number of a footnote."],
  [
    [MERGED],
    "A [merged] cell is part of the one above it or to its left, whose amount counts once.",
  ],
];

const meaningsIn = (text: Buffer | string): string[] =>
  MEANINGS.filter(([marks]) => marks.some((mark) => text.includes(mark))).map(([, words]) => words);

const meaningsOf = memo(({ bytes }: Content) => meaningsIn(bytes));

/** A line for each mark that is used. */
export function legendFor(texts: (Content | string)[]): string[] {
  const used = new Set(
    texts.flatMap((one) => (typeof one === "string" ? meaningsIn(one) : meaningsOf(one))),
  );
  return MEANINGS.map(([, meaning]) => meaning).filter((meaning) => used.has(meaning));
}
