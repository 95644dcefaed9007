// Checks that a record tells of a process that kept the rules. A signature cannot: it only says who wrote it.
import { RULES } from "../engine/invariants.ts";
import { found, type Finding } from "../record/findings.ts";
import { checkAnswers, checkApprovals } from "./approvals.ts";
import { checkBlindness } from "./blindness.ts";
import { checkActs } from "./comments.ts";
import { packOf, type History } from "./history.ts";
import { checkCalls, checkRevisions, checkTemplate } from "./lifecycle.ts";
import { checkLookUps } from "./look-ups.ts";
import { checkAmounts } from "./money.ts";
import { checkPacks } from "./requests.ts";
import { checkReservations, checkSequence } from "./reservations.ts";
import { checkRulings } from "./rulings.ts";
import { checkCitations, checkSubmissions } from "./submissions.ts";

type Check = (history: History, only?: string) => Finding[] | Promise<Finding[]>;

/** Where blocks are withheld, a check is made piece by piece if it can be, so that a gap spoils only the pieces that meet it. */
type Pieces = (history: History) => Parameters<Check>[];

const whole: Pieces = (history) => [[history]];
const byRule: Pieces = (history) => RULES.map((rule) => [history, rule]);
const byCall: Pieces = (history) => [
  ...history.calls.map((call): [History] => [{ ...history, calls: [call] }]),
  [{ ...history, calls: [] }],
];

const CHECKS: [what: string, Check, ifItThrows: Finding["finding"], Pieces?][] = [
  ["the rules of the lifecycle", checkRevisions, "broken_invariant", byRule],
  ["the template's locks", checkTemplate, "broken_invariant"],
  ["the order of calls", checkCalls, "broken_invariant"],
  ["the order of calls", checkSequence, "broken_invariant"],
  ["what each call was shown", checkPacks, "pack_differs", byCall],
  ["look-ups", checkLookUps, "pack_differs"],
  ["blindness", checkBlindness, "blindness_broken"],
  ["submissions against their replies", checkSubmissions, "submission_differs", byCall],
  ["citations", checkCitations, "citation_unresolved", byCall],
  ["approvals against their proposals", checkApprovals, "approval_mismatch"],
  ["answers", checkAnswers, "approval_mismatch"],
  ["comments", checkActs, "comment_differs"],
  ["that the ruling follows from the submissions", checkRulings, "ruling_differs"],
  ["charges", checkAmounts, "over_budget", byCall],
  ["the budget", checkReservations, "over_budget"],
];

async function made(
  check: Check,
  given: Parameters<Check>,
  name: Finding["finding"],
): Promise<Finding[]> {
  try {
    return await check(...given);
  } catch (error) {
    // A forged record can hold what no protocol ever wrote.
    return [found(name, `The record cannot be followed: ${(error as Error).message}.`)];
  }
}

/** A replay remembers what it works out by its pack's id, so it must never be given a pack with a gap. */
const isReplayable = (history: History): boolean =>
  history.revisions.every(
    (revision) =>
      revision.status === "draft" ||
      packOf(history, revision).items.every(({ content }) => !content.isWithheld),
  );

/** `unmade` names the checks that could not be made in full, for what is withheld. */
export async function audit(history: History): Promise<{ findings: Finding[]; unmade: string[] }> {
  const { gaps } = history;
  const [findings, unmade] = [[] as Finding[][], new Set<string>()];
  for (const [what, check, name, pieces = whole] of CHECKS) {
    if (gaps && check === checkRulings && !isReplayable(history)) {
      unmade.add(what);
      continue;
    }
    for (const piece of (gaps ? pieces : whole)(history)) {
      const looks = gaps?.looks;
      const result = await made(check, piece, name);
      if (gaps?.looks === looks) findings.push(result);
      else unmade.add(what);
    }
  }
  return {
    findings: [...new Map(findings.flat().map((one) => [one.finding + one.detail, one])).values()],
    unmade: [...unmade],
  };
}
