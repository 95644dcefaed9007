// The record in a terminal. Whatever it holds stays on its own line, so that it cannot pass for our words.
import type { Summary } from "../../core/audit/summary.ts";
import { clip, plural } from "../../core/base/text.ts";
import type { Finding } from "../../core/record/findings.ts";
import { identityInWords, standOf } from "../../core/wording/phrases.ts";
import { plain } from "../terminal/style.ts";

export type Rows = Record<string, string | string[] | false | null | undefined>;

export const rows = (fields: Rows): string[] =>
  Object.entries(fields).flatMap(([label, value]) =>
    [value || []].flat().map((text, at) => `${(at === 0 ? label : "").padEnd(12)}${plain(text)}`),
  );

const MOST_FINDINGS = 30;

export function findingLines(findings: Finding[]): string[] {
  const lines = findings
    .slice(0, MOST_FINDINGS)
    .map(({ finding, detail }) => `  ${finding}: ${plain(detail)}`);
  const more = findings.length - lines.length;
  return more > 0 ? [...lines, `  …and ${more} more, which --json lists.`] : lines;
}

export const REHEARSED = "YES. A stand-in took the place of a model, and its words mean nothing.";

export const rulingLine = (ruling: Summary["ruling"]): string =>
  ruling ? `${ruling.option ?? "No listed option"}: ${ruling.decision}` : "None";

const by = ({
  actor,
  identity,
  at,
  note,
}: Omit<Summary["approvals"][number], "id" | "subject" | "status">): string =>
  `by ${actor}${identityInWords(identity)} at ${at}${note ? `: ${note}` : ""}`;

export const commentLines = (comments: Summary["comments"]): string[] =>
  comments.flatMap(({ id, actor, text, answer }) => [
    `${id}, by ${actor}: ${text}`,
    answer === null ? `${id} is unanswered.` : `Answer to ${id}: ${answer}`,
  ]);

export const annexLine = (entry: Omit<Summary["annex"][number], "id">): string =>
  `${entry.what}, ${by(entry)}`;

const orNone = (lines: string[]): string[] => (lines.length > 0 ? lines : ["None"]);

export const summaryLines = (summary: Summary): string[] =>
  rows({
    Council: `${summary.council_id} (${summary.protocol}), ${summary.status} at revision ${summary.revisions}`,
    Head: summary.manifest_id,
    Question: clip(summary.question, 300),
    Ruling: rulingLine(summary.ruling),
    Dissent: summary.dissent.map((one) => `${one.persona_id}, ${standOf(one)}`),
    Approvals: orNone(
      summary.approvals.map(
        (one) =>
          `${one.id}, the ${one.subject}: ${one.status === "void" ? "void, after it was approved" : one.status} ${by(one)}`,
      ),
    ),
    Comments: commentLines(summary.comments),
    Since: summary.annex.map(annexLine),
    Risks: summary.accepted_risks.map((one) => `Accepted ${by(one)}`),
    Raises: orNone(
      summary.budget_raises.map(
        (one) => `${one.limit} from ${one.from} to ${one.to ?? "no limit"}, ${by(one)}`,
      ),
    ),
    Models: orNone(
      summary.models.map(
        ({ model, answered_by, calls }) =>
          `${model}${answered_by ? `, answering as ${answered_by}` : ""}: ${plural(calls, "call")}`,
      ),
    ),
    Rehearsal: summary.rehearsal && REHEARSED,
    Notes: summary.notices,
  });
