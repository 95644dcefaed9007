// Checks that a record tells of a process that kept the rules. A signature cannot: it only says who wrote it.
import { found, type Finding } from "../record/findings.ts";
import { checkAnswers, checkApprovals } from "./approvals.ts";
import { checkBlindness } from "./blindness.ts";
import { checkActs } from "./comments.ts";
import type { History } from "./history.ts";
import { checkCalls, checkRevisions, checkTemplate } from "./lifecycle.ts";
import { checkLookUps } from "./look-ups.ts";
import { checkAmounts } from "./money.ts";
import { checkPacks } from "./requests.ts";
import { checkReservations, checkSequence } from "./reservations.ts";
import { checkRulings } from "./rulings.ts";
import { checkCitations, checkSubmissions } from "./submissions.ts";

type Check = (history: History) => Finding[] | Promise<Finding[]>;

const CHECKS: [check: Check, ifItThrows: Finding["finding"]][] = [
  [checkRevisions, "broken_invariant"],
  [checkTemplate, "broken_invariant"],
  [checkCalls, "broken_invariant"],
  [checkSequence, "broken_invariant"],
  [checkPacks, "pack_differs"],
  [checkLookUps, "pack_differs"],
  [checkBlindness, "blindness_broken"],
  [checkSubmissions, "submission_differs"],
  [checkCitations, "citation_unresolved"],
  [checkApprovals, "approval_mismatch"],
  [checkAnswers, "approval_mismatch"],
  [checkActs, "comment_differs"],
  [checkRulings, "ruling_differs"],
  [checkAmounts, "over_budget"],
  [checkReservations, "over_budget"],
];

export async function audit(history: History): Promise<Finding[]> {
  const findings: Finding[][] = [];
  for (const [check, name] of CHECKS) {
    try {
      findings.push(await check(history));
    } catch (error) {
      // A forged record can hold what no protocol ever wrote.
      findings.push([found(name, `The record cannot be followed: ${(error as Error).message}.`)]);
    }
  }
  return [...new Map(findings.flat().map((one) => [one.finding + one.detail, one])).values()];
}
