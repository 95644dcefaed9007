import { expect, test } from "vitest";
import { monthsOf } from "../../core/reports/spending.ts";

test("spend goes by who a person is, and not by their name", () => {
  const rows = ["Dana [idp u-1]", "Dana [idp u-2]", "Dana Lee [idp u-1]"].map((person) => ({
    month: "2027-01",
    model: "a",
    person,
    micros: 1e6,
    tokens: 1,
    calls: 1,
    unpriced: 0,
  }));
  expect(monthsOf(rows)[0].by_person).toMatchObject([
    { name: "Dana", cost_usd: 2 },
    { name: "Dana", cost_usd: 1 },
  ]);
});
