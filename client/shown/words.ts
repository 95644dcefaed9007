// Figures and names as people read them.
import { capitalised, oneLine, plural } from "../../core/base/text.ts";
import type { Budget, Estimate, Item, Listed, Spend } from "../types.ts";

export const shortId = (id: string): string => id.slice(0, 8);

export const count = (value: number): string => value.toLocaleString("en-US");

export function money(usd: number): string {
  const digits = usd > 0 && usd < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return usd.toLocaleString("en-US", { style: "currency", currency: "USD", ...digits });
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 120) return `${whole} s`;
  return whole < 7200 ? `${Math.round(whole / 60)} min` : `${Number((whole / 3600).toFixed(1))} h`;
}

const compact = (value: number): string =>
  value.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

export function fileSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export type Limit = keyof Budget;

export const LIMITS: Record<
  Limit,
  { name: string; unit?: string; spend: keyof Spend; shown: (value: number) => string }
> = {
  max_cost_usd: { name: "Cost", unit: "USD", spend: "cost_usd", shown: money },
  max_model_calls: { name: "Calls", spend: "model_calls", shown: count },
  max_tokens: { name: "Tokens", spend: "tokens", shown: compact },
  max_seconds: { name: "Time", unit: "seconds", spend: "elapsed_seconds", shown: duration },
  max_rounds: { name: "Rounds", spend: "rounds", shown: count },
  max_tool_calls: { name: "Look-ups", spend: "tool_calls", shown: count },
  max_attempts: { name: "Attempts", spend: "attempts", shown: count },
};

export const limitLabel = (limit: Limit): string =>
  [LIMITS[limit].name, LIMITS[limit].unit].filter(Boolean).join(" in ");

export const limitValue = (limit: Limit, value: number | null): string =>
  value === null ? "no limit" : LIMITS[limit].shown(value);

export const limitsOf = (budget: Budget): [Limit, number | null][] =>
  (Object.keys(LIMITS) as Limit[]).flatMap((limit): [Limit, number | null][] =>
    budget[limit] === undefined ? [] : [[limit, budget[limit]]],
  );

/** Such as "12 calls and $0.50". */
export const budgetInWords = (budget: Budget): string =>
  limitsOf(budget)
    .map(([limit, value]) => {
      const { name, unit, shown } = LIMITS[limit];
      if (value === null) return `no limit on ${name.toLowerCase()}`;
      return unit ? shown(value) : `${count(value)} ${name.toLowerCase()}`;
    })
    .join(" and ");

export const amountInWords = ({ tokens, cost_usd }: Estimate["likely"]): string =>
  `${cost_usd === null ? "Price unknown" : money(cost_usd)}, ${compact(tokens)} tokens`;

/** Gaps of one kind share a line. */
export function gapsInWords({ gaps }: Estimate): string[] {
  const unstated = gaps.filter((gap) => gap.unstated);
  const names = unstated.map(({ pointer }) => inWords(pointer.slice(1)).toLowerCase());
  return [
    ...gaps
      .filter((gap) => !unstated.includes(gap))
      .map(
        ({ pointer, detail }) =>
          `${inWords(pointer.slice(1))}: ${detail.replace(/^\w/, (first) => first.toLowerCase())}`,
      ),
    ...(names.length > 0 ? [`Not stated: ${names.join(", ")}.`] : []),
  ];
}

export interface Meter {
  limit: Limit;
  name: string;
  /** Such as "4 of 12". */
  text: string;
  /** Null with no limit, or no known price. */
  share: number | null;
}

/** Look-ups and attempts are left out where a council can have none. */
export function metersOf({ budget, index, attempt }: Listed, spend: Spend): Meter[] {
  const applies: Partial<Record<Limit, boolean>> = {
    max_tool_calls: index !== null,
    max_attempts: attempt !== null,
  };
  return limitsOf(budget as Budget)
    .filter(([limit]) => applies[limit] ?? true)
    .map(([limit, most]) => {
      const { name, shown } = LIMITS[limit];
      const used = spend[LIMITS[limit].spend] ?? null;
      if (used === null) return { limit, name, text: "unknown", share: null };
      if (most === null) return { limit, name, text: shown(used), share: null };
      const share = most > 0 ? Math.min(1, used / most) : 1;
      return { limit, name, text: `${shown(used)} of ${shown(most)}`, share };
    });
}

export const inWords = (name: string): string => capitalised(name.replaceAll("_", " "));

const ROUNDS: Record<string, string> = {
  cross_exam: "Cross-examination",
  final: "Final position",
  fact: "Fact-finding",
  played: "Played by one call",
};

export const roundName = (kind: string): string => ROUNDS[kind] ?? inWords(kind);

export function rulingTitle({ option, consensus }: NonNullable<Listed["ruling"]>): string {
  if (option !== null) return capitalised(option);
  return consensus === "no_consensus" ? "No consensus" : "No listed option";
}

const AGES: [Intl.RelativeTimeFormatUnit, number][] = [
  ["year", 31_557_600],
  ["month", 2_629_800],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

export function ago(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const [unit, size] = AGES.find(([, least]) => seconds >= least) ?? [];
  if (!unit || !size) return "just now";
  return new Intl.RelativeTimeFormat("en").format(-Math.floor(seconds / size), unit);
}

export const originOf = ({ source, file }: Item): string | null =>
  [...new Set([source, file].filter(Boolean))].join(", ") || null;

export const isSame = (option: string, expected: string): boolean =>
  oneLine(option).toLowerCase() === oneLine(expected).toLowerCase();

/** What a pack that does not fit means for the council. Null if it fits. */
export function readingInWords({ indexed, reading, reading_calls }: Estimate): string | null {
  if (!indexed) return null;
  return reading === "whole"
    ? `Too large to show whole, so up to ${plural(reading_calls, "call")} read every passage and pick for the seats`
    : "Too large to show whole, so the seats see a part and look passages up";
}

export const wholeInWords = ({
  calls,
  likely,
  worst_case,
}: NonNullable<Estimate["whole"]>): string =>
  `Up to ${plural(calls, "call")} in all: likely ${amountInWords(likely)}, and at most ${amountInWords(worst_case)}`;
