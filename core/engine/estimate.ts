import type { Meters } from "../record/budget.ts";
import type { State } from "../record/council.ts";
import { checkContext, forecast, likelyAmount, suggestBudget, type Forecast } from "./forecast.ts";
import type { Amount } from "../record/models.ts";
import { plural } from "../base/text.ts";
import { protocolOf } from "./versions.ts";

export interface Estimate extends Forecast {
  likely: Amount;
  suggested: Partial<Meters>;
  gaps: { pointer: string; detail: string }[];
}

/** What a council can run without, and would decide better with. */
function gapsIn({ council, pack: { items } }: State): Estimate["gaps"] {
  const { brief } = council;
  const unframed = brief.options.length === 0 && !protocolOf(council).outcomes;
  const some = (count: number, what: string): string | false =>
    count > 0 && `${plural(count, "item")} ${what}.`;
  const gaps: [string, string | false][] = [
    ["/options", unframed && "None are given, so the controller frames them."],
    ["/success_criteria", brief.success_criteria.length === 0 && "Not stated."],
    ["/constraints", brief.constraints.length === 0 && "Not stated."],
    ["/authority_boundary", brief.authority_boundary === null && "Not stated."],
    ["/required_output", brief.required_output === null && "Not stated."],
    ["/evidence", items.length === 0 && "There is none, so the seats can cite only the brief."],
    ["/evidence", some(items.filter((item) => item.label === null).length, "with no label")],
    ["/evidence", some(items.filter((item) => item.as_of === null).length, "with no date")],
    [
      "/evidence",
      some(items.filter((item) => item.label === "missing").length, "labelled missing"),
    ],
  ];
  return gaps.flatMap(([pointer, detail]) => (detail ? [{ pointer, detail }] : []));
}

export function estimate(draft: State, now: number): Estimate {
  checkContext(draft);
  return {
    ...forecast(draft),
    likely: likelyAmount(draft),
    suggested: suggestBudget(draft, now),
    gaps: gapsIn(draft),
  };
}
