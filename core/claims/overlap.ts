// The simplest checks of a claim, by the words that its passage has too.
import { countWords, gist } from "../base/text.ts";
import { figuresIn, withPlainDigits } from "./digits.ts";
import { operandsOf } from "./source.ts";

/** From 0 to 1. */
export function sharedWords(claim: string, passage: string): number {
  const [words, known] = [[...new Set(gist(claim).split(" "))], new Set(gist(passage).split(" "))];
  return words.filter((word) => known.has(word)).length / words.length;
}

export const isMostlyIn = (claim: string, passage: string): boolean =>
  sharedWords(claim, passage) >= 2 / 3 || gist(passage).includes(gist(claim));

/** A claim of one fact has about so many words; or more, to say what a figure is for. */
const [ONE_FACT, WITH_A_FIGURE] = [12, 25];

const NEGATION = /\b(no|not|never|none|cannot)\b|n['’]t\b/i;

function quantitiesIn(written: string): number[] {
  const text = withPlainDigits(written);
  const inDigits = figuresIn(text).filter(({ isWord }) => !isWord);
  return operandsOf(text, inDigits).amounts;
}

/** Whether a sentence could contradict a claim: it speaks of the same one fact, and in some other words. */
export function mayContradict(sentence: string, claim: string): boolean {
  const shared = sharedWords(claim, sentence);
  if (shared === 1 && NEGATION.test(claim) === NEGATION.test(sentence)) return false;
  const sharesFigure = quantitiesIn(claim).some((figure) =>
    quantitiesIn(sentence).includes(figure),
  );
  return sharesFigure
    ? countWords(claim) <= WITH_A_FIGURE
    : countWords(claim) <= ONE_FACT && shared > 0.5;
}
