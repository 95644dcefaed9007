// An approval is for the proposal that was shown, by the person whom its revision names.
import { isDeepStrictEqual } from "node:util";
import type { Approval, Manifest } from "../council.ts";
import { foundIf, type Finding } from "./findings.ts";
import type { History } from "./history.ts";

function problemOf(
  before: Approval | undefined,
  now: Approval | undefined,
  { cause }: Manifest,
): string | null {
  if (!now) return "is gone";
  if (!before) return now.status === "pending" && now.decided === null ? null : "was never pending";
  if (!isDeepStrictEqual({ ...now, status: before.status, decided: before.decided }, before)) {
    return "is no longer for what was proposed";
  }
  const sameDecision = isDeepStrictEqual(before.decided, now.decided);
  if (sameDecision && (now.status === before.status || now.status === "void")) return null;
  const byItsActor = now.status === cause.type && now.decided?.actor === cause.actor;
  return before.status === "pending" && byItsActor ? null : "changes without a person's decision";
}

export const checkApprovals = ({ revisions }: History): Finding[] =>
  revisions.flatMap((revision, index) => {
    const earlier = revisions[index - 1]?.approvals ?? [];
    const longer = earlier.length > revision.approvals.length ? earlier : revision.approvals;
    return longer.flatMap(({ id }, at) => {
      const problem = problemOf(earlier[at], revision.approvals[at], revision);
      return foundIf(
        problem !== null,
        "approval_mismatch",
        `At revision ${revision.revision}, approval ${id} ${problem}.`,
      );
    });
  });
