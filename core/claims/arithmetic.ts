// Whether a figure can be worked out from others, in one step.
import type { Reading } from "./figure.ts";

/** The metric steps, and the units of time. */
const CONVERSIONS = [100, 1000, 1024, 60, 24, 7, 12];

/** Past this many, nearly any figure can be made of two of them. */
const MOST_OPERANDS = 30;

/** Unless a claim shows its working, a small figure is not added to a large one: that is how a slip looks. */
const MOST_APART = 30;

export interface Operands {
  amounts: number[];
  /** Only the time between two of them means anything. */
  years: number[];
}

interface Sought {
  /** It is a percentage. */
  isShare: boolean;
  /** The operands stand beside it, in the claim. */
  isBeside: boolean;
  /** It has a unit, which may not be the source's. */
  isMeasure: boolean;
}

function fromPair(low: number, high: number, { isShare, isBeside }: Sought): number[] {
  const sums = isBeside || high <= low * MOST_APART ? [low + high, high - low] : [];
  if (low === 0) return sums;
  const shares = [
    low / high,
    high / low,
    1 - low / high,
    high / low - 1,
    low / (low + high),
    high / (low + high),
  ];
  if (isShare) return [...sums, ...shares.map((share) => 100 * share)];
  // The lower may be a percentage of the higher.
  const parts = [low / 100, 1 + low / 100, 1 - low / 100].map((part) => part * high);
  return [...sums, low * high, high / low, low / high, (low + high) / 2, ...parts];
}

function pairsOf(values: number[]): [low: number, high: number][] {
  const sorted = [...new Set(values)].toSorted((a, b) => a - b);
  return sorted.flatMap((low, at) =>
    sorted.slice(at + 1).map((high): [number, number] => [low, high]),
  );
}

export function resultsOf({ amounts, years }: Operands, sought: Sought): number[] {
  if (new Set([...amounts, ...years]).size > MOST_OPERANDS) return [];
  function alone(value: number): number[] {
    if (sought.isShare) return [100 * value, 100 - value];
    return sought.isMeasure ? CONVERSIONS.flatMap((by) => [value * by, value / by]) : [];
  }
  return [
    ...(amounts.length > 2 ? [amounts.reduce((sum, value) => sum + value, 0)] : []),
    ...amounts.flatMap(alone),
    ...pairsOf(amounts).flatMap(([low, high]) => fromPair(low, high, sought)),
    ...pairsOf(years).map(([first, last]) => last - first),
  ];
}

export const isNear = (value: number, other: number, within: number): boolean =>
  Math.abs(value - other) <= within + Math.abs(value) * 1e-12;

/** How many figures on each side of a claimed one are tried, and how many of them may also fit. */
const [NEIGHBOURS, MOST_FITTING] = [10, 3];

/** A fit means nothing where the neighbouring figures would have fitted too. */
export function isUnlikelyFit(
  { value, step }: Reading,
  within: number,
  results: number[],
): boolean {
  const fits = (figure: number): boolean => results.some((one) => isNear(figure, one, within));
  if (!fits(value)) return false;
  const apart = within > 0 ? 2 * within : step;
  const first = Math.max(-NEIGHBOURS, Math.floor(-value / apart) + 1);
  const others = Array.from(
    { length: 2 * NEIGHBOURS + 1 },
    (_, at) => value + (first + at) * apart,
  );
  return others.filter(fits).length - 1 <= MOST_FITTING;
}
