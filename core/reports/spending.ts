// A workspace's spend by month, model and person.
import type { Spending } from "../contract/workspaces.ts";
import { personOf, withoutIdentity } from "../record/people.ts";

export interface Spent {
  month: string;
  model: string;
  person: string;
  micros: number;
  tokens: number;
  calls: number;
  unpriced: number;
}

type Month = Spending["months"][number];

function amountsOf(rows: Spent[]): Omit<Month["by_model"][number], "name"> {
  const sum = (field: "micros" | "tokens" | "calls" | "unpriced"): number =>
    rows.reduce((all, row) => all + row[field], 0);
  return {
    cost_usd: sum("micros") / 1e6,
    tokens: sum("tokens"),
    model_calls: sum("calls"),
    unpriced_calls: sum("unpriced"),
  };
}

function groupedBy(rows: Spent[], field: "month" | "model" | "person"): [string, Spent[]][] {
  const keyOf = (row: Spent): string =>
    field === "person" ? personOf({ actor: row.person }) : row[field];
  const groups = new Map<string, Spent[]>(rows.map((row) => [keyOf(row), []]));
  for (const row of rows) groups.get(keyOf(row))?.push(row);
  return [...groups];
}

const sharesBy = (rows: Spent[], field: "model" | "person"): Month["by_model"] =>
  groupedBy(rows, field)
    .map(([key, own]) => ({ name: withoutIdentity(own[0]?.[field] ?? key), ...amountsOf(own) }))
    .toSorted((a, b) => b.cost_usd - a.cost_usd || a.name.localeCompare(b.name));

export const monthsOf = (rows: Spent[]): Month[] =>
  groupedBy(
    rows.filter(({ calls }) => calls > 0),
    "month",
  )
    .map(([month, own]) => ({
      month,
      ...amountsOf(own),
      by_model: sharesBy(own, "model"),
      by_person: sharesBy(own, "person"),
    }))
    .toSorted((a, b) => b.month.localeCompare(a.month));
