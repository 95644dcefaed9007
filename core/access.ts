// Who may do what.
import { z } from "zod";
import { ALL_METERS, DEFAULT_BUDGET, type Meter } from "./budget.ts";
import { SERVICE, type Council } from "./council.ts";
import { protocolOf } from "./protocols/index.ts";

/** `run` and `approve` each include `read`, and neither includes the other. */
export const roleSchema = z.enum(["read", "run", "approve"]);
export type Role = z.infer<typeof roleSchema>;

export const ANONYMOUS = "anonymous";

/** It has no colon, so it cannot pass for an unverified name, nor one of those for it. */
export const keyNameSchema = z
  .string()
  .regex(/^[A-Za-z\d][\w.@-]{0,63}$/, "must be up to 64 letters, digits and . _ @ -")
  .refine(
    (name) => ![SERVICE, ANONYMOUS].includes(name.toLowerCase()),
    "is a name that the record uses itself",
  );

export interface KeyHolder {
  name: string;
  roles: Role[];
}

export const raises = (before: Council, after: Council, meter: Meter): boolean =>
  (after.budget[meter] ?? Infinity) > (before.budget[meter] ?? Infinity);

function grantsAttempts(before: Council | null, after: Council): boolean {
  if (!protocolOf(after).attempts) return false;
  if (before && before.status !== "draft") return raises(before, after, "attempts");
  // A vote that follows a vote has the cap of that one, and cannot change it.
  const inherits = (draft: Council): boolean => draft.setup.earlier_attempts.length > 0;
  const granted =
    before && protocolOf(before).attempts && !inherits(before) ? before.budget.attempts : 0;
  return !inherits(after) && after.budget.attempts > Math.max(DEFAULT_BUDGET.attempts, granted);
}

/** What a change does that only an approver may, in words. It goes by the effect, whichever command had it. */
export function approversActs(before: Council | null, after: Council): string[] {
  const approved = ({ approvals }: Council): number =>
    approvals.filter(({ status }) => status === "approved").length;
  const gates = before?.setup.require_approval ?? [];
  const acts = {
    "approve a proposal": before && approved(after) > approved(before),
    "accept a risk": after.answers
      .slice(before?.answers.length)
      .some((answer) => answer.accept_risk),
    "grant an extra attempt": grantsAttempts(before, after),
    "raise this council's budget":
      before &&
      gates.includes("budget") &&
      ALL_METERS.some((meter) => raises(before, after, meter)),
    "drop a required approval": gates.some((gate) => !after.setup.require_approval.includes(gate)),
  };
  return Object.entries(acts).flatMap(([act, isDone]) => (isDone ? act : []));
}
