// What a claim states and its source lacks: figures, dates and quoted phrases. The verifier works this out
// again, so it is part of each protocol's version: see docs/changing.md.
import { bare, gist } from "../base/text.ts";
import { isNear, isUnlikelyFit, resultsOf, type Operands } from "./arithmetic.ts";
import { datesIn, type Day, type WrittenDate } from "./dates.ts";
import { figuresIn, looseFigures, withPlainDigits } from "./digits.ts";
import type { Figure, Reading } from "./figure.ts";
import { fractionsIn, impliedValues } from "./number-words.ts";

/** A text, read once for all the claims that rest on it. */
export interface Source {
  text: string;
  figures: Figure[];
  /** Every value that it could be said to give. */
  values: number[];
  operands: Operands;
  days: Day[];
}

type Span = Pick<Figure, "start" | "end">;

const valuesOf = (figures: Figure[]): number[] =>
  figures.flatMap(({ readings }) => readings.map(({ value }) => value));

function outside<One extends Span>(all: One[], spans: Span[]): One[] {
  const taken = new Set(
    spans.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, at) => start + at)),
  );
  return all.filter(({ start }) => !taken.has(start));
}

const YEAR = /^(?:1[5-9]|20)\d\d$/;

/** The later year of 2016–17. */
const seasonsIn = (text: string): number[] =>
  [...text.matchAll(/\b(1[5-9]|20)\d\d[-–/](\d\d)\b/g)].map(([, century, year]) =>
    Number(`${century}${year}`),
  );

/** 1900 is a year, unless something is counted after it. */
function operandsOf(text: string, figures: Figure[]): Operands {
  const isYear = ({ start, end }: Figure): boolean =>
    YEAR.test(text.slice(start, end)) &&
    !/^ (?!was|is|has|as)\p{Ll}+s\b/u.test(text.slice(end, end + 20));
  const likeliest = (some: Figure[]): number[] =>
    some.flatMap(({ readings }) => readings[0]?.value ?? []);
  return {
    amounts: likeliest(figures.filter((one) => !isYear(one))),
    years: likeliest(figures.filter(isYear)),
  };
}

/** `about` may give a claim its figure, as a document's date does, but nothing is worked out from it. */
export function sourceOf(written: string, about = ""): Source {
  const own = withPlainDigits(written);
  const text = `${own}\n${withPlainDigits(about)}`;
  const [figures, dates, fractions] = [figuresIn(text), datesIn(text), fractionsIn(text)];
  const days = dates.flatMap(({ readings }) => readings.flat());
  const stated = [...outside(figures, [...dates, ...fractions]), ...fractions];
  const values = [
    ...valuesOf([...figures, ...looseFigures(text)]),
    ...impliedValues(text),
    ...seasonsIn(text),
    ...days.flatMap(({ year }) => year ?? []),
  ];
  return {
    text,
    figures,
    values: [...new Set(values)],
    operands: operandsOf(
      text,
      stated.filter(({ start }) => start < own.length),
    ),
    days,
  };
}

/** A figure of a claim, with the words around it. */
interface Stated extends Figure {
  written: string;
  before: string;
  after: string;
}

const statedIn = (text: string, figure: Figure): Stated => ({
  ...figure,
  written: text.slice(figure.start, figure.end),
  before: text.slice(Math.max(0, figure.start - 30), figure.start),
  after: text.slice(figure.end, figure.end + 30),
});

const HEDGE =
  /(\b(about|around|roughly|approx\w*\.?|some|nearly|almost|over|under|above|below|than|least|most|up to|close to|exceed\w*)|[~≈<>≤≥]) ?\p{Sc}?$/iu;
const UNIT =
  /^[ -]?((milli|kilo|centi)?(second|met(er|re)|gram|lit(er|re))|minute|hour|day|week|month|year|cent|[kmgt]i?b|ms|km|kg)s?\b/i;
const PER_CENT = /^ ?(%|per ?cent)/i;

/** How far off a figure may be, and still be the same one, rounded. */
function leeway(
  { before, after }: Pick<Stated, "before" | "after">,
  { value, step }: Reading,
): number {
  if (HEDGE.test(before) || after.startsWith("+")) return Math.min(0.99 * step, value / 4);
  return value >= 10 * step ? step / 2 : Math.min(step, 1) / 2;
}

