// What a claim states and its source lacks: figures, dates and quoted phrases. The verifier works this out
// again, so it is part of each protocol's version: see docs/changing.md.
import { gist } from "../base/text.ts";
import { isNear, isUnlikelyFit, resultsOf, type Operands } from "./arithmetic.ts";
import { datesIn, type Day, type WrittenDate } from "./dates.ts";
import { figuresIn, withPlainDigits } from "./digits.ts";
import type { Figure, Reading } from "./figure.ts";
import { fractionsIn } from "./number-words.ts";
import { missingQuotations } from "./quotations.ts";
import { operandsOf, outside, UNIT, YEAR, type Source } from "./source.ts";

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
const PER_CENT = /^ ?(%|per ?cent)/i;

/** How far off a figure may be, and still be the same one, rounded. */
function leeway(
  { before, after, isFraction }: Pick<Stated, "before" | "after" | "isFraction">,
  { value, step }: Reading,
): number {
  if (isFraction) return step / 2;
  if (HEDGE.test(before) || after.startsWith("+")) return Math.min(0.99 * step, value / 4);
  return value >= 10 * step ? step / 2 : Math.min(step, 1) / 2;
}

const isShare = ({ after, isFraction }: Pick<Stated, "after" | "isFraction">): boolean =>
  isFraction === true || PER_CENT.test(after);

function isGiven(figure: Stated, { values, implied }: Source): boolean {
  const { readings, written, before, after } = figure;
  // 2016–17, and the '90s.
  const isShortYear = written.length === 2 && /(\d{4}[-–/]|['’])$/.test(before);
  const isDecade = /^['’]?s\b/.test(after);
  return readings.some((reading) => {
    const within = YEAR.test(written) ? 0 : leeway(figure, reading);
    const fits = (value: number): boolean => {
      const given = isShortYear && value > 1500 ? value % 100 : value;
      return (
        isNear(reading.value, given, within) ||
        (isDecade && given >= reading.value && given < reading.value + 10)
      );
    };
    return values.some(fits) || (!isShare(figure) && implied.some(fits));
  });
}

function isWorkedOut(
  { readings: [reading], ...figure }: Stated,
  from: Operands,
  isBeside: boolean,
): boolean {
  if (!reading) return false;
  // A count that is worked out comes out exactly, unless it is said not to.
  const isRounded =
    isShare(figure) ||
    reading.step < 1 ||
    HEDGE.test(figure.before) ||
    /^ ?(times|x\b|×)/.test(figure.after);
  const within = isRounded ? leeway(figure, reading) : 0;
  const results = resultsOf(from, {
    isShare: isShare(figure),
    isBeside,
    isMeasure: UNIT.test(figure.after),
  });
  if (isBeside) return results.some((result) => isNear(reading.value, result, within));
  const isYear = YEAR.test(figure.written) && !UNIT.test(figure.after);
  return !isYear && isUnlikelyFit(reading, within, results);
}

/** Words that are as often no number at all. */
const NO_NUMBER = /^(one|first|second|zero)$/i;

/** Such as "third party", "two-phase" and "24/7". */
function isIdiom({ isWord, isFraction, written, before, after }: Stated): boolean {
  if (isFraction) return !after.startsWith(" of");
  if (!isWord) return /(?<!\d)24\/7(?!\d)/.test(before.slice(-3) + written + after.slice(0, 3));
  return (
    NO_NUMBER.test(written) ||
    /^ part(y|ies)\b/.test(after) ||
    (after.startsWith("-") && !UNIT.test(after))
  );
}

/** "Three formats" may count what the source only lists. It is left to the checker, unless the source counts them otherwise. */
function mayBeCounted({ isWord, readings, after }: Stated, { text, figures }: Source): boolean {
  const count = readings[0]?.value ?? 0;
  if (!isWord || count > 10) return false;
  const wordAfter = (rest: string): string | undefined =>
    /^[ -](\p{L}{4,})/u.exec(rest)?.[1]?.toLowerCase();
  const noun = wordAfter(after);
  if (noun && figures.some(({ end }) => wordAfter(text.slice(end, end + 30)) === noun))
    return false;
  const entries = text.match(/^[ \t]*(?:[-*•]|\d+[.)]) /gm)?.length;
  const series = text.split(/[.;:]\s/).map((part) => part.split(/,? (?:and|or) |, /).length);
  return count === 2 || entries === count || series.includes(count);
}

/** The letters that a figure is joined to or follows, as in "p95" and "PEP 723". */
const NAME = /(?:\p{L}+|\p{Lu}\p{L}*[ -])$/u;

/** Part of a name that the brief uses too, or of one as short as "S3" or "3D". */
function isName({ written, before, after }: Stated, context: string): boolean {
  const name = NAME.exec(before)?.[0];
  if (!name) return /^\d$/.test(written) && /^(D|FA|G|PC)\b/.test(after);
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

/** Such as 2.4.1, whose parts may each be in the source. */
const missingVersions = (text: string, dates: WrittenDate[], source: Source): string[] =>
  [...text.matchAll(/(?<![\d.])\d+\.\d{1,2}(?:\.\d+)+/g)]
    .filter(
      ({ index, 0: version }) =>
        !dates.some(({ start }) => start === index) && !source.text.includes(version),
    )
    .map(([version]) => version);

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
  const fractions = fractionsIn(text);
  const figures = [...outside(figuresIn(text), [...dates, ...fractions]), ...fractions]
    .map((figure) => statedIn(text, figure))
    .filter((figure) => !isIdiom(figure));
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
  return [
    ...new Set([
      ...missing,
      ...missingDates(text, dates, source),
      ...missingVersions(text, dates, source),
    ]),
  ];
}

export const missingFrom = (claim: string, source: Source, allowed: Allowed = {}): string[] => [
  ...missingFigures(claim, source, allowed),
  ...missingQuotations(withPlainDigits(claim), source, allowed.context ?? ""),
];
