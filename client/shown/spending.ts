// A workspace's spend, as people read it.
import type { Spending } from "../types.ts";
import { count, money } from "./words.ts";

type Month = Spending["months"][number];

export const SPEND_COLUMNS = ["Cost", "Calls", "Tokens"];

const cellsOf = ({
  cost_usd,
  model_calls,
  unpriced_calls,
  tokens,
}: Omit<Month["by_model"][number], "name">): string[] => [
  money(cost_usd),
  count(model_calls) + (unpriced_calls > 0 ? ` (${count(unpriced_calls)} with no price)` : ""),
  count(tokens),
];

/** Each row has what it is of, and then the columns. */
export const spendRows = (month: Month): string[][] => [
  ["In all", ...cellsOf(month)],
  ...month.by_model.map((one) => [`Model: ${one.name}`, ...cellsOf(one)]),
  ...month.by_person.map((one) => [`Started by: ${one.name || "unknown"}`, ...cellsOf(one)]),
];

export const limitInWords = ({ workspace, monthly_limit_usd: limit }: Spending): string =>
  `The workspace ${workspace} has ${limit === null ? "no monthly limit" : `a limit of ${money(limit)} a month`}. Months are in UTC.`;
