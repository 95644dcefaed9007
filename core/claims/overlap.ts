// The simplest check of a claim: how many of its words its passage has.
import { gist } from "../base/text.ts";

/** From 0 to 1. */
export function sharedWords(claim: string, passage: string): number {
  const [words, known] = [[...new Set(gist(claim).split(" "))], new Set(gist(passage).split(" "))];
  return words.filter((word) => known.has(word)).length / words.length;
}

export const isMostlyIn = (claim: string, passage: string): boolean =>
  sharedWords(claim, passage) >= 2 / 3 || gist(passage).includes(gist(claim));
