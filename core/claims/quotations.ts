// The phrases that a claim puts in quotation marks.
import { bare } from "../base/text.ts";
import type { Source } from "./source.ts";

const QUOTED =
  /"([^"]+)"|“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|「([^「」]+)」|(?<![\p{L}\d])['‘]((?:[^'‘’]|(?<=\p{L})['’](?=\p{L}))+)['’](?![\p{L}\d])/gu;

/** Letter case, spacing and punctuation aside. An ellipsis or a bracket parts a quotation. */
export function missingQuotations(text: string, source: Source, context: string): string[] {
  const quoted = [...text.matchAll(QUOTED)].map((match) => match.slice(1).join(""));
  const known = quoted.length > 0 ? [source.text, context].map(bare) : [];
  const isThere = (piece: string): boolean => known.some((one) => one.includes(bare(piece)));
  // A title is a name, which the source may shorten.
  const isTitleThere = (words: string[]): boolean =>
    words.every((word) => word.length < 4 || /^\P{Ll}/u.test(word)) &&
    words
      .slice(1)
      .some((word, at) => `${words[at]}${word}`.length >= 10 && isThere(`${words[at]}${word}`));
  return quoted
    .filter(
      (words) =>
        !words.split(/\.{3}|\[[^\]]*\]/).every(isThere) && !isTitleThere(words.split(/[\s:–—]+/)),
    )
    .map((words) => `"${words}"`);
}
