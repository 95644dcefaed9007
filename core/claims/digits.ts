// The figures in a text, however they are written. A claim and its passage are read alike, except that
// the passage gets the benefit of every doubt.
import { readingOf, type Figure, type Reading } from "./figure.ts";
import { wordFigures } from "./number-words.ts";
import { SCALE, scaleOf } from "./scales.ts";

/** Each script's ten digits are neighbours in Unicode, and so are some scripts. */
function digitValue(digit: string): number {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return (code - zero) % 10;
}

/** With ASCII digits and separators. A raised digit or a fraction does not run into the figure before it. */
export const withPlainDigits = (text: string): string =>
  text
    .replace(/(?<=\p{Nd})(?=\p{No})/gu, "\u200b")
    .normalize("NFKC")
    .replace(/(?![0-9])\p{Nd}/gu, (digit) => String(digitValue(digit)))
    .replaceAll("\u066b", ".")
    .replaceAll("\u066c", ",")
    .replaceAll("\u066a", "%")
    .replaceAll("\u2044", "/");

const DIGITS = /\d{1,3}(?:[ '’_]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\p{L}\d.])\.\d+/u;
const FIGURE = new RegExp(`(${DIGITS.source})(${SCALE.source})?`, "giu");

/** With either mark as the decimal one. The other must then part thousands, or India's lakhs. */
const readingsOf = (digits: string): Reading[] =>
  [".", ","].flatMap((point) => {
    const [whole = "", fraction, extra] = digits.split(point);
    const isWhole = /^(\d*|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3})$/.test(whole);
    if (!isWhole || extra !== undefined || /\D/.test(fraction ?? "")) return [];
    return readingOf(whole.replace(/\D/g, ""), fraction);
  });

const isAmong = (readings: Reading[], at: number, { value }: Reading): boolean =>
  readings.findIndex((one) => one.value === value) < at;

function figureAt(start: number, digits: string, scale = ""): Figure[] {
  const plain = readingsOf(digits).filter((one, at, all) => !isAmong(all, at, one));
  if (plain.length === 0) return partsOf(start, digits);
  const readings = scaleOf(scale).flatMap((by) =>
    plain.map(({ value, step }) => ({ value: value * by, step: step * by })),
  );
  return [{ start, end: start + digits.length + scale.length, readings, isWord: false }];
}

/** Of what is no one number, such as 3.11.7 or 4,5,6. */
const partsOf = (start: number, digits: string, part = /\d+(?:\.\d+)?/g): Figure[] =>
  [...digits.matchAll(part)].flatMap((match) => figureAt(start + match.index, match[0]));

/** In order. `text` has plain digits. */
export function figuresIn(text: string): Figure[] {
  const inDigits = [...text.matchAll(FIGURE)].flatMap((match) =>
    figureAt(match.index, match[1] ?? "", match[2]),
  );
  return [...inDigits, ...wordFigures(text)].toSorted((a, b) => a.start - b.start);
}

/** "3,5" in a list, the cells of a row, and the figure before a scale, may each be meant alone. */
export function looseFigures(text: string): Figure[] {
  return [...text.matchAll(FIGURE)].flatMap(({ index, 1: digits = "", 2: scale }) => {
    const isInRow =
      text[index - 1] === "," ||
      /^,\S/.test(text.slice(index + digits.length, index + digits.length + 2));
    const hasParts = isInRow || / |,(?!\d{3}(?!\d))|\.\d+\./.test(digits);
    return [
      ...(scale ? figureAt(index, digits) : []),
      ...(hasParts ? [...partsOf(index, digits), ...partsOf(index, digits, /\d+/g)] : []),
    ];
  });
}
