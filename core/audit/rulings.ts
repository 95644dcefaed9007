// Runs the protocol on the recorded submissions again. Rounds, proposals and the ruling must be what it gives.
import { isDeepStrictEqual } from "node:util";
import { headingOf, replay, type Progress, type Step } from "../engine/replay.ts";
import { judge } from "../engine/turn/judge.ts";
import { findProtocol } from "../engine/versions.ts";
import { seesPack, type Part, type RoundHeading } from "../record/call.ts";
import { currentRounds, isInterruption, type Manifest } from "../record/council.ts";
import { found, foundIf, type Finding } from "../record/findings.ts";
import { isCheck } from "../record/marks.ts";
import { TELLING_LENGTH } from "./blindness.ts";
import { checkCommentsShown } from "./comments.ts";
import { callName, packOf, type History, type RecordedCall } from "./history.ts";

const checkRounds = (revision: Manifest, opened: RoundHeading[]): Finding[] =>
  currentRounds(revision).flatMap(({ number, kind, counted, blind, attempt, seats, epoch }) => {
    const due = opened[number - 1];
    const name = `Round ${number} of epoch ${epoch}`;
    if (due?.blind && !blind) return [found("blindness_broken", `${name} should have been blind.`)];
    const same = isDeepStrictEqual(due, { number, kind, counted, blind, attempt, seats });
    return foundIf(
      !same,
      "panel_partial",
      `${name} is not the round, with the seats, that the protocol calls for.`,
    );
  });

/** By the reply's schema alone. The checks that need judgement may be tuned within a version. */
function checkReply(call: RecordedCall, step: Step | undefined): Finding[] {
  const { submission, reply, parts } = call;
  if (!submission || !reply || !step) return [];
  const comments = parts.filter(({ kind }) => kind === "comment").length;
  // The record does not say whether the turn was offered its extra work, which widens its schema.
  const same = [true, false].some((extra) => {
    const prompt = { ...step.turn.prompt({ digest: true, extra, comments }), check: undefined };
    const read = judge({ prompt, parts }, reply.text);
    return (
      read.outcome !== "invalid" &&
      isDeepStrictEqual([read.reply, read.derived], [submission.reply, submission.derived])
    );
  });
  return foundIf(
    !same,
    "submission_differs",
    `${callName(call)} has a submission that is not what its reply said.`,
  );
}

/** Other checks go by a call's role, so it must be the one that its turn has. */
function checkRole(call: RecordedCall, step: Step | undefined): Finding[] {
  return foundIf(
    step
      ? step.role !== call.role || step.kind !== call.kind
      : call.role === "checker" && !isCheck(call.turn),
    "panel_partial",
    `${callName(call)} does not have the role and the kind that the protocol gives its turn.`,
  );
}

/** A checker is shown its claims and their passages, and nothing of the question. A reader is shown its stretch and the brief. */
function checkSight(
  call: RecordedCall,
  step: Step | undefined,
  { brief }: Manifest,
  isHead: boolean,
): Finding[] {
  if (seesPack(call)) return [];
  const [what, shown] =
    call.role === "checker"
      ? ["check", "claims and their passages"]
      : ["reading", "stretch and the brief"];
  // The last revision of an earlier epoch may not have the turns that led to this one.
  if (!step)
    return foundIf(
      isHead,
      "panel_partial",
      `${callName(call)} is a ${what} that the protocol does not call for.`,
    );
  const material = (parts: Part[]): Part[] =>
    parts.filter(({ kind }) => kind !== "instruction" && kind !== "repair");
  const isTold = ({ kind, text }: Part): boolean =>
    kind === "instruction" &&
    brief.question.length >= TELLING_LENGTH &&
    text.includes(brief.question);
  const { own = [] } = step.turn.prompt({ digest: false, extra: false });
  return foundIf(
    !isDeepStrictEqual(material(call.parts), material(own)) || call.parts.some(isTold),
    "pack_differs",
    `${callName(call)} was not shown just its ${shown}.`,
  );
}

