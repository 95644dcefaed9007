import { plural } from "../base/text.ts";
import type { Meters } from "../record/budget.ts";
import type { State } from "../record/council.ts";
import { total, type Amount } from "../record/models.ts";
import { likelyAmount } from "./cache/likely.ts";
import { checksOf } from "./check-costs.ts";
import { checkContext, forecast, suggestBudget, type Forecast } from "./forecast.ts";
import { protocolOf } from "./versions.ts";

export interface Estimate extends Forecast {
  check_calls: number;
  likely: Amount;
  suggested: Partial<Meters>;
  gaps: { pointer: string; detail: string; unstated?: true }[];
}

/** What a council can run without, and would decide better with. */
function gapsIn({ council, pack: { items } }: State): Estimate["gaps"] {
  const { brief } = council;
  const unframed = brief.options.length === 0 && !protocolOf(council).outcomes;
  const some = (count: number, what: string): string | false =>
    count > 0 && `${plural(count, "item")} ${what}.`;
  const gap = (pointer: string, detail: string | false) => (detail ? [{ pointer, detail }] : []);
  const unstated = (
    ["success_criteria", "constraints", "authority_boundary", "required_output"] as const
  )
    .filter((field) => !brief[field]?.length)
    .map((field) => ({ pointer: `/${field}`, detail: "Not stated.", unstated: true as const }));
  const inEvidence = [
    items.length === 0 && "There is none, so the seats can cite only the brief.",
    some(items.filter((item) => item.label === null).length, "with no label"),
    some(items.filter((item) => item.as_of === null).length, "with no date"),
    some(items.filter((item) => item.label === "missing").length, "labelled missing"),
  ];
  return [
    ...gap("/options", unframed && "None are given, so the controller frames them."),
    ...unstated,
    ...inEvidence.flatMap((detail) => gap("/evidence", detail)),
  ];
}

export function estimate(draft: State, now: number): Estimate {
  checkContext(draft);
  const ahead = forecast(draft);
  const checks = checksOf(draft.council, ahead.claims);
  return {
    ...ahead,
    check_calls: checks.calls,
    worst: total([ahead.worst, checks.worst]),
    likely: total([likelyAmount(draft), checks.likely]),
    suggested: suggestBudget(draft, now),
    gaps: gapsIn(draft),
  };
}
