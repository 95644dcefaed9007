// The shape of every block in the newest format. docs/record.md describes the same in words.
import { z } from "zod";
import { link } from "../base/link.ts";
import { removedSchema } from "../evidence/items.ts";
import { checkoutSchema, fileSchema, labelSchema, spanSchema } from "../evidence/pack.ts";
import { metersSchema } from "./budget.ts";
import { cacheUseSchema } from "./cache.ts";
import {
  callFactsSchema,
  partSchema,
  roundHeadingSchema,
  submissionSchema,
  type CallFacts,
  type SubmissionFacts,
} from "./call.ts";
import {
  answerSchema,
  approvalSchema,
  blockerSchema,
  briefSchema,
  causeSchema,
  dissentSchema,
  earlierCouncilSchema,
  exhaustionSchema,
  indexSchema,
  panelSchema,
  personsActSchema,
  previousVerdictSchema,
  rulingSchema,
  setupSchema,
  skipSchema,
  statusSchema,
  type FormatName,
} from "./council.ts";
import { modelsSchema } from "./models.ts";

const whole = z.int().nonnegative();

// Evidence and receipts are the same in every format, so that one pack has one id. Format 1 has no item with `git` or `encoding`.

export const itemBlock = z.strictObject({
  id: z.string(),
  label: labelSchema.nullable(),
  source: z.string().nullable(),
  as_of: z.string().nullable(),
  git: checkoutSchema.optional(),
  file: fileSchema.nullable(),
  original: link,
  text: link,
  passages: z.array(link),
});

/** A large item's passages would not fit the 1 MiB that other IPLD tools allow a block. */
export const SPANS_A_PAGE = 1000;

export const pageBlock = z.strictObject({
  spans: z.array(spanSchema).max(SPANS_A_PAGE),
  salt: z.string().optional(),
});

export const packBlock = z.strictObject({ items: z.array(link) });

export const signedBy = {
  key: z.string(),
  signature: z.custom<Uint8Array>(
    (value) => value instanceof Uint8Array && value.length === 64,
    "must be 64 bytes",
  ),
};

export const receiptBlock = z.strictObject({
  format: z.literal("council-receipt/1"),
  council_id: z.string(),
  revision: z.int().positive(),
  manifest_id: link,
  ...signedBy,
});
export type Receipt = z.infer<typeof receiptBlock>;

const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array, "must be bytes");

/** That a receipt or an entry of the annex is in the log, and who outside has seen that log. */
export const proofBlock = z.strictObject({
  format: z.literal("council-proof/1"),
  /** Its CID, as text. */
  of: z.string(),
  index: whole,
  path: z.array(bytes),
  /** A signed note, with any cosignatures, and the key that it was signed with. */
  checkpoint: z.string(),
  key: z.string(),
  /** RFC 3161 responses, for the checkpoint's text. */
  timestamps: z.array(bytes),
});
export type Proof = z.infer<typeof proofBlock>;

// The rest belong to a format.

export type RequestBlock = z.infer<typeof requestBlock>;

const requestBlock = z.strictObject({
  parts: z.array(partSchema.extend({ source: link.nullable(), text: link })),
  /** The reply's JSON Schema as JSON text, which keeps its fields in order. */
  schema: link,
  /** The same for the schema that was sent in its place, if any. */
  envelope: link.nullable(),
});

const callBlock = callFactsSchema.extend({
  sequence: z.int().positive(),
  evidence_pack_id: link,
  request: link,
  submission: link.nullable(),
});

export const asciiWord = z.string().regex(/^\w[\w-]{0,63}$/, "must be an ASCII word");

const manifestBlock = z.strictObject({
  format: z.literal("council-manifest/2"),
  // It goes into the commands that a report suggests.
  council_id: asciiWord,
  workspace: asciiWord,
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
  cache: cacheUseSchema.nullable(),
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
  checks: z.array(link),
  readings: z.array(link),
  calls: z.array(link),
  cause: link,
  brief: link,
  setup: link,
  models: link,
  panel: link,
  index: link.nullable(),
  previous_verdict: link.nullable(),
  removed: link.nullable(),
  earlier_councils: link.nullable(),
  blocker: link.nullable(),
  ruling: link.nullable(),
  dissent: z.array(link),
  approvals: z.array(link),
  answers: z.array(link),
  skips: z.array(link),
  acts: z.array(link),
});

const rootSchema = z.object({
  head: z.string(),
  receipts: z.array(z.string()),
  annex: z.array(z.string()),
  withheld: z.array(z.string()),
  proofs: z.array(z.string()),
});
export type Root = z.infer<typeof rootSchema>;

/** What a root has if its format has no place for more. */
export const BARE_ROOT = { annex: [], withheld: [], proofs: [] } satisfies Partial<Root>;

const rootBlock = z.codec(
  z.strictObject({
    format: z.literal("council-bundle/2"),
    head: link,
    receipts: z.array(link),
    annex: z.array(link),
    withheld: z.array(link),
    proofs: z.array(link),
  }),
  rootSchema,
  {
    decode: ({ format: _format, ...root }) => root,
    encode: (root) => ({ ...root, format: "council-bundle/2" as const }),
  },
);

/** A manifest's fields that are blocks of their own, so that revisions share them. Null stays null. */
const fields = {
  cause: causeSchema,
  brief: briefSchema,
  setup: setupSchema,
  models: modelsSchema,
  panel: panelSchema,
  index: indexSchema,
  previous_verdict: previousVerdictSchema,
  removed: z.array(removedSchema),
  earlier_councils: z.array(earlierCouncilSchema),
  blocker: blockerSchema,
  ruling: rulingSchema,
};

/** A manifest's lists whose entries are blocks of their own. */
const lists = {
  dissent: dissentSchema,
  approvals: approvalSchema,
  answers: answerSchema,
  skips: skipSchema,
  acts: personsActSchema,
};

export type ManifestBlock = Omit<z.infer<typeof manifestBlock>, "format"> & { format: FormatName };
export type CallBlock = CallFacts & { request: string; submission: string | null };

type SchemasFor<Schemas> = { [Name in keyof Schemas]: z.ZodType<z.infer<Schemas[Name]>> };

/**
 * Every format's blocks must read as today's types. So a field that a released format lacks does not compile
 * until it is optional, or that format's schema fills it in.
 */
export interface Blocks {
  root: z.ZodType<Root>;
  manifest: z.ZodType<ManifestBlock>;
  call: z.ZodType<CallBlock>;
  request: z.ZodType<RequestBlock>;
  submission: z.ZodType<SubmissionFacts>;
  fields: SchemasFor<typeof fields>;
  lists: SchemasFor<typeof lists>;
}

export const BLOCKS: Blocks = {
  root: rootBlock,
  manifest: manifestBlock,
  call: callBlock,
  request: requestBlock,
  submission: submissionSchema,
  fields,
  lists,
};
