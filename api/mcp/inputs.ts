// What an agent may send. The API checks the rest, and names the field.
import { z } from "zod";
import { labelSchema } from "../../core/evidence/pack.ts";
import { PROTOCOLS } from "../../core/protocols/index.ts";
import { resultSchema } from "../../core/record/annex.ts";
import {
  approvableSchema,
  effortSchema,
  readingModeSchema,
  statusSchema,
} from "../../core/record/council.ts";

const OFFERED = PROTOCOLS.filter(({ isBaseline }) => !isBaseline);

/** Clients give up on a call after 60 s unless they are told otherwise. */
const LONGEST_WAIT = 45;

const withoutNulls = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value ?? {}), (_, inner: unknown) => inner ?? undefined);

/** Models often send null for an argument that they mean to leave out. */
export const takingNull = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess(withoutNulls, schema);

const wait_seconds = z
  .number()
  .nonnegative()
  .default(25)
  .transform((seconds) => Math.min(seconds, LONGEST_WAIT))
  .describe(`How long to wait for the council to rest. More than ${LONGEST_WAIT} counts as that`);

const council_id = z.string().describe("As an earlier call gave it, or its first characters");

const lines = (what: string) => z.array(z.string()).optional().describe(what);

const labelled = {
  sealed: z
    .boolean()
    .optional()
    .describe("Only if the user asks: nobody can then confirm a guess at it from the record"),
  label: labelSchema.optional().describe('"missing" names something that is not known'),
  as_of: z
    .string()
    .optional()
    .describe("The date that the source gives, as YYYY-MM-DD. If it gives none, leave this out"),
};

const evidence = z
  .array(
    z.strictObject({
      text: z.string().describe("The source's own words or figures"),
      source: z.string().optional().describe("Where it is from"),
      ...labelled,
    }),
  )
  .optional()
  .describe("Documents, measurements and code that bear on it. Never the conversation, or secrets");

export const files = z
  .array(
    z.strictObject({
      path: z.string(),
      ...labelled,
      encoding: z.string().optional().describe("Only if a file is refused for it"),
    }),
  )
  .describe("Files or folders in the workspace, as evidence. Better than retyping them");

const budget = z
  .strictObject({
    max_cost_usd: z.number(),
    max_model_calls: z.int(),
    max_tokens: z.int(),
    max_seconds: z.number(),
    max_rounds: z.int(),
    max_tool_calls: z.int(),
  })
  .partial()
  .optional();

export const convene = z.strictObject({
  question: z
    .string()
    .optional()
    .describe(
      "One decision, neutrally worded, that a stranger would understand. Required unless the template has one",
    ),
  template: z.string().optional().describe("One of list_templates"),
  options: lines("Two or more. Left out, the council frames them"),
  success_criteria: lines("How to tell that it went well"),
  constraints: lines("What any option must respect"),
  authority_boundary: z.string().optional().describe("What the council may not decide"),
  required_output: z.string().optional(),
  evidence,
  protocol: z
    .enum(OFFERED.map(({ name }) => name))
    .optional()
    .describe(OFFERED.map(({ name, about }) => `${name}: ${about.use_for}`).join(". ")),
  panel: z
    .looseObject({})
    .optional()
    .describe('Such as {"size": 3} for evidence, or {"triad": "risk"} for panel'),
  effort: effortSchema
    .optional()
    .describe("For evidence. By default it suits the models and the budget"),
  reading: readingModeSchema
    .optional()
    .describe(
      '"whole" has every passage read if the evidence is larger than the context, at a higher cost',
    ),
  budget: budget.describe("It stops before it would pass a limit, and can be resumed"),
  require_approval: z
    .array(approvableSchema)
    .optional()
    .describe(
      'What a person must approve. "unsupported": a ruling with a claim that fails its check',
    ),
  reference: z.string().optional().describe("A ticket or a commit"),
  follows: z.string().optional().describe("The council_id of a complete council"),
  supersedes: z.boolean().optional().describe("It takes the place of the one that it follows"),
  review_at: z.string().optional().describe("When to review the decision, as YYYY-MM-DD"),
  wait_seconds,
});
export type Convene = z.infer<typeof convene> & { files?: unknown };

export const get = z.strictObject({ council_id, wait_seconds });

export const resume = z.strictObject({
  council_id,
  budget: budget.describe("New totals, not additions"),
  answer: z.string().optional().describe("The answer to the council's question"),
  question: z.string().optional().describe("A reworded question, which starts the rounds again"),
  rule_again: z.boolean().optional().describe("After a late comment. False lets the ruling stand"),
  note: z.string().optional().describe("Why, for the record"),
  wait_seconds,
});

export const addEvidence = z.strictObject({
  council_id,
  evidence,
  replace: z.boolean().optional().describe("A file takes the place of the one of its name"),
  note: z.string().optional(),
});
export type AddEvidence = z.infer<typeof addEvidence> & { files?: unknown };

export const report = z.strictObject({
  council_id,
  format: z.enum(["markdown", "adr"]).optional(),
  rounds: z.boolean().optional().describe("Adds each seat's turns"),
});

export const comment = z.strictObject({
  council_id,
  text: z.string().describe("The user's own words"),
});

export const reopen = convene
  .pick({ evidence: true, budget: true, review_at: true, wait_seconds: true })
  .extend({ council_id, question: z.string().optional().describe("Only if it is to be reworded") });
export type Reopen = z.infer<typeof reopen> & { files?: unknown };

export const annex = z.strictObject({
  council_id,
  kind: z.enum(["outcome", "review", "note"]),
  result: resultSchema.optional().describe("For an outcome"),
  right_option: z.string().optional().describe("For an outcome: what would have been right"),
  review_at: z.string().optional().describe('For a review: YYYY-MM-DD, or "never"'),
  note: z.string().optional(),
});

export const search = z.strictObject({
  query: z
    .string()
    .optional()
    .describe("Words of a question, a ruling, a dissent or an outcome. All must match"),
  status: z.array(statusSchema).optional(),
  due: z.boolean().optional().describe("Only decisions that are due for review"),
  limit: z.int().min(1).max(50).default(10),
});
