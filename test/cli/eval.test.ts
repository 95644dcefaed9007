import { expect, test } from "vitest";
import { parseCases, sampled } from "../../eval/cases.ts";
import { calibrationOf, differenceInterval, shareInterval } from "../../core/base/statistics.ts";

const read = async (content) => parseCases("a.jsonl", Buffer.from(content));
const line = (fields) => JSON.stringify({ question: "Is it?", answer: true, ...fields });
const rounded = (interval) => interval.map((end) => Number(end.toFixed(4)));

test.each([
  [81, 263, [0.2553, 0.3662]],
  [0, 20, [0, 0.1611]],
  [1, 29, [0.0061, 0.1718]],
])("the interval for %i of %i is Wilson's", (hits, count, interval) => {
  expect(rounded(shareInterval(hits, count))).toEqual(interval);
});

test("the interval for a difference covers the truth about 95 times in 100, on 30 questions", () => {
  const factorial = (n) => (n < 2 ? 1 : n * factorial(n - 1));
  const [win, loss] = [0.2, 0.1];
  let covered = 0;
  for (let wins = 0; wins <= 30; wins++) {
    for (let losses = 0; wins + losses <= 30; losses++) {
      const ties = 30 - wins - losses;
      const ways = factorial(30) / factorial(wins) / factorial(losses) / factorial(ties);
      const [low, high] = differenceInterval(wins, losses, 30);
      if (low <= win - loss && win - loss <= high)
        covered += ways * win ** wins * loss ** losses * (1 - win - loss) ** ties;
    }
  }
  expect(Math.abs(covered - 0.95)).toBeLessThan(0.015);
});

test("calibration error weighs each band by its answers, and errors in two bands do not cancel", () => {
  const beliefs = [
    { confidence: 1, isRight: false },
    { confidence: 0.9, isRight: true },
    { confidence: 0.1, isRight: true },
  ];
  const { error, brier, bands } = calibrationOf(beliefs);
  expect(bands.map(({ answers }) => answers)).toEqual([1, 2]);
  expect(rounded([error, brier])).toEqual(rounded([(0.9 + 2 * 0.45) / 3, 1.82 / 3]));
});

test("a file is read in UTF-16, with any line ends, blank lines and a line separator in a text", async () => {
  const text = `\uFEFF${line({ question: "A\u2028B?" })}\r\n\r\n${line({ id: 7, answer: " NO" })}\r`;
  expect(await read(Buffer.from(text, "utf16le"))).toMatchObject([
    { id: "line 1", answer: "Yes", request: { question: "A\u2028B?" } },
    { id: "7", answer: "No" },
  ]);
});

test.each([
  ["", /has no questions/],
  [`[${line()}, ${line({ answer: null })}]`, /row 2: answer: must be the right option/],
  [`[${line()},`, /begins as a list, and is not JSON/],
  [
    '{"claim": "It is so.", "passage": "It is.", "label": "maybe"}',
    /line 1: label: must be "supported" or/,
  ],
  [`${line()}\n\n{"question": "Cut`, /line 3: It is not JSON/],
  [line({ answer: undefined }), /line 1: answer: must be the right option/],
  [
    line({ options: ["Ship", "Hold"] }),
    /line 1: answer: must be one of the options, "Ship", "Hold"/,
  ],
  [line({ facts: [] }), /line 1: facts: .*under "metadata"/],
  [
    `${line({ evidence: [{ text: "A", label: "fact" }] })}\n${line({ evidence: [{ label: "fact", text: "A" }] })}`,
    /line 2: It repeats the question of line 1/,
  ],
  [`${line({ id: 1 })}\n${line({ id: "1", question: "B?" })}`, /line 2: It repeats the id/],
])("%j is refused, with its line", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("a sample depends on the seed, and not on the file's order", async () => {
  const cases = await read(
    Array.from({ length: 40 }, (_, id) => line({ id, evidence: `Release ${id}` })).join("\n"),
  );
  expect(sampled(cases.toReversed(), "1", 5)).toEqual(sampled(cases, "1", 9).slice(0, 5));
  expect(sampled(cases, "2", 5)).not.toEqual(sampled(cases, "1", 5));
});
