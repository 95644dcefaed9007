// Ranks a pack's passages for a query, by BM25. It scans the text and keeps no index of words: one from
// a library would take far longer to build than all the searches of a council take.
import { memo, memoByKey } from "../base/memo.ts";
import { pacer } from "../base/pace.ts";
import { passageCount, textAt, textBytes, type Content, type Pack } from "./pack.ts";

export interface Ranking {
  /** The ids of the best passages, best first. */
  best: string[];
  /** The best passage of each item that has a match, best first. */
  leaders: string[];
  matched: number;
}

const KEPT = 400;
const MOST_TERMS = 150;

/** In characters: how much text is folded between pauses. A scan is quicker, and takes five times as much. */
const STRETCH = 200_000;

const COMMON = new Set(
  `a about all an and any are as at be been but by can could did do does for from had has have how i if in into is it
  its may more must no not of on or our should so than that the their them then there these they this to us was we
  were what when which who why will with would you`.split(/\s+/),
);

/** Scripts that put no spaces between words. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]+/gu;

/** Without letter case, accents, or the commas in 90,000. */
const folded = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/,(?<=\d,)(?=\d{3}(?!\d))/g, "")
    .toLowerCase();

interface Term {
  text: string;
  /** A short term would be found inside too many other words. */
  beginsWord: boolean;
  endsWord: boolean;
}

function termsIn(line: string): Term[] {
  const plain = folded(line);
  const pairs = (plain.match(UNSPACED) ?? []).flatMap((run) => {
    const letters = Array.from(run);
    return letters.length === 1
      ? letters
      : letters.slice(1).map((letter, at) => letters[at] + letter);
  });
  const words = (
    plain.replace(UNSPACED, " ").match(/[\p{L}\p{M}\p{N}]+(?:[.,]\d+)*/gu) ?? []
  ).filter((word) => !COMMON.has(word));
  return [
    ...words.map((written): Term => {
      const word = /^(\D\D[^s])s$|^(\D\D[sxz])es$/.exec(written)?.slice(1).join("") ?? written;
      const isExact = word.length < 4 || /^\d/.test(word);
      const text = isExact
        ? word
        : word.replace(/(?<=.{4})(ations?|ions?|ings?|ments?|ies|ed|es|ly|[sey])$/, "");
      return { text, beginsWord: isExact || word.length < 6, endsWord: isExact };
    }),
    ...pairs.map((text) => ({ text, beginsWord: false, endsWord: false })),
  ];
}

/** The lines of a long query take turns, so that a long question does not crowd out a constraint. */
function termsOf(query: string): Term[] {
  const terms = query
    .split("\n")
    .flatMap((line) => termsIn(line).map((term, at) => ({ ...term, at })))
    .toSorted((a, b) => a.at - b.at);
  return [...new Map(terms.map((term) => [term.text, term])).values()].slice(0, MOST_TERMS);
}

/** A run of passages as one string. */
interface Stretch {
  text: string;
  /** The index of its first passage in the item, and where each ends in the text. */
  first: number;
  ends: number[];
}

/** A passage is also found by its heading, and by the name of its file. */
const stretchesOf = memo(async (content: Content): Promise<Stretch[]> => {
  const pace = pacer(STRETCH);
  const stretches: Stretch[] = [];
  let [texts, ends]: [string[], number[]] = [[], []];
  for (const [index, span] of content.spans.entries()) {
    const text = folded(
      `${content.file?.name ?? ""} ${span.heading ?? ""} ${textAt(content, span)}\n`,
    );
    const end = (ends.at(-1) ?? 0) + text.length;
    texts.push(text);
    ends.push(end);
    if (end < STRETCH && index < content.spans.length - 1) continue;
    stretches.push({ text: texts.join(""), first: index + 1 - ends.length, ends });
    [texts, ends] = [[], []];
    await pace(end);
  }
  return stretches;
});

const LETTER = /[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}]/u;
const DIGIT = /\d/;

