// What only an approver may do, and what a workspace's rules and a template let nobody do.
import { invalidFields, type FieldError } from "../base/refusal.ts";
import { findProtocol } from "../engine/versions.ts";
import type { Pack } from "../evidence/pack.ts";
import { ALL_METERS, DEFAULT_BUDGET, METERS, metersIn, type Meter } from "../record/budget.ts";
import type { Ceiling } from "../record/ceiling.ts";
import type { Council } from "../record/council.ts";
import { weakened } from "../record/locks.ts";
import { isPriced } from "../record/models.ts";
import { approvingActs } from "../record/people.ts";
import { brokenRules, type WorkspaceRules } from "../record/workspace.ts";

const raises = (before: Council, after: Council, meter: Meter): boolean =>
  (after.budget[meter] ?? Infinity) > (before.budget[meter] ?? Infinity);

function grantsAttempts(before: Council | null, after: Council): boolean {
  if (!findProtocol(after)?.attempts) return false;
  if (before && before.status !== "draft") return raises(before, after, "attempts");
  // A vote that follows a vote has the cap of that one, and cannot change it.
  const inherits = (draft: Council): boolean => draft.setup.earlier_attempts.length > 0;
  const granted =
    before && findProtocol(before)?.attempts && !inherits(before) ? before.budget.attempts : 0;
  return !inherits(after) && after.budget.attempts > Math.max(DEFAULT_BUDGET.attempts, granted);
}

/** What a change does that only an approver may, in words. It goes by the effect, whichever command had it. */
export function approversActs(before: Council | null, after: Council): string[] {
  const approved = ({ approvals }: Council): number => approvals.flatMap(approvingActs).length;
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

/** A council that began before the ceiling was lowered keeps its budget, and cannot raise it. */
function overCeiling(before: Council | null, after: Council, ceiling: Ceiling): FieldError[] {
  const starts = before?.status === "draft" && after.status !== "draft";
  return metersIn(after.budget).flatMap((meter) => {
    const most = ceiling[meter] ?? Infinity;
    const isNew = !before || starts || raises(before, after, meter);
    if (!isNew || (after.budget[meter] ?? Infinity) <= most) return [];
    const { limit, scale } = METERS[meter];
    const why =
      meter === "cost_micros" && !isPriced(after.models)
        ? ", so every model needs a known price"
        : "";
    return {
      pointer: `/budget/${limit}`,
      detail: `is over the operator's ceiling of ${most / scale}${why}`,
    };
  });
}

/** To be superseded cannot be undone, so a stand-in's ruling takes the place of no real one. */
const pretends = ({ setup: { followed }, models }: Council): FieldError[] =>
  followed?.is_superseded && !followed.rehearsal && models.pinned.some(({ rehearsal }) => rehearsal)
    ? [
        {
          pointer: "/supersedes",
          detail: "must be false for a rehearsal, which cannot take the place of a real decision",
        },
      ]
    : [];

/** Whether a council is to replace a decision without the locks or the approvals that it was made under. That is for an approver. */
export function loosens({ setup }: Council, earlier: Council | null): boolean {
  if (!earlier || !setup.followed?.is_superseded) return false;
  const { template, require_approval } = earlier.setup;
  const dropsLocks = template?.locked.length && template.name !== setup.template?.name;
  return !!dropsLocks || require_approval.some((gate) => !setup.require_approval.includes(gate));
}

export function requireWithinRules(
  before: Council | null,
  after: Council,
  pack: Pack,
  rules: WorkspaceRules,
): void {
  const errors = [
    ...weakened(after, pack),
    ...pretends(after),
    ...brokenRules(before, after, rules),
    ...overCeiling(before, after, rules.ceiling),
  ];
  if (errors.length > 0) throw invalidFields(errors);
}
