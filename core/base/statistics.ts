// Each interval is at 95%, by a method that holds for small samples.
const Z = 1.959964;

export type Interval = [low: number, high: number];

export const sum = (values: number[]): number => values.reduce((all, one) => all + one, 0);

const mean = (values: number[]): number => sum(values) / values.length;

const around = (centre: number, half: number, least: number): Interval => [
  Math.max(least, centre - half),
  Math.min(1, centre + half),
];

/** Wilson's score interval, for a share. */
export function shareInterval(hits: number, count: number): Interval {
  const total = count + Z ** 2;
  const spread = Math.sqrt((hits * (count - hits)) / count + Z ** 2 / 4);
  return around((hits + Z ** 2 / 2) / total, (Z * spread) / total, 0);
}

/** Agresti and Min's interval, for the difference of two shares of the same questions. */
export function differenceInterval(wins: number, losses: number, count: number): Interval {
  const [total, lead] = [count + 2, wins - losses];
  return around(lead / total, (Z * Math.sqrt(wins + losses + 1 - lead ** 2 / total)) / total, -1);
}

export interface Belief {
  confidence: number;
  /** A half for one that was partly right. */
  isRight: boolean | 0.5;
}

export interface Band {
  answers: number;
  confidence: number;
  accuracy: number;
}

export interface Calibration extends Band {
  brier: number;
  /** The mean gap between confidence and accuracy, over the bands. */
  error: number;
  /** By tenths of confidence, without the empty ones. */
  bands: Band[];
}

const bandOf = (beliefs: Belief[]): Band => ({
  answers: beliefs.length,
  confidence: mean(beliefs.map(({ confidence }) => confidence)),
  accuracy: mean(beliefs.map(({ isRight }) => Number(isRight))),
});

export function calibrationOf(beliefs: Belief[]): Calibration | null {
  if (beliefs.length === 0) return null;
  const tenthOf = ({ confidence }: Belief): number => Math.min(9, Math.floor(confidence * 10));
  const bands = [...new Set(beliefs.map(tenthOf))]
    .toSorted((a, b) => a - b)
    .map((tenth) => bandOf(beliefs.filter((one) => tenthOf(one) === tenth)));
  const gaps = bands.map((band) => band.answers * Math.abs(band.confidence - band.accuracy));
  return {
    ...bandOf(beliefs),
    brier: mean(beliefs.map(({ confidence, isRight }) => (confidence - Number(isRight)) ** 2)),
    error: sum(gaps) / beliefs.length,
    bands,
  };
}

/** With fewer cases, an interval covers most of what is possible. */
export const ENOUGH = 20;
