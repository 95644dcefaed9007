// The dates in a text. A year that stands alone is a figure like any other.
const NAMES = [
  "january jan januar janvier enero gennaio janeiro januari",
  "february feb februar février febrero febbraio fevereiro februari",
  "march mar märz mars marzo março maart",
  "april apr avril abril aprile",
  "may mai mayo maggio maio mei",
  "june jun juni juin junio giugno junho",
  "july jul juli juillet julio luglio julho",
  "august aug août agosto augustus",
  "september sept sep septembre septiembre settembre setembro",
  "october oct oktober octobre octubre ottobre outubro",
  "november nov novembre noviembre novembro",
  "december dec dezember décembre diciembre dicembre dezembro",
].map((names) => names.split(" "));

const MONTHS = new Map(NAMES.flatMap((names, at) => names.map((name) => [name, at + 1] as const)));

export interface Day {
  /** From 1. */
  month: number;
  day: number | null;
  year: number | null;
}

export interface WrittenDate {
  start: number;
  end: number;
  /** Each way of reading it, such as day first and month first. A range has both its ends. */
  readings: Day[][];
  /** False for what may be something else: "May", "Jan" with no figure beside it, or the season 2011-12. */
  isCertain: boolean;
}

const DAY = String.raw`(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th|er)?(?![\p{L}\d]|[.,:]\d{1,3}(?!\d)|%)`;
const DAYS = String.raw`${DAY}(?:(?: ?[-–] ?| and | to )${DAY})?`;
const MONTH = String.raw`(?<!\p{L})(${[...MONTHS.keys()].join("|")})(?!\p{L})`;
const YEAR = String.raw`(?:1[5-9]|20)\d\d(?!\d)`;
const THEN_YEAR = String.raw`\.?,?[ -]?(?:of |de )?`;

/** Day, month and year; or month, day and year. */
const NAMED = new RegExp(
  [
    String.raw`(?<![\d.,:])(${DAYS})\.?[ -](?:of |de )?${MONTH}(?:${THEN_YEAR}(${YEAR}|\d\d(?![\d:%]|[.,]\d| \p{Ll})))?`,
    String.raw`${MONTH}(?:\.?[ -](?:the )?(${DAYS}))?(?:${THEN_YEAR}(${YEAR}))?`,
  ].join("|"),
  "giu",
);

/** 2026-03-31, 2026-03 and 2026年3月31日; then 31/03/2026, 3/31/26 and 31.3.2026. */
const YEAR_FIRST = new RegExp(
  String.raw`(?<!\d)(${YEAR})(?:[-/年]|\.(?=\d\d?\.\d))(\d\d?)(?:[-/.月](\d\d?))?(?!\d)`,
  "g",
);
const YEAR_LAST = new RegExp(
  String.raw`(?<![\d./-])(\d\d?)([./-])(\d\d?)\2(${YEAR}|(?<=/)\d\d(?!\d))`,
  "g",
);

function dayOf(month: number | string = 0, day?: string, year?: string): Day {
  const century = year?.length === 2 ? (Number(year) < 70 ? 2000 : 1900) : 0;
  return {
    month: Number(month),
    day: day ? Number(day) : null,
    year: year ? century + Number(year) : null,
  };
}

const isReal = ({ month, day }: Day): boolean =>
  month >= 1 && month <= 12 && (day ?? 1) >= 1 && (day ?? 1) <= 31;

const dateAt = (
  { index, 0: whole }: RegExpExecArray,
  readings: Day[][],
  isCertain: boolean,
): WrittenDate => ({
  start: index,
  end: index + whole.length,
  readings: readings.filter((days) => days.every(isReal)),
  isCertain,
});

function named(match: RegExpExecArray): WrittenDate {
  const [days, name = "", year] = match[2] ? match.slice(1, 4) : [match[5], match[4], match[6]];
  const month = MONTHS.get(name.toLowerCase()) ?? 0;
  const isPlain = name.toLowerCase() === NAMES[month - 1]?.[0] && month !== 5 && match.index > 0;
  const reading = (days?.match(/\d+/g) ?? [undefined]).map((day) => dayOf(month, day, year));
  return dateAt(match, [reading], /^\p{Lu}/u.test(name) && (!!days || !!year || isPlain));
}

function yearFirst(match: RegExpExecArray): WrittenDate {
  const [, year, month, day] = match;
  return dateAt(match, [[dayOf(month, day, year)]], day !== undefined);
}

function yearLast(match: RegExpExecArray): WrittenDate {
  const [, first, , second, year] = match;
  return dateAt(match, [[dayOf(first, second, year)], [dayOf(second, first, year)]], true);
}

/** `text` has plain digits. */
export const datesIn = (text: string): WrittenDate[] =>
  [
    ...[...text.matchAll(NAMED)].map(named),
    ...[...text.matchAll(YEAR_FIRST)].map(yearFirst),
    ...[...text.matchAll(YEAR_LAST)].map(yearLast),
  ].filter(({ readings }) => readings.length > 0);
