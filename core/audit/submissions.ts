// What the seats are recorded as having said, against what came back and what the pack holds.
import { isDeepStrictEqual } from "node:util";
import { acceptedValue } from "../engine/turn/judge.ts";
import { withoutNull, type WireSchema } from "../engine/turn/wire.ts";
import { citationsIn } from "../evidence/citations.ts";
import { findCited, type Pack } from "../evidence/pack.ts";
import { found, foundIf, type Finding } from "../record/findings.ts";
import { callName, packOf, type History, type RecordedCall } from "./history.ts";

/** A value with only the fields that its schema asks for, which is how a reply is kept. */
function asked(value: unknown, field: WireSchema): unknown {
  const { items, properties } = withoutNull(field).schema;
  if (Array.isArray(value)) return value.map((entry) => asked(entry, items ?? {}));
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(properties ?? {}).filter(([name]) => Object.hasOwn(value, name));
  return Object.fromEntries(
    fields.map(([name, inner]) => [name, asked(value[name as keyof object], inner)]),
  );
}

function isFaithful({ submission, reply, schema, ...call }: RecordedCall): boolean {
  if (!submission || !reply?.accepted) return !submission;
  const { epoch, turn, try: number, persona_id, model, answered_by } = submission;
  return (
    ["answered", "flawed"].includes(call.outcome) &&
    isDeepStrictEqual(
      [epoch, turn, number, persona_id, model, answered_by],
      [call.epoch, call.turn, call.try, call.seat, call.model, call.answered_by],
    ) &&
    isDeepStrictEqual(submission.reply, asked(acceptedValue(reply.text, reply.accepted), schema))
  );
}

export function checkSubmissions({ revisions, calls }: History): Finding[] {
  const headings = new Map(calls.map(({ submission, round }) => [submission?.id, round]));
  const misplaced = (revisions.at(-1)?.rounds ?? []).flatMap(({ submissions, ...round }) => {
    const { epoch: _epoch, evidence_pack_id: _pack, superseded: _superseded, ...heading } = round;
    return submissions.filter(
      ({ id }) => headings.has(id) && !isDeepStrictEqual(headings.get(id), heading),
    );
  });
  return [
    ...calls.flatMap((call) =>
      foundIf(
        !isFaithful(call),
        "submission_differs",
        `${callName(call)} has a submission that is not what its reply said.`,
      ),
    ),
    ...misplaced.map(({ turn }) =>
      found(
        "submission_differs",
        `The submission of ${turn} is in a round that its call was not made for.`,
      ),
    ),
  ];
}

const unresolved = (who: string, value: unknown, pack: Pack): Finding[] =>
  citationsIn(value)
    .filter((id) => id !== "brief" && (typeof id !== "string" || !findCited(pack, id)))
    .map((id) =>
      found("citation_unresolved", `${who} cites ${String(id)}, which its pack does not have.`),
    );

export function checkCitations(history: History): Finding[] {
  return [
    ...history.calls.flatMap((call) =>
      unresolved(callName(call), call.submission, packOf(history, call)),
    ),
    ...history.revisions.flatMap((revision) => {
      const pending = revision.approvals.filter(({ status }) => status === "pending");
      const verdict = [revision.ruling, revision.dissent, pending];
      return unresolved("The ruling or its dissent", verdict, packOf(history, revision));
    }),
  ];
}
