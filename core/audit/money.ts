// Each call's reservation covers its worst case, and its charge what it used.
import { byteLength } from "../base/text.ts";
import type { Manifest } from "../record/council.ts";
import { foundIf, type Finding } from "../record/findings.ts";
import { exceeds, worstCase } from "../record/models.ts";
import { callName, type History, type RecordedCall } from "./history.ts";

/** No request has more tokens than bytes, so that is what its reservation must cover. */
function isUnderReserved(
  { parts, settings, reserved, model }: RecordedCall,
  under: Manifest,
): boolean {
  const priced = under.models.pinned.find(({ name }) => name === model);
  const input = parts.reduce((sum, { text }) => sum + byteLength(text), 0);
  const least = priced && worstCase(priced, input, settings.output_cap);
  return (
    !!least &&
    (reserved.tokens < least.tokens || (reserved.cost_micros ?? 0) < (least.cost_micros ?? 0))
  );
}

function checkCharge(call: RecordedCall): Finding[] {
  const { usage, charged, reserved, overrun, outcome } = call;
  const understated =
    (usage && charged.tokens < usage.input + usage.output) ||
    (call.reply !== null &&
      (outcome === "unsent" || (!usage?.input && charged.tokens < reserved.tokens)));
  return [
    ...foundIf(!!understated, "spend_differs", `${callName(call)} is charged less than it used.`),
    ...foundIf(
      exceeds(charged, reserved) !== overrun,
      "over_budget",
      `${callName(call)} is not marked truly for whether it was billed past its reservation.`,
    ),
  ];
}

export const checkAmounts = ({ revisions, calls }: History): Finding[] =>
  calls.flatMap((call) => {
    const under = revisions[call.revision - 1];
    if (!under) return [];
    return [
      ...checkCharge(call),
      ...foundIf(
        isUnderReserved(call, under),
        "over_budget",
        `${callName(call)} reserved less than its worst case.`,
      ),
    ];
  });
