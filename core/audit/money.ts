// Each call against the budget that was in force when it was reserved.
import { METERS, passed } from "../record/budget.ts";
import type { Manifest } from "../record/council.ts";
import { exceeds, worstCase } from "../record/models.ts";
import { byteLength } from "../base/text.ts";
import { found, foundIf, type Finding } from "../record/findings.ts";
import { committed } from "../record/spend.ts";
import { callName, type History, type RecordedCall } from "./history.ts";

/**
 * The other calls as they stood when this one was reserved: settled ones at their charge, and open ones at
 * their reservation. A call ends a moment before it is stored, so in doubt the lower figure counts.
 */
function journalAt(call: RecordedCall, calls: RecordedCall[]): RecordedCall[] {
  return calls.flatMap((other) => {
    if (other.linked_in <= call.revision) return [other];
    if (other.revision > call.revision || other.started_at > call.started_at) return [];
    const settled = other !== call && other.ended_at <= call.started_at && !other.overrun;
    return [settled ? other : { ...other, charged: other.reserved }];
  });
}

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

export function checkBudgets({ revisions, calls }: History): Finding[] {
  return calls.flatMap((call) => {
    const under = revisions[call.revision - 1];
    if (!under) return [];
    const used = committed(under, journalAt(call, calls), 0);
    // Time is by the service's own clock, and a call may rightly run into that limit.
    const over = passed(under.budget, used).filter(
      (meter) => meter !== "elapsed_ms" && call.outcome !== "unsent",
    );
    return [
      ...checkCharge(call),
      ...foundIf(
        isUnderReserved(call, under),
        "over_budget",
        `${callName(call)} reserved less than its worst case.`,
      ),
      ...over.map((meter) =>
        found("over_budget", `${callName(call)} did not fit ${METERS[meter].limit}.`),
      ),
    ];
  });
}
