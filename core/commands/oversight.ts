// Pausing, archiving, and deciding an approval.
import { Refusal } from "../base/refusal.ts";
import type { DecisionRequest } from "../contract/requests.ts";
import { approvalBlocker } from "../engine/advance.ts";
import { lateComments } from "../record/comments.ts";
import { statusFields, type Act, type Approval, type Council } from "../record/council.ts";
import { requireAllowed } from "./allowed.ts";
import { letStand } from "./comments.ts";

export function pause(council: Council): Council {
  requireAllowed(council, "pause");
  const message = "A person paused the council. Replies that were in flight are kept.";
  return { ...council, ...statusFields.blocked({ kind: "paused", message }) };
}

export function archive(council: Council): Council {
  requireAllowed(council, "archive");
  return { ...council, archived: true };
}

export function decide(
  council: Council,
  id: string,
  decision: DecisionRequest["decision"],
  act: Act,
): Council {
  const asked = council.approvals.find((approval) => approval.id === id);
  if (!asked) throw new Refusal("not_found", "The council has no approval with that id.");
  if (asked.status !== "pending") {
    const why =
      asked.status === "void"
        ? "is void, because the evidence or the question changed after it was proposed, or it was ruled on again"
        : `was already ${asked.status} by ${asked.decided?.actor}`;
    throw new Refusal("not_allowed", `Approval ${id} ${why}.`);
  }
  requireAllowed(council, "decide");
  const approved = decision === "approve";
  const decided: Approval = { ...asked, status: approved ? "approved" : "denied", decided: act };
  return {
    ...(approved && lateComments(council).length > 0 ? letStand(council, act) : council),
    ...(approved ? statusFields.inProgress : statusFields.blocked(approvalBlocker(decided))),
    approvals: council.approvals.map((approval) => (approval === asked ? decided : approval)),
  };
}