/** How often a term stands in each passage of a stretch that has it, as pairs of an index and a count. */
function countsIn({ text, first, ends }: Stretch, term: Term): number[] {
  const counts: number[] = [];
  // So that 20 is found in "20GB" and not in "2026".
  const [before, after] = [term.text.at(0), term.text.at(-1)].map((edge) =>
    DIGIT.test(edge ?? "") ? DIGIT : LETTER,
  );
  const ending = /[sxz]$/.test(term.text) ? /^es/ : /^s/;
  let passage = 0;
  for (
    let at = text.indexOf(term.text);
    at >= 0;
    at = text.indexOf(term.text, at + term.text.length)
  ) {
    if (term.beginsWord && before?.test(text.charAt(at - 1))) continue;
    const end = at + term.text.length;
    const rest = term.endsWord ? text.slice(end, end + 3).replace(ending, "") : "";
    if (after?.test(rest.charAt(0))) continue;
    while (at >= (ends[passage] ?? Infinity)) passage++;
    if (counts.at(-2) === first + passage) counts.push((counts.pop() ?? 0) + 1);
    else counts.push(first + passage, 1);
  }
  return counts;
}

async function scoresOf(pack: Pack, query: string): Promise<Float32Array[]> {
  const [passages, bytes] = [passageCount(pack), textBytes(pack)];
  const scores = pack.items.map(({ content }) => new Float32Array(content.spans.length));
  const items: Stretch[][] = [];
  const [folding, scanning] = [pacer(STRETCH), pacer(5 * STRETCH)];
  for (const { content } of pack.items) {
    items.push(await stretchesOf(content));
    await folding(content.bytes.length);
  }

  for (const term of termsOf(query)) {
    const found: [item: number, counts: number[]][] = [];
    for (const [item, stretches] of items.entries()) {
      for (const stretch of stretches) {
        found.push([item, countsIn(stretch, term)]);
        await scanning(stretch.text.length);
      }
    }
    const holders = found.reduce((sum, [, counts]) => sum + counts.length / 2, 0);
    const rarity = Math.log(1 + (passages - holders + 0.5) / (holders + 0.5));
    for (const [item, counts] of found) {
      const [own, spans] = [scores[item] as Float32Array, pack.items[item]?.content.spans];
      for (let at = 0; at < counts.length; at += 2) {
        const [index = 0, count = 0] = [counts[at], counts[at + 1]];
        const { start = 0, end = 0 } = spans?.[index] ?? {};
        const length = ((end - start) * passages) / bytes;
        own[index] = (own[index] ?? 0) + (rarity * count) / (count + 0.3 + 0.9 * length);
      }
    }
  }
  return scores;
}

type Hit = { id: string; score: number };

/** Of two that score alike, the earlier stays first. */
const top = (hits: Hit[]): Hit[] => hits.toSorted((a, b) => b.score - a.score).slice(0, KEPT);

async function rank(pack: Pack, query: string): Promise<Ranking> {
  const scores = await scoresOf(pack, query);
  const leaders: Hit[] = [];
  let [best, matched, bar]: [Hit[], number, number] = [[], 0, 0];
  for (const [at, { id }] of pack.items.entries()) {
    let leader: Hit = { id, score: 0 };
    scores[at]?.forEach((score, index) => {
      if (score > 0) matched++;
      if (score > leader.score) leader = { id: `${id}.${index + 1}`, score };
      if (score <= bar || best.push({ id: `${id}.${index + 1}`, score }) < 4 * KEPT) return;
      best = top(best);
      bar = best.at(-1)?.score ?? 0;
    });
    if (leader.score > 0) leaders.push(leader);
  }
  const ids = (hits: Hit[]): string[] => top(hits).map(({ id }) => id);
  return { best: ids(best), leaders: ids(leaders), matched };
}

const ranked = memoByKey<Promise<Ranking>>(500);

/** Each query is run once on a pack, however many ask for it and however often. */
export const search = (pack: Pack, query: string): Promise<Ranking> =>
  ranked(`${pack.id} ${query}`, () => rank(pack, query));
