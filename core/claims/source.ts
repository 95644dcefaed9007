// What a text gives a claim to rest on.
import type { Operands } from "./arithmetic.ts";
import { datesIn, type Day } from "./dates.ts";
import { figuresIn, looseFigures, withPlainDigits } from "./digits.ts";
import type { Figure } from "./figure.ts";
import { fractionsIn, impliedValues } from "./number-words.ts";

/** A text, read once for all the claims that rest on it. */
export interface Source {
  text: string;
  figures: Figure[];
  /** Every value that it could be said to give; and those that it only implies, which are no percentages. */
  values: number[];
  implied: number[];
  operands: Operands;
  days: Day[];
}

type Span = Pick<Figure, "start" | "end">;

const valuesOf = (figures: Figure[]): number[] =>
  figures.flatMap(({ readings }) => readings.map(({ value }) => value));

export function outside<One extends Span>(all: One[], spans: Span[]): One[] {
  const taken = new Set(
    spans.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, at) => start + at)),
  );
  return all.filter(({ start }) => !taken.has(start));
}

export const UNIT =
  /^[ -]?(?:(?:an?|per) )?((milli|kilo|centi)?(second|met(er|re)|gram|lit(er|re))|minute|hour|day|week|month|year|cent|[kmgt]i?b|ms|km|kg|min|(?<= )s)s?\b/i;

export const YEAR = /^(?:1[5-9]|20)\d\d$/;

/** The later year of 2016–17. */
const seasonsIn = (text: string): number[] =>
  [...text.matchAll(/\b(1[5-9]|20)\d\d[-–/](\d\d)\b/g)].map(([, century, year]) =>
    Number(`${century}${year}`),
  );

/** On the other clock: 3 for 15:00, and 15 for 3 pm. */
const hoursIn = (text: string): number[] =>
  [...text.matchAll(/\b(1[3-9]|2[0-3]):\d\d|\b(\d\d?)(?::\d\d)? ?p\.?m\b/gi)].flatMap(
    ([, late, early]) => (late ? Number(late) - 12 : [Number(early) + 12, 0]),
  );

/** 1900 is a year, unless something is counted or measured after it. */
export function operandsOf(text: string, figures: Figure[]): Operands {
  const isYear = ({ start, end }: Figure): boolean =>
    YEAR.test(text.slice(start, end)) &&
    !UNIT.test(text.slice(end, end + 20)) &&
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
    ...valuesOf(fractions),
    ...seasonsIn(text),
    ...days.flatMap(({ year }) => year ?? []),
  ];
  return {
    text,
    figures,
    values: [...new Set(values)],
    implied: [...new Set([...impliedValues(text), ...hoursIn(text)])],
    operands: operandsOf(
      text,
      stated.filter(({ start }) => start < own.length),
    ),
    days,
  };
}
