import { expect, test } from "vitest";
import { readDate } from "../../core/evidence/dates.ts";

test.each([
  "2026-03-24",
  " 2026/3/24 ",
  "2026.03.24",
  "20260324",
  "2026-03-24T23:30:00.000-05:00",
  "2026-03-24 09:15",
  "24 March 2026",
  "24-MAR-2026",
  "24th of march, 2026",
  "Mar. 24, 2026 at 4:05 PM",
  "Tue, 24 Mar 2026 10:00:00 GMT",
  "Tue Mar 24 10:00:00 UTC 2026",
  "2026-03-24 14:30 CET",
  "24/03/2026",
  "3/24/2026",
  "24.03.2026",
  "2026年3月24日",
])("%s is the 24th of March", (written) => {
  expect(readDate(written)).toEqual({ date: "2026-03-24" });
});

test("a date is kept as exact as it was given", () => {
  const dates = ["Sept 2026", "2026-09", "9/2026", "2026", "04/04/2026"].map(
    (one) => readDate(one).date,
  );
  expect(dates).toEqual(["2026-09", "2026-09", "2026-09", "2026", "2026-04-04"]);
});

test("a date that could be two days names both", () => {
  expect(readDate("03/04/2026").problem).toBe(
    "03/04/2026 is ambiguous: day first it is 2026-04-03, and month first 2026-03-04. Write one of those",
  );
});

test.each([
  "2026-02-30",
  "2026-24-03",
  "3/4/26",
  "yesterday",
  "Smarch 2026",
  "Q1 2026",
  "1 2 3 2026",
  "0001-01-01",
])("%s is refused", (written) => expect(readDate(written).problem).toMatch(/must be a real date/));
