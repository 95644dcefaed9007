// From the seats' last word to a ruling that stands: its checks, one second chance, and a person's approval.
import { clip, oneLine } from "../../base/text.ts";
import { unsupportedIn, type Marker } from "../../claims/marks.ts";
import type { Part, Submission } from "../../record/call.ts";
import type { Verdict } from "../../record/council.ts";
import { fence, labelled } from "../../record/fences.ts";
import { withChecks } from "../checks/ruling.ts";
import {
  approval,
  ifSpare,
  isSetAside,
  marks,
  stand,
  type Denial,
  type Inputs,
  type Script,
} from "../protocol.ts";
import { withCommentAnswers } from "./comments.ts";
import { ASKED } from "./convening.ts";
import { instruction, submissionPart } from "./parts.ts";

/** A verdict, and the turn in which it was written. */
export interface Drafted {
  verdict: Verdict;
  source: Pick<Submission<unknown>, "id" | "reply">;
}

/** What has been said of the earlier drafts. */
export interface Review {
  denials: (Denial & Drafted)[];
  /** The last one, if some of its claims failed their check. The writer must then rule, and may not stop the council. */
  failed?: Drafted;
  /** The last was set aside for a comment. Here too the writer must rule. */
  again?: boolean;
}

/** Waits for the checks so far, and gives what puts their marks on the seats' claims. */
export function* seatMarks(): Script<Marker> {
  return (yield* marks())?.marked ?? ((value) => value);
}

/** Has each of the controller's turns in a script answer the comments. */
function* answeringComments(script: Script<Drafted>): Script<Drafted> {
  for (let next = script.next(); ;) {
    if (next.done) return next.value;
    const move = next.value;
    next = script.next(
      yield move.type === "ask" ? { ...move, turn: { ...move.turn, rules: true } } : move,
    );
  }
}

function* checked(drafting: Script<Drafted>, first?: Drafted): Script<Drafted> {
  const { source, ...drafted } = yield* answeringComments(drafting);
  const verdict = withCommentAnswers(drafted.verdict, source.reply);
  const checks = yield* marks({ id: source.id, reply: verdict.ruling });
  return { verdict: checks ? withChecks(verdict, checks, first?.verdict.ruling) : verdict, source };
}

function approvalReason({ setup }: Inputs, { ruling }: Verdict, denied: boolean): string | null {
  if (ruling.exceeds_authority) return "It goes past the authority boundary.";
  if (setup.require_approval.includes("unsupported") && unsupportedIn(ruling).length > 0)
    return "It rests on a claim that its passage does not bear out.";
  // Else a controller could get past a denial by calling the same decision within its authority.
  if (denied) return "It follows a ruling that was denied.";
  return setup.require_approval.includes("ruling") ? ASKED : null;
}

/** Has `write` draft a verdict until one needs no approval, or gets it. */
export function* rule(inputs: Inputs, write: (review: Review) => Script<Drafted>): Script<Verdict> {
  let review: Review = { denials: [] };
  // Else a comment could get a ruling past its approver.
  let owed: string | null = null;
  for (;;) {
    const { denials } = review;
    const first = yield* checked(write(review));
    const hasFailed = unsupportedIn(first.verdict.ruling).length > 0;
    const second = hasFailed
      ? yield* ifSpare(checked(write({ denials, failed: first }), first))
      : null;
    const drafted = second ?? first;
    const proposal = drafted.verdict;
    const reason: string | null = approvalReason(inputs, proposal, denials.length > 0) ?? owed;
    if (yield* isSetAside(drafted.source.id)) {
      [review, owed] = [
        { denials, again: true },
        reason && "It follows a ruling that needed approval.",
      ];
      continue;
    }
    const denial = reason && (yield* approval({ subject: "ruling", proposal, reason }));
    if (!denial) {
      yield* stand(proposal.ruling);
      return proposal;
    }
    review = { denials: [...denials, { ...denial, ...drafted }] };
  }
}

const RULE_AGAIN = `Those claims of your ruling failed a check against the passages that they cite. Rule again without them,
and without any figure that comes from them. If your choice rested on them, it may have to change.
A condition that failed is still a condition, and now has no citation.`;

function failedParts({ verdict: { ruling }, source }: Drafted): Part[] {
  const failed = unsupportedIn(ruling).map(({ claim, support_note }) =>
    clip(oneLine(`${claim} Why not: ${support_note}.`), 700),
  );
  return [
    submissionPart("Claims that failed", source, { Claims: failed }, false),
    instruction(RULE_AGAIN),
  ];
}

export const reviewParts = ({ denials, failed }: Review, digest: boolean): Part[] => [
  ...denials.flatMap(({ verdict: { ruling }, source, note, answer }) => {
    const shown = { Option: ruling.option, Decision: ruling.decision };
    const said = fence("The caller's answer", labelled({ Reason: note, Wanted: answer }));
    return [
      submissionPart("Your earlier ruling", source, shown, digest),
      instruction(
        `${said}\n\nThe caller turned that ruling down. Write one that meets their answer.`,
      ),
    ];
  }),
  ...(failed ? failedParts(failed) : []),
];
