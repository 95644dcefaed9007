// What an auditor asks first: what was decided, by which models, and what people did along the way.
import { z } from "zod";
import { isoTime } from "../base/text.ts";
import { attemptStamp, noticesOf } from "../engine/versions.ts";
import type { AnnexEntry } from "../record/annex.ts";
import { ALL_METERS, METERS } from "../record/budget.ts";
import { acceptedCalls } from "../record/call.ts";
import { answered } from "../record/comments.ts";
import { identitySchema, statusSchema, type Manifest } from "../record/council.ts";
import { REHEARSAL } from "../record/rehearsal.ts";
import { entryInWords } from "../wording/phrases.ts";
import type { History } from "./history.ts";

const [text, figure] = [z.string(), z.number().nullable()];
const act = { actor: text, at: text, note: text.nullable() };

export const summarySchema = z.object({
  council_id: text,
  manifest_id: text,
  revisions: z.int(),
  status: statusSchema,
  protocol: text,
  question: text,
  ruling: z.object({ option: text.nullable(), decision: text }).nullable(),
  dissent: z.array(z.object({ persona_id: text, option: text.nullable(), vote: text.optional() })),
  approvals: z
    .array(
      z.object({
        id: text,
        subject: text,
        status: text,
        ...act,
        identity: identitySchema.optional(),
      }),
    )
    .describe("One for each person who approved or denied it"),
  accepted_risks: z.array(z.object(act)),
  comments: z.array(z.object({ id: text, actor: text, text, answer: text.nullable() })),
  annex: z.array(z.object({ id: text, what: text, ...act })),
  budget_raises: z.array(
    z.object({ revision: z.int(), limit: text, from: figure, to: figure, ...act }),
  ),
  models: z.array(z.object({ model: text, answered_by: text.nullable(), calls: z.int() })),
  rehearsal: z.boolean(),
  notices: z.array(text),
});
export type Summary = z.infer<typeof summarySchema>;

/** Editing a draft is setting its budget, and no raise. */
function raisesAt(now: Manifest, before: Manifest | undefined): Summary["budget_raises"] {
  if (!before || before.status === "draft") return [];
  const { actor, note } = now.cause;
  return ALL_METERS.filter(
    (meter) => (now.budget[meter] ?? Infinity) > (before.budget[meter] ?? Infinity),
  ).map((meter) => {
    const { limit, scale } = METERS[meter];
    const [from = null, to = null] = [before, now].map(
      ({ budget }) => budget[meter] && budget[meter] / scale,
    );
    return { revision: now.revision, limit, from, to, actor, at: isoTime(now.created_at), note };
  });
}

function modelsOf({ calls: all, gaps }: History): Summary["models"] {
  const calls = all.filter((call) => !gaps?.standsIn(call));
  const models = new Map<string, Summary["models"][number]>();
  for (const { model, answered_by } of calls.filter(({ outcome }) => outcome !== "unsent")) {
    const key = JSON.stringify([model, answered_by]);
    models.set(key, { model, answered_by, calls: (models.get(key)?.calls ?? 0) + 1 });
  }
  return [...models.values()];
}

export function summaryOf(history: History, annex: AnnexEntry[]): Summary {
  const { revisions, gaps } = history;
  const calls = history.calls.filter((call) => !gaps?.standsIn(call));
  const head = revisions.at(-1);
  if (!head) throw new Error("A history has no revision");
  const overruns = calls.filter(({ overrun }) => overrun).length;
  const sentBack =
    calls.filter((call) => call.reply !== null && call.outcome !== "looks_up").length -
    acceptedCalls(calls).length;
  const stamp = attemptStamp(head);
  return {
    council_id: head.council_id,
    manifest_id: head.manifest_id,
    revisions: head.revision,
    status: head.status,
    protocol: head.protocol.name,
    question: head.brief.question,
    ruling: head.ruling && { option: head.ruling.option, decision: head.ruling.decision },
    dissent: head.dissent.map(({ persona_id, option, vote }) => ({
      persona_id,
      option,
      ...(typeof vote === "string" && { vote }),
    })),
    approvals: head.approvals.flatMap(({ id, subject, status, decided, endorsed = [] }) =>
      [...endorsed, ...(decided ? [decided] : [])].map((one) => ({
        id,
        subject,
        status: one === decided || status === "void" ? status : "approved",
        ...one,
        at: isoTime(one.at),
      })),
    ),
    accepted_risks: head.answers
      .filter((one) => one.accept_risk)
      .map(({ actor, at, note }) => ({ actor, at: isoTime(at), note })),
    comments: answered(head).map(({ id, actor, text: said, answer }) => ({
      id,
      actor,
      text: said,
      answer,
    })),
    annex: annex.map((entry) => ({
      id: entry.id,
      what: entryInWords(entry),
      actor: entry.actor,
      at: isoTime(entry.at),
      note: entry.note,
    })),
    budget_raises: revisions.flatMap((revision, index) => raisesAt(revision, revisions[index - 1])),
    models: modelsOf(history),
    // Not the manifest's own word for it, which could be false.
    rehearsal:
      head.rehearsal || calls.some((call) => [call.model, call.answered_by].includes(REHEARSAL)),
    notices: [
      ...noticesOf(head),
      ...(stamp ? [`This is ${stamp}.`] : []),
      ...(sentBack > 0 ? [`Replies that were set aside, and are in the record: ${sentBack}.`] : []),
      ...(overruns > 0
        ? [`Calls that a provider billed past their reservation: ${overruns}.`]
        : []),
    ],
  };
}
