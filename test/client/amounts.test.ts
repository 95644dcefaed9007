import { expect, test } from "vitest";
import { readLimit, writtenLimit } from "../../web/forms/amounts.ts";

// prettier-ignore
test.each([
  ["0,50", 0.5], ["0.50", 0.5], [",5", 0.5], ["$2", 2], ["2 USD", 2], ["0,005", 0.005], ["1,234.50", 1234.5], ["1.234,50", 1234.5],
  ["1 500", 1500], ["１２", 12], ["None", null],
])("a cost of %s is %s", (typed, value) => expect(readLimit("max_cost_usd", typed)).toEqual({ value }));

test.each(["1,500", "1.500", "1 500", "1500"])("%s calls are 1500", (typed) =>
  expect(readLimit("max_model_calls", typed)).toEqual({ value: 1500 }),
);

test.each([
  ["max_cost_usd", "1.500", /1\.5 or 1500/],
  ["max_cost_usd", "€2", /Write a number/],
  ["max_cost_usd", "-1", /Write a number/],
  ["max_cost_usd", "1,2,3", /Write a number/],
  ["max_model_calls", "2,5", /whole number/],
  ["max_model_calls", "none", /whole number/],
])("%s of %s is refused", (limit, typed, problem) =>
  expect(readLimit(limit, typed).problem).toMatch(problem),
);

test.each([1.125, 12.345, 0.125, 1125, null])("a suggestion of %s reads back as itself", (value) =>
  expect(readLimit("max_cost_usd", writtenLimit(value))).toEqual({ value }),
);
