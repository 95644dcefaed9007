// A date as people write it. One that could be two days is never guessed at.
const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );

const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const TIME =
  /(t|,? (at )?)\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[a-z]{1,3}t)?([+-]\d\d:?(\d\d)?)?(?=$| \d{4}$)/;

const two = (value: number): string => String(value).padStart(2, "0");

function dateOf(year: number, month: number, day?: number): string[] {
  const date = new Date(Date.UTC(year, month - 1, day ?? 1));
  if (date.getUTCFullYear() !== year || date.getUTCMonth() !== month - 1) return [];
  return [`${year}-${two(month)}${day === undefined ? "" : `-${two(day)}`}`];
}

/** Every date that the parts could stand for. The year has four digits, and comes first or last. */
function readings(parts: string[]): string[] {
  const name = parts.find((part) => /^[a-z]{3,}$/.test(part));
  const figures = parts.filter((part) => part !== name);
  const year = figures.findIndex((part) => part.length === 4);
  const rest = figures.filter((_, at) => at !== year).map(Number);
  if (year < 0 || !figures.every((part) => /^\d{1,4}$/.test(part))) return [];
  const month = name && MONTHS.findIndex((one) => one.startsWith(name)) + 1;
  const [first, second, extra] = typeof month === "number" ? [month, ...rest] : rest;
  const inYear = Number(figures[year]);
  if (extra !== undefined) return [];
  if (first === undefined) return inYear >= 1000 ? [String(inYear)] : [];
  const eitherOrder = second !== undefined && !name && year > 0;
  return [...dateOf(inYear, first, second), ...(eitherOrder ? dateOf(inYear, second, first) : [])];
}

/** As 2026-03-31; or as 2026-03 or 2026, if no more is given. A time of day is dropped. */
export function readDate(written: string): { date: string } | { problem: string } {
  const parts = written
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .trim()
    .replace(WEEKDAY, "")
    .replace(TIME, "")
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")
    .replace(/(?<=\d)(st|nd|rd|th)\b|\bof\b|[年月日]/g, " ")
    .match(/\d+|[\p{L}]+/gu);
  const [date, other] = [...new Set(readings(parts ?? []))];
  if (!date) return { problem: "must be a real date with a four-digit year, such as 2026-03-31" };
  if (!other) return { date };
  return {
    problem: `${written.trim()} is ambiguous: day first it is ${other}, and month first ${date}. Write one of those`,
  };
}
