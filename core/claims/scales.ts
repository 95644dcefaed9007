// The words and letters that multiply the figure before them.
const SCALES: [names: string, by: number][] = [
  ["dozen", 12],
  ["hundred", 100],
  ["k thousand tausend mille mil 千 천", 1e3],
  ["万 萬 만", 1e4],
  ["lakh lakhs", 1e5],
  ["m mm mn million millions mio millionen millones millón 百万", 1e6],
  ["crore crores", 1e7],
  ["億 亿 억", 1e8],
  ["b bn billion billions mrd milliard milliards milliarden", 1e9],
  ["tn trillion trillions", 1e12],
];

const BY_NAME = new Map(
  SCALES.flatMap(([names, by]) => names.split(" ").map((name) => [name, by] as const)),
);

const named = (pattern: RegExp): string =>
  [...BY_NAME.keys()].filter((name) => pattern.test(name)).join("|");

/** A letter counts only if it touches the figure, or that is a sum of money. */
export const SCALE = new RegExp(
  `(?:(?:(?<=\\p{Sc}[\\d.,]{1,12}) )?(?:${named(/^[a-z]$/)})|[ -]?(?:${named(/^[a-z].+/)}))(?![\\p{L}\\d])|${named(/^[^a-z]/)}`,
  "iu",
);

/** What a figure may be multiplied by. 5m may also be five metres. */
export function scaleOf(name: string): number[] {
  const word = name.replace(/^[ -]/, "").toLowerCase();
  const by = BY_NAME.get(word) ?? 1;
  return /^mm?$/.test(word) ? [by, 1] : [by];
}
