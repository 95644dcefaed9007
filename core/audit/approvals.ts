// An approval is for the proposal that was shown, by the person whom its revision names.
import { isDeepStrictEqual } from "node:util";
import { SERVICE, type Approval, type Manifest } from "../record/council.ts";
import { foundIf, type Finding } from "../record/findings.ts";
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
  const byItsActor =
    now.status === cause.type && now.decided?.actor === cause.actor && cause.actor !== SERVICE;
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

/** What people said to let a council go on: each was said on resuming a stop, and stays as it was said. */
export const checkAnswers = ({ revisions }: History): Finding[] =>
  revisions.flatMap(({ answers, cause, revision }, index) => {
    const { answers: earlier = [], status } = revisions[index - 1] ?? {};
    const resumed =
      cause.type === "resumed" &&
      cause.actor !== SERVICE &&
      (status === "blocked" || status === "exhausted");
    const genuine =
      isDeepStrictEqual(answers.slice(0, earlier.length), earlier) &&
      answers.slice(earlier.length).every(({ actor }) => resumed && actor === cause.actor);
    return foundIf(
      !genuine,
      "approval_mismatch",
      `At revision ${revision}, an answer or an accepted risk is not that of a person who resumed.`,
    );
  });
