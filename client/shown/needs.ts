// What a council at rest is waiting for. The terminal, the browser and agents each put it their own way.
import type { Approval, Budget, Listed } from "../types.ts";

export type Need =
  | { kind: "start" | "paused" | "fault" | "spending_limit" }
  /** `isLate` says that a comment came after the ruling that is proposed. */
  | { kind: "approval"; approval: Approval; isLate: boolean }
  /** A question from the council, or what to do after a denial. */
  | { kind: "answer"; denied: Approval | null }
  | { kind: "evidence" | "model" | "deadlock" | "unanswered" }
  /** `budget` is enough to finish, and `withChecks` to have its claims checked too. */
  | { kind: "budget"; budget: Budget; withChecks: Budget | null }
  /** A vote has used its attempts, and the last may have ended in a deadlock. */
  | { kind: "attempts"; budget: Budget; deadlocked: boolean };

export function needOf({
  status,
  archived,
  blocker,
  exhaustion,
  approvals,
  next,
}: Listed): Need | null {
  if (archived) return null;
  if (status === "draft") return { kind: "start" };
  if (status === "exhausted") {
    // Not `suggested_budget`, which may be past the operator's ceiling.
    const budget = (next.find(({ body }) => body?.budget)?.body?.budget ?? {}) as Budget;
    const withChecks = (exhaustion?.budget_with_checks ?? null) as Budget | null;
    if (budget.max_attempts === undefined) return { kind: "budget", budget, withChecks };
    return { kind: "attempts", budget, deadlocked: next.some(({ body }) => body?.accept_risk) };
  }
  if (!blocker) return null;
  const approval = approvals.find((one) => one.status === "pending");
  if (approval)
    return { kind: "approval", approval, isLate: next.some(({ body }) => body?.rule_again) };
  switch (blocker.kind) {
    case "approval":
      return {
        kind: "answer",
        denied: approvals.findLast((one) => one.status === "denied") ?? null,
      };
    case "clarification":
      return { kind: "answer", denied: null };
    case "missing_evidence":
      return { kind: "evidence" };
    case "provider":
    case "invalid_reply":
      return { kind: "model" };
    case "deadlock":
    case "unanswered":
    case "paused":
    case "fault":
    case "spending_limit":
      return { kind: blocker.kind };
  }
}

const NEEDS: Record<Need["kind"], string> = {
  start: "Draft",
  paused: "Paused",
  fault: "Service failed",
  approval: "Needs approval",
  answer: "Needs an answer",
  evidence: "Needs evidence",
  model: "Model failed",
  deadlock: "Deadlocked",
  unanswered: "Comment unanswered",
  spending_limit: "At the monthly limit",
  budget: "Needs budget",
  attempts: "Out of attempts",
};

/** Its provider has put it off. A place in a queue is part of ordinary progress. */
export const isHeld = ({ waiting }: Listed): boolean =>
  waiting?.reason === "rate_limit" || waiting?.reason === "retry";

export function stateInWords(council: Listed): string {
  const need = needOf(council);
  if (need) return NEEDS[need.kind];
  if (council.archived) return "Archived";
  if (council.standing?.superseded_by) return "Superseded";
  if (council.standing?.due) return "Review due";
  if (council.stall) return "Stalled";
  if (isHeld(council)) return "Waiting";
  return council.status === "complete" ? "Complete" : "In progress";
}

export const stopMessage = ({ blocker, exhaustion }: Listed): string | null =>
  blocker?.message ?? exhaustion?.message ?? null;