function isGiven(figure: Stated, { values }: Source): boolean {
  const { readings, written, before, after } = figure;
  // 2016–17, and the '90s.
  const isShortYear = written.length === 2 && /(\d{4}[-–/]|['’])$/.test(before);
  const isDecade = /^['’]?s\b/.test(after);
  return readings.some((reading) =>
    values.some((value) => {
      const given = isShortYear && value > 1500 ? value % 100 : value;
      if (isDecade && given >= reading.value && given < reading.value + 10) return true;
      return isNear(reading.value, given, YEAR.test(written) ? 0 : leeway(figure, reading));
    }),
  );
}

function isWorkedOut(
  { readings: [reading], ...figure }: Stated,
  from: Operands,
  isBeside: boolean,
): boolean {
  if (!reading) return false;
  const isShare = PER_CENT.test(figure.after);
  // A count that is worked out comes out exactly, unless it is said not to.
  const isRounded =
    isShare ||
    reading.step < 1 ||
    HEDGE.test(figure.before) ||
    /^ ?(times|x\b|×)/.test(figure.after);
  const within = isRounded ? leeway(figure, reading) : 0;
  const results = resultsOf(from, { isShare, isBeside, isMeasure: UNIT.test(figure.after) });
  if (isBeside) return results.some((result) => isNear(reading.value, result, within));
  return !YEAR.test(figure.written) && isUnlikelyFit(reading, within, results);
}

/** Words that are as often no number at all. */
const NO_NUMBER = /^(one|first|second|zero)$/i;

/** "Three formats" may count what the source only lists. It is left to the checker, unless the source counts them otherwise. */
function mayBeCounted({ isWord, readings, after }: Stated, { text, figures }: Source): boolean {
  const count = readings[0]?.value ?? 0;
  if (!isWord || count > 10) return false;
  const wordAfter = (rest: string): string | undefined =>
    /^[ -](\p{L}{4,})/u.exec(rest)?.[1]?.toLowerCase();
  const noun = wordAfter(after);
  if (noun && figures.some(({ end }) => wordAfter(text.slice(end, end + 30)) === noun))
    return false;
  const entries = text.match(/^\s*(?:[-*•]|\d+[.)]) /gm)?.length;
  const series = text.split(/[.;:]\s/).map((part) => part.split(/,? (?:and|or) |, /).length);
  return count === 2 || entries === count || series.includes(count);
}

/** The letters that a figure is joined to or follows, as in "p95" and "PEP 723". */
const NAME = /(?:\p{L}+|\p{Lu}\p{L}*[ -])$/u;

/** Part of a name that the brief uses too, or of one as short as "S3". */
function isName({ written, before, after }: Stated, context: string): boolean {
  const name = NAME.exec(before)?.[0];
  if (!name) return /^\d$/.test(written) && /^\p{Lu}/u.test(after);
  if (/[A-Za-z]$/.test(name) && written.length === 1) return true;
  return ` ${gist(context)} `.includes(` ${gist(name + written)} `);
}

/** A source may give a date's day or its year apart from its month, as in "in March, on the 3rd". */
function hasDay({ days, values, text }: Source, { month, day, year }: Day): boolean {
  const agrees = (given: number | null, claimed: number | null): boolean =>
    claimed === null || (given === null ? values.includes(claimed) : given === claimed);
  const isOrdinal = new RegExp(`\\bthe ${day}(st|nd|rd|th)\\b`).test(text);
  return days.some(
    (one) => one.month === month && agrees(one.year, year) && (isOrdinal || agrees(one.day, day)),
  );
}

const missingDates = (text: string, dates: WrittenDate[], source: Source): string[] =>
  dates
    .filter(({ readings }) => !readings.some((days) => days.every((day) => hasDay(source, day))))
    .map(({ start, end }) => text.slice(start, end));

const QUOTED =
  /"([^"]+)"|“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|「([^「」]+)」|(?<![\p{L}\d])['‘]((?:[^'‘’]|(?<=\p{L})['’](?=\p{L}))+)['’](?![\p{L}\d])/gu;

/** Letter case, spacing and punctuation aside. An ellipsis or a bracket parts a quotation. */
function missingQuotations(text: string, source: Source, context: string): string[] {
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

export interface Allowed {
  /** The brief, whose names and options any claim may use. */
  context?: string;
  /** Further texts that a figure may be worked out from. */
  others?: Source[];
}

/** The figures and dates of `written` that are neither in the source nor worked out from it, as they are written. */
export function missingFigures(
  written: string,
  source: Source,
  { context = "", others = [] }: Allowed = {},
): string[] {
  const text = withPlainDigits(written);
  const dates = datesIn(text).filter(({ isCertain }) => isCertain);
  const figures = outside(figuresIn(text), [...dates, ...fractionsIn(text)])
    .map((figure) => statedIn(text, figure))
    .filter((figure) => !NO_NUMBER.test(figure.written));
  const given = figures.filter((figure) => isGiven(figure, source));
  const beside = operandsOf(text, given);
  const missing = figures
    .filter((figure) => !given.includes(figure))
    .filter(
      (figure) =>
        !isName(figure, context) &&
        !mayBeCounted(figure, source) &&
        !isWorkedOut(figure, beside, true) &&
        ![source, ...others].some(({ operands }) => isWorkedOut(figure, operands, false)),
    )
    .map(({ written: figure, after }) => figure + (PER_CENT.exec(after)?.[0] ?? ""));
  return [...new Set([...missing, ...missingDates(text, dates, source)])];
}

export const missingFrom = (claim: string, source: Source, allowed: Allowed = {}): string[] => [
  ...missingFigures(claim, source, allowed),
  ...missingQuotations(withPlainDigits(claim), source, allowed.context ?? ""),
];
