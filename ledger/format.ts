// The shape of every block. docs/record.md describes the same in words.
import { z } from "zod";
import { metersSchema } from "../core/record/budget.ts";
import { callFactsSchema, partSchema, roundHeadingSchema } from "../core/record/call.ts";
import {
  answerSchema,
  approvalSchema,
  blockerSchema,
  briefSchema,
  causeSchema,
  dissentSchema,
  exhaustionSchema,
  FORMAT,
  indexSchema,
  panelSchema,
  previousVerdictSchema,
  rulingSchema,
  setupSchema,
  statusSchema,
} from "../core/record/council.ts";
import { fileSchema, labelSchema, spanSchema } from "../core/evidence/pack.ts";
import { modelsSchema } from "../core/record/models.ts";
import { link } from "./blocks.ts";

const whole = z.int().nonnegative();

export const itemBlock = z.strictObject({
  id: z.string(),
  label: labelSchema.nullable(),
  source: z.string().nullable(),
  as_of: z.string().nullable(),
  file: fileSchema.nullable(),
  original: link,
  text: link,
  passages: z.array(link),
});

/** A large item's passages would not fit the 1 MiB that other IPLD tools allow a block. */
export const SPANS_A_PAGE = 1000;

export const pageBlock = z.strictObject({ spans: z.array(spanSchema).max(SPANS_A_PAGE) });

export const packBlock = z.strictObject({ items: z.array(link) });

export const requestBlock = z.strictObject({
  parts: z.array(partSchema.extend({ source: link.nullable(), text: link })),
  /** The reply's JSON Schema as JSON text, which keeps its fields in order. */
  schema: link,
});

export const callBlock = callFactsSchema.extend({
  evidence_pack_id: link,
  request: link,
  submission: link.nullable(),
});

/** A manifest's fields that are blocks of their own, so that revisions share them. Null stays null. */
export const LINKED_FIELDS = {
  cause: causeSchema,
  brief: briefSchema,
  setup: setupSchema,
  models: modelsSchema,
  panel: panelSchema,
  index: indexSchema,
  previous_verdict: previousVerdictSchema,
  blocker: blockerSchema,
  ruling: rulingSchema,
};

/** A manifest's lists whose entries are blocks of their own. */
export const LINKED_LISTS = {
  dissent: dissentSchema,
  approvals: approvalSchema,
  answers: answerSchema,
};

export const manifestBlock = z.strictObject({
  format: z.literal(FORMAT),
  // It goes into the commands that a report suggests.
  council_id: z.string().regex(/^\w[\w-]{0,63}$/, "must be an ASCII word"),
  revision: z.int().positive(),
  status: statusSchema,
  created_at: whole,
  parent_manifest_id: link.nullable(),
  evidence_pack_id: link,
  protocol: z.strictObject({ name: z.string(), version: whole }),
  epoch: whole,
  reworded_in: whole,
  tries_since: whole,
  follows: z
    .string()
    .regex(/^baf[ky]rei[a-z2-7]{52}$/, "must be a CID")
    .nullable(),
  archived: z.boolean(),
  rehearsal: z.boolean(),
  budget: metersSchema,
  spend: metersSchema,
  exhaustion: exhaustionSchema.nullable(),
  rounds: z.array(
    roundHeadingSchema.extend({
      epoch: whole,
      evidence_pack_id: link,
      superseded: z.boolean(),
      submissions: z.array(link),
    }),
  ),
  controller_turns: z.array(link),
  calls: z.array(link),
  cause: link,
  brief: link,
  setup: link,
  models: link,
  panel: link,
  index: link.nullable(),
  previous_verdict: link.nullable(),
  blocker: link.nullable(),
  ruling: link.nullable(),
  dissent: z.array(link),
  approvals: z.array(link),
  answers: z.array(link),
});
export type ManifestBlock = z.infer<typeof manifestBlock>;

export const receiptBlock = z.strictObject({
  format: z.literal("council-receipt/1"),
  council_id: z.string(),
  revision: z.int().positive(),
  manifest_id: link,
  key: z.string(),
  signature: z.custom<Uint8Array>(
    (value) => value instanceof Uint8Array && value.length === 64,
    "must be 64 bytes",
  ),
});
export type Receipt = z.infer<typeof receiptBlock>;

export const rootBlock = z.strictObject({
  format: z.literal("council-bundle/1"),
  head: link,
  receipts: z.array(link),
});
