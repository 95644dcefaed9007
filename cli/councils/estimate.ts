import { similarInWords } from "../../client/shown/life.ts";
import {
  amountInWords,
  gapsInWords,
  money,
  readingInWords,
  shortId,
  wholeInWords,
} from "../../client/shown/words.ts";
import type { Estimate } from "../../client/types.ts";
import { clip, plural } from "../../core/base/text.ts";
import { REHEARSAL_NOTE } from "../../core/wording/phrases.ts";
import { rows } from "../record/print.ts";
import { limitFlags } from "./hints.ts";

export function estimateInWords(estimate: Estimate): string {
  const { protocol, calls, rounds, models, budget, whole, suggested_budget: suggested } = estimate;
  const raise = limitFlags(suggested);
  return rows({
    Protocol: `${protocol}: ${plural(calls, "call")} in ${plural(rounds, "round")}, barring retries`,
    Checks:
      estimate.check_calls > 0 &&
      `Up to ${plural(estimate.check_calls, "more call")}, if the budget has them to spare`,
    Effort: protocol === "evidence" && estimate.effort,
    Models: models.pinned.map(({ name }) => name).join(", "),
    Rehearsal: models.pinned.some(({ provider }) => provider === "rehearsal") && REHEARSAL_NOTE,
    Likely: amountInWords(estimate.likely),
    "At most": amountInWords(estimate.worst_case),
    Budget: raise
      ? `It may stop early. To be sure of finishing, use ${raise}`
      : `Enough${typeof budget.max_cost_usd === "number" ? `, at ${money(budget.max_cost_usd)}` : ""}`,
    Evidence: readingInWords(estimate) ?? false,
    "Read it all":
      !!whole &&
      `${wholeInWords(whole)}. Use ${`--reading whole ${limitFlags(whole.suggested_budget)}`.trim()}`,
    "Like it": estimate.similar.flatMap((one) => [
      `${shortId(one.council_id)} ${clip(one.question, 200)}`,
      `→ ${clip(similarInWords(one), 200)}`,
    ]),
    Gaps: gapsInWords(estimate),
    Notes: estimate.notices,
  }).join("\n");
}
