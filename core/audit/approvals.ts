// An approval is for the proposal that was shown, by the person whom its revision names.
import { isDeepStrictEqual } from "node:util";
import { SERVICE, type Act, type Approval, type Cause, type Manifest } from "../record/council.ts";
import { foundIf, type Finding } from "../record/findings.ts";
import { approversNeeded, approvingActs, personOf } from "../record/people.ts";
import type { History } from "./history.ts";

const isCausedBy = (act: Act | null | undefined, { actor, identity }: Cause): boolean =>
  actor !== SERVICE && act?.actor === actor && isDeepStrictEqual(act.identity, identity);

function problemOf(
  before: Approval | undefined,
  now: Approval | undefined,
  revision: Manifest,
): string | null {
  if (!now) return "is gone";
  const { status, decided, endorsed = [], ...proposed } = now;
  if (!before)
    return status === "pending" && !decided && !now.endorsed ? null : "was never pending";
  const { status: was, decided: wasDecided, endorsed: earlier = [], ...shown } = before;
  if (!isDeepStrictEqual(proposed, shown)) return "is no longer for what was proposed";
  const people = new Set(approvingActs(now).map(personOf));
  if (status === "approved" && people.size < approversNeeded(revision))
    return "has too few approvers";

  const { cause } = revision;
  const [isSameDecision, isSameEndorsed] = [
    isDeepStrictEqual(wasDecided, decided),
    isDeepStrictEqual(earlier, endorsed),
  ];
  const isUntouched = isSameDecision && isSameEndorsed && (status === was || status === "void");
  const isDecided = isSameEndorsed && status === cause.type && isCausedBy(decided, cause);
  const isEndorsed =
    isSameDecision &&
    status === was &&
    cause.type === "approved" &&
    isDeepStrictEqual(endorsed.slice(0, -1), earlier) &&
    isCausedBy(endorsed.at(-1), cause);
  return isUntouched || (was === "pending" && (isDecided || isEndorsed))
    ? null
    : "changes without a person's decision";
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
    const resumed = cause.type === "resumed" && (status === "blocked" || status === "exhausted");
    const genuine =
      isDeepStrictEqual(answers.slice(0, earlier.length), earlier) &&
      answers.slice(earlier.length).every((answer) => resumed && isCausedBy(answer, cause));
    return foundIf(
      !genuine,
      "approval_mismatch",
      `At revision ${revision}, an answer or an accepted risk is not that of a person who resumed.`,
    );
  });
