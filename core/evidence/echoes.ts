// Which of a record's texts repeat the words of an item. It is the texts that are indexed, since an item may be of any size.
import { pacer } from "../base/pace.ts";
import { unescaped } from "../base/text.ts";

/** A word or a figure; or one character of a script that has no spaces. */
const WORD =
  /[\u2e80-\u9fff\uac00-\ud7af]|(?:[^\P{L}\u2e80-\u9fff\uac00-\ud7af]|[\p{N}\p{M}]|(?<=\d)[.,](?=\d))+/gu;

/** It tells by itself: a figure, a code or a name. */
const TELLING = /^(?=.{4})(.*\d|\p{Lu}.*\p{Lu})/u;
const NAME = /^\p{Lu}.{3}/u;

/** Each run of so many words, and the single words that are asked for. */
function* phrasesIn(
  text: string,
  run: number,
  alone: "none" | "all" | "telling",
): Generator<string> {
  const last: string[] = [];
  const normal = text.normalize("NFKC");
  for (const { 0: word, index } of normal.matchAll(WORD)) {
    const folded = word.toLowerCase();
    if (last.push(folded) > run) last.shift();
    if (last.length === run) yield last.join(" ");
    const isName = (): boolean =>
      NAME.test(word) && /[\p{Ll},] $/u.test(normal.slice(Math.max(0, index - 2), index));
    if (alone === "all" || (alone === "telling" && (TELLING.test(word) || isName()))) yield folded;
  }
}

/** An item of a few words is repeated by having them all. */
const runIn = (text: string, most: number): number =>
  Math.min(most, text.slice(0, 5000).match(WORD)?.length ?? most);

export interface Echoing {
  /** So many words in a row count as a repeat. */
  run: number;
  /** So does one figure, code or name that nothing else has. */
  takesSingleWords: boolean;
  secret: string[];
  /** Texts that stay. What they have too is no secret. */
  open: string[];
}

/** The keys of the texts that repeat what only the secret ones say. */
export async function echoesAmong(
  texts: Map<string, string>,
  { run, takesSingleWords, secret, open }: Echoing,
): Promise<string[]> {
  const pace = pacer(100_000);
  const found = new Set<string>();
  for (const length of new Set(secret.map((text) => runIn(text, run)))) {
    const [all, telling] = takesSingleWords
      ? (["all", "telling"] as const)
      : (["none", "none"] as const);
    const holders = new Map<string, Set<string>>();
    for (const [key, text] of texts)
      for (const form of new Set([text, unescaped(text)]))
        for (const phrase of phrasesIn(form, length, all)) {
          holders.set(phrase, (holders.get(phrase) ?? new Set<string>()).add(key));
          await pace(1);
        }
    const repeated = new Set<string>();
    async function each(
      sources: string[],
      alone: "none" | "all" | "telling",
      visit: (phrase: string) => unknown,
    ): Promise<void> {
      for (const text of sources) {
        let count = 0;
        for (const phrase of phrasesIn(text, length, alone)) {
          visit(phrase);
          if (++count % 10_000 === 0) await pace(10_000);
        }
      }
    }
    const own = secret.filter((text) => runIn(text, run) === length);
    await each(own, telling, (phrase) => holders.has(phrase) && repeated.add(phrase));
    if (repeated.size > 0) await each(open, all, (phrase) => repeated.delete(phrase));
    for (const phrase of repeated) for (const key of holders.get(phrase) ?? []) found.add(key);
  }
  return [...found];
}

/** Of the secret texts, so many runs are looked for at most, spread evenly. */
const MOST_RUNS = 200_000;

/** For texts that are too long to index, such as other items. Of a long secret one, it finds only the longer repeats. */
export async function sharingWords(
  texts: Map<string, string>,
  secret: string[],
  most: number,
): Promise<string[]> {
  const run = Math.min(most, ...secret.map((text) => runIn(text, most)));
  const [pace, runs, found] = [pacer(100_000), new Set<string>(), [] as string[]];
  const stride = Math.ceil(secret.reduce((sum, { length }) => sum + length, 1) / 5 / MOST_RUNS);
  let count = 0;
  for (const text of secret)
    for (const phrase of phrasesIn(text, run, "none")) {
      if (count++ % stride === 0) runs.add(phrase);
      if (count % 10_000 === 0) await pace(10_000);
    }
  for (const [key, text] of texts)
    for (const phrase of phrasesIn(text, run, "none")) {
      if (++count % 10_000 === 0) await pace(10_000);
      if (!runs.has(phrase)) continue;
      found.push(key);
      break;
    }
  return found;
}
