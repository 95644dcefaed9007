// Pausing, archiving, and deciding an approval.
import { Refusal } from "../base/refusal.ts";
import type { DecisionRequest } from "../contract/requests.ts";
import { approvalBlocker } from "../engine/advance.ts";
import { lateComments } from "../record/comments.ts";
import { statusFields, type Act, type Approval, type Council } from "../record/council.ts";
import { approversNeeded, personOf } from "../record/people.ts";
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
  const [{ endorsed = [] }, needed] = [asked, approversNeeded(council)];
  const approves = decision === "approve";
  if (approves && endorsed.some((one) => personOf(one) === personOf(act)))
    throw new Refusal(
      "not_allowed",
      `You have approved ${id} already. It takes ${needed} different people.`,
    );
  const decided: Approval =
    approves && endorsed.length + 1 < needed
      ? { ...asked, endorsed: [...endorsed, act] }
      : { ...asked, status: approves ? "approved" : "denied", decided: act };
  const isApproved = decided.status === "approved";
  return {
    ...(isApproved && lateComments(council).length > 0 ? letStand(council, act) : council),
    ...(isApproved
      ? statusFields.inProgress
      : statusFields.blocked(approvalBlocker(decided, needed))),
    approvals: council.approvals.map((approval) => (approval === asked ? decided : approval)),
  };
}
