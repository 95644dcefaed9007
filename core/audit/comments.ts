// Each comment is its author's, stays as it was made, and reaches the turns that follow it and no blind one.
import { isDeepStrictEqual } from "node:util";
import type { Step } from "../engine/replay.ts";
import { commentPart } from "../protocols/shared/comments.ts";
import { commentsIn } from "../record/comments.ts";
import { SERVICE, type Cause, type PersonsAct } from "../record/council.ts";
import { foundIf, type Finding } from "../record/findings.ts";
import { callName, type History, type RecordedCall } from "./history.ts";

const CAUSES: Record<PersonsAct["kind"], Cause["type"][]> = {
  comment: ["commented"],
  rule_again: ["resumed"],
  let_stand: ["resumed", "approved"],
};

export const checkActs = ({ revisions }: History): Finding[] =>
  revisions.flatMap(({ acts, cause, revision }, index) => {
    const earlier = revisions[index - 1]?.acts ?? [];
    const isOwn = ({ kind, actor }: PersonsAct): boolean =>
      CAUSES[kind].includes(cause.type) && actor === cause.actor && actor !== SERVICE;
    const genuine =
      isDeepStrictEqual(acts.slice(0, earlier.length), earlier) &&
      acts.slice(earlier.length).every(isOwn) &&
      commentsIn(acts).every(({ id }, at) => id === `C${at + 1}`);
    return foundIf(
      !genuine,
      "comment_differs",
      `At revision ${revision}, a comment or a decision on one is changed, gone, or not that of the revision's actor.`,
    );
  });

export function checkCommentsShown(
  call: RecordedCall,
  step: Step | undefined,
  { revisions }: History,
): Finding[] {
  const shown = call.parts.filter(({ kind }) => kind === "comment");
  if (call.round?.blind)
    return foundIf(
      shown.length > 0,
      "blindness_broken",
      `${callName(call)} is of a blind round, and was shown a comment.`,
    );
  const due = step?.hearsComments ? commentsIn(revisions[call.revision - 1]?.acts ?? []) : [];
  return foundIf(
    step !== undefined && !isDeepStrictEqual(shown, due.map(commentPart)),
    "comment_differs",
    `${callName(call)} was not shown just the comments that had been made for it.`,
  );
}
