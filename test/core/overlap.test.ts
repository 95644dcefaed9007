import { expect, test } from "vitest";
import { mayContradict } from "../../core/claims/overlap.ts";

const PATCH = "With the patch, the queue held 1,900 jobs a second for an hour.";

test.each([
  [
    PATCH,
    "The new queue holds 1,900 jobs a second, which is more than the peak forecast of 1,600 jobs a second during the spring sale.",
    true,
  ],
  [
    "The entry plan has 71% of our customers.",
    "The entry plan is losing 71% of our customers.",
    true,
  ],
  [
    PATCH,
    "The new queue takes 1.9k jobs each second, which is far more than is forecast for the spring sale.",
    true,
  ],
  ["The board rejected the budget.", "The board approved the budget.", true],
  ["The service is not audited.", "The service is audited.", true],
  [PATCH, PATCH, false],
  [PATCH, "Customers were told of the outage.", false],
  [
    "The school opened in 2016.",
    "After a long campaign by the parents of the district, a second school was finally opened in 2016.",
    false,
  ],
])("%j may contradict %j: %s", (sentence, claim, may) =>
  expect(mayContradict(sentence, claim)).toBe(may),
);