/** No round begins before the reading is done, and every turn from then on is shown the same picks. */
function checkPicks(call: RecordedCall, step: Step | undefined, { reading }: Progress): Finding[] {
  const picks = step?.picks ?? [];
  return foundIf(
    (call.round !== null && reading?.picks === null) ||
      !isDeepStrictEqual(call.shown.slice(0, picks.length), picks),
    "pack_differs",
    `${callName(call)} was not shown what the readers picked from the whole pack.`,
  );
}

function checkOutcome(revision: Manifest, progress: Progress): Finding[] {
  const pending = revision.approvals.find(({ status }) => status === "pending");
  if (pending) {
    const due = progress.on === "approval" && progress.approval === pending;
    return foundIf(
      !due,
      "approval_mismatch",
      `Approval ${pending.id} is not for what the submissions give.`,
    );
  }
  if (revision.status !== "complete") return [];
  switch (progress.on) {
    case "turns":
      return [
        found(
          "panel_partial",
          `The ruling came before ${progress.steps.map(({ key }) => key).join(", ")} was answered.`,
        ),
      ];
    case "answer":
      return [
        found(
          "ruling_differs",
          `The ruling came while the council was waiting on a person (${progress.blocker.kind}).`,
        ),
      ];
    case "comments":
      return [
        found(
          "comment_differs",
          "The ruling leaves a comment unanswered, and nobody let it stand so.",
        ),
      ];
    case "approval":
      return [
        found(
          "approval_mismatch",
          `The ${progress.asked.subject} that the submissions give was not approved.`,
        ),
      ];
    case "nothing": {
      const { ruling, dissent, panel } = revision;
      const same = isDeepStrictEqual(
        [progress.verdict, progress.panel],
        [{ ruling, dissent }, panel],
      );
      return foundIf(
        !same,
        "ruling_differs",
        "The ruling, its dissent or its panel is not what the submissions give.",
      );
    }
  }
}

/** Council's own code failed on the head, and in this release it still does. That is no fault of the record's. */
function stillFails(history: History): boolean {
  const head = history.revisions.at(-1);
  if (!head || !isInterruption(head.blocker)) return false;
  try {
    replay({ council: head, pack: packOf(history, head), calls: [] });
    return false;
  } catch {
    return true;
  }
}

/** Why the protocol's own rules could not be checked, if they could not. */
export function unaudited(history: History): string[] {
  const unknown = history.revisions.findLast((revision) => !findProtocol(revision))?.protocol;
  if (unknown) {
    return [
      `This release has no version ${unknown.version} of the ${unknown.name} protocol, so its own rules were not checked. Upgrade Council to check them.`,
    ];
  }
  return stillFails(history)
    ? [
        "This release's protocol fails on the stopped council, so its own rules were not checked at the last revision.",
      ]
    : [];
}

export async function checkRulings(history: History): Promise<Finding[]> {
  const { revisions } = history;
  const findings: Finding[][] = [];
  for (const [index, revision] of revisions.entries()) {
    const endsEpoch = revisions[index + 1]?.epoch !== revision.epoch;
    const proposes = revision.approvals.length > (revisions[index - 1]?.approvals.length ?? 0);
    if (!(endsEpoch || proposes || revision.ruling) || !findProtocol(revision)) continue;
    if (index === revisions.length - 1 && stillFails(history)) continue;
    const pack = packOf(history, revision);
    const progress = replay({ council: revision, pack, calls: [] });
    const opened = progress.opened.map((plan) => headingOf(plan, revision.brief, pack));
    const calls = endsEpoch ? history.calls.filter(({ epoch }) => epoch === revision.epoch) : [];
    const steps = new Map(progress.reached.toReversed().map((step) => [step.key, step]));
    findings.push(
      checkRounds(revision, await Promise.all(opened)),
      calls.flatMap((call) => {
        const step = steps.get(call.turn);
        return [
          ...checkRole(call, step),
          ...checkReply(call, step),
          ...checkPicks(call, step, progress),
          ...checkCommentsShown(call, step, history),
          ...checkSight(call, step, revision, index === revisions.length - 1),
        ];
      }),
      checkOutcome(revision, progress),
    );
  }
  return findings.flat();
}
