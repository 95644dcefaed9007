// A number, as a text has it.
export interface Figure {
  /** Where it stands in the text. */
  start: number;
  end: number;
  /** What it may stand for: 1,900 is 1900, or 1.9 with a decimal comma. */
  readings: Reading[];
  isWord: boolean;
  /** Such as "two thirds", which is read as a percentage. */
  isFraction?: true;
}

export interface Reading {
  value: number;
  /** The worth of its last significant digit, such as 100 for 1.9k. */
  step: number;
}

/** Its trailing zeros are taken for rounding. */
export function readingOf(whole: string, fraction = ""): Reading {
  const zeros = /(?<=[1-9])0*$/.exec(whole)?.[0].length ?? 0;
  return {
    value: Number(`${whole || 0}.${fraction || 0}`),
    step: 10 ** (fraction ? -fraction.length : zeros),
  };
}
