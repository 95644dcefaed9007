// Numbers that are written as words.
import { readingOf, type Figure } from "./figure.ts";
import { scaleOf } from "./scales.ts";

const counting = (words: string, from: number, step = 1): [string, number][] =>
  words.split(" ").map((word, at) => [word, from + at * step]);

const CARDINALS = new Map([
  ...counting(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
    0,
  ),
  ...counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
]);

const ORDINALS = new Map([
  ...counting(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth",
    1,
  ),
  ...counting(
    "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth",
    20,
    10,
  ),
]);

const either = (words: Iterable<string>): string => `(?:${[...words].join("|")})`;
const SCALES = either(["dozen", "hundred", "thousand", "million", "billion", "trillion"]);
const [ONES, TENS] = [
  [1, 9],
  [20, 90],
].map(([least = 0, most = 0]) =>
  either([...CARDINALS, ...ORDINALS].flatMap(([word, n]) => (n >= least && n <= most ? word : []))),
);
const SMALL = `(?:${TENS}[ -](?!second\\b)${ONES}|${TENS}-second|${either([...CARDINALS.keys(), ...ORDINALS.keys()])})\\b`;
const NUMBER = new RegExp(
  `\\b(?:(?:${SMALL}|(?<!half )a)(?:(?:[ -]${SCALES}\\b)+(?: (?:and )?${SMALL})?)+|${SMALL})`,
  "gi",
);

function valueOf(phrase: string): number {
  let [total, group] = [0, 0];
  for (const word of phrase.toLowerCase().split(/[ -]/)) {
    const [by = 1] = scaleOf(word);
    group += CARDINALS.get(word) ?? ORDINALS.get(word) ?? Number(word === "a");
    group *= by;
    if (by >= 1000) [total, group] = [total + group, 0];
  }
  return total + group;
}

/** English ones, from "seven" to "two thousand and twenty-first". */
export const wordFigures = (text: string): Figure[] =>
  [...text.matchAll(NUMBER)].map(({ index, 0: phrase }) => {
    const readings = [readingOf(String(valueOf(phrase)))];
    return { start: index, end: index + phrase.length, readings, isWord: true };
  });

/** A claim is never held to these, but they may be where its figure is from. */
const IMPLIED = new Map([
  ...[
    "once twice thrice",
    "single double triple quadruple",
    "a doubled tripled quadrupled",
    "an doubling tripling",
    "one both",
    "one pair trio quartet",
    "one couple",
    "ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "un deux trois quatre cinq six sept huit neuf dix onze douze",
    "uno dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "una due tre quattro cinque sei sette otto nove dieci undici dodici",
    "um dois três quatro cinco seis sete oito nove dez onze doze",
    "een twee drie vier vijf zes zeven acht negen tien elf twaalf",
    "i ii iii iv v vi vii viii ix x xi xii",
  ]
    .flatMap((words) => counting(words, 1))
    .toReversed(),
  ...Object.entries({ no: 0, none: 0, dozen: 12, decade: 10, century: 100, fortnight: 14 }),
  ...Object.entries({ hundred: 100, thousand: 1000 }),
]);

const HAN_DIGITS = "〇一二三四五六七八九";
const HAN_SCALES = new Map(
  Object.entries({ 十: 10, 百: 100, 千: 1e3, 万: 1e4, 萬: 1e4, 億: 1e8, 亿: 1e8 }),
);

function hanValue(numeral: string): number {
  let [total, group, digits] = [0, 0, 0];
  for (const char of numeral.replace("零", "〇").replace(/[两兩]/g, "二")) {
    const by = HAN_SCALES.get(char);
    if (!by) digits = digits * 10 + HAN_DIGITS.indexOf(char);
    else if (by < 1e4) [group, digits] = [group + (digits || 1) * by, 0];
    else [total, group, digits] = [total + (group + digits || 1) * by, 0, 0];
  }
  return total + group + digits;
}

const FRACTION =
  /\b(?:(a|one|two|three|four|nine)[ -](third|quarter|fourth|fifth|sixth|eighth|tenth)s?|half|halved)\b/gi;

/** A fraction, as a percentage. */
const shareOf = (top = "one", bottom = "second"): number =>
  (100 * valueOf(top)) / (valueOf(bottom) || 4);

/** Such as 2 for "twice", and the small numbers of some other languages. */
export const impliedValues = (text: string): number[] => [
  ...(text.toLowerCase().match(/\p{L}+/gu) ?? []).flatMap((word) => IMPLIED.get(word) ?? []),
  ...[...text.matchAll(/\bhalf a (\w+)/gi)].map(([, scale = ""]) => (scaleOf(scale)[0] ?? 0) / 2),
  ...(text.match(/[〇零一二两兩三四五六七八九十百千万萬億亿]+/g) ?? []).map(hanValue),
];

/** Where the fractions are, each as a figure in per cent. */
export const fractionsIn = (text: string): Figure[] =>
  [...text.matchAll(FRACTION)].map(({ index, 0: phrase, 1: top, 2: bottom }) => ({
    start: index,
    end: index + phrase.length,
    readings: [{ value: shareOf(top, bottom), step: 10 }],
    isWord: true,
    isFraction: true,
  }));
