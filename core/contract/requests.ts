// What callers may send.
import { z } from "zod";
import { listOf, noRepeats, text } from "../base/fields.ts";
import { unknownField } from "../base/refusal.ts";
import { isoTime, oneLine } from "../base/text.ts";
import { offeredEvidence } from "../evidence/offers.ts";
import { PROTOCOLS } from "../protocols/index.ts";
import { OTHER } from "../protocols/shared/positions.ts";
import { takes } from "../protocols/shared/settings.ts";
import { resultSchema } from "../record/annex.ts";
import { approvableSchema, effortSchema, readingModeSchema } from "../record/council.ts";
import { CALLBACK_EVENTS, callbackUrlSchema } from "./callback.ts";

const count = z.int("must be a whole number").nonnegative("must not be negative").max(1e12);
const amount = z.number().nonnegative("must not be negative").max(1e9);

export const budgetRequest = z
  .strictObject({
    max_rounds: count,
    max_seconds: amount,
    max_cost_usd: amount.nullable().describe("Null lifts the limit"),
    max_tool_calls: count,
    max_tokens: count,
    max_model_calls: count,
    max_attempts: count,
  })
  .partial();

const modelName = text(200).regex(/^\S*$/, "must be a model's name, with no spaces");

const modelsRequest = z
  .strictObject({
    default: modelName,
    seats: listOf(modelName, 20).describe("Given to the seats in turn, starting over if too few"),
    controller: modelName.nullable(),
    checker: modelName.nullable().describe("It checks claims. By default the controller's"),
    fallback: listOf(modelName, 10),
  })
  .partial();

const option = text(500).refine(
  (value) => value.trim().toLowerCase() !== OTHER,
  'must not be "other": a seat may always answer that',
);

// Every protocol's fields, for the API's description, in which the first to have a field describes it.
// Only the chosen protocol can say what is wrong with one.
const panelFields = Object.fromEntries(
  PROTOCOLS.toReversed()
    .flatMap(({ panelSchema }) => Object.entries<z.ZodType>(panelSchema.shape))
    .map(([name, field]) => [name, field.or(z.unknown()).optional()]),
);

const note = text(5000).optional();

/** A date stays one, and means the start of that day in UTC. */
const reviewAt = z
  .string()
  .transform((written, { issues }) => {
    const typed = written
      .trim()
      .toUpperCase()
      .replace(" ", "T")
      .replace(/(T\d\d:\d\d)(?=[Z+-])/, "$1:00");
    if (z.iso.date().safeParse(typed).success) return typed;
    if (z.iso.datetime({ offset: true }).safeParse(typed).success)
      return isoTime(Date.parse(typed));
    issues.push({
      code: "custom",
      input: written,
      message:
        "must be a date, such as 2027-03-31, or a time with its zone, such as 2027-03-31T09:00:00Z",
    });
    return z.NEVER;
  })
  .nullable()
  .describe("When the decision is due for review: a date, or an RFC 3339 time");

export const editRequest = z
  .strictObject({
    question: text(20_000),
    options: listOf(option, 20)
      .refine((options) => options.length !== 1, "needs two or more options, or none")
      .superRefine(noRepeats((value) => oneLine(value).toLowerCase())),
    success_criteria: listOf(text(2000), 20),
    constraints: listOf(text(2000), 50),
    authority_boundary: text(5000).nullable(),
    required_output: text(5000).nullable(),
    evidence: offeredEvidence,
    protocol: z.enum(PROTOCOLS.map(({ name }) => name)),
    panel: z.strictObject(
      panelFields,
      unknownField(
        PROTOCOLS.map(({ name, panelSchema }) => takes(name, panelSchema.shape)).join(". "),
      ),
    ),
    models: modelsRequest,
    effort: effortSchema
      .nullable()
      .describe(
        "How much room the turns of the evidence protocol get. By default it follows from the models and the budget",
      ),
    reading: readingModeSchema.describe(
      'For a pack that is larger than the context. With "whole", some call reads every passage',
    ),
    use_checker: z
      .boolean()
      .describe("False leaves claims to code's check of their figures and quotations"),
    budget: budgetRequest,
    require_approval: listOf(approvableSchema, 10),
    reference: text(200).nullable(),
    follows: text(200).nullable().describe("The manifest_id of a complete council"),
    include_previous_verdict: z.boolean(),
    supersedes: z
      .boolean()
      .describe("On completion, this council replaces the one that it follows"),
    review_at: reviewAt,
    callback_url: callbackUrlSchema.nullable().describe("Gets a webhook at each rest"),
    callback_events: listOf(z.enum(CALLBACK_EVENTS), 5).describe(
      "What it gets webhooks for. By default, rest",
    ),
  })
  .partial();
export type EditRequest = z.infer<typeof editRequest>;

export const createRequest = editRequest.extend({
  question: text(20_000),
  start: z.boolean().optional().describe("False leaves the council in draft"),
});
export type CreateRequest = z.infer<typeof createRequest>;

/** As it is sent: a template may have the question. */
export const newCouncilRequest = createRequest
  .extend({
    question: text(20_000).optional(),
    template: text(64).optional().describe("One of GET /v1/templates"),
  })
  .refine(({ question, template }) => (question ?? template) !== undefined, {
    path: ["question"],
    message: "is required",
    when: ({ value }) => typeof value === "object" && value !== null,
  })
  .meta({ anyOf: [{ required: ["question"] }, { required: ["template"] }] });
export type NewCouncilRequest = z.infer<typeof newCouncilRequest>;

export const reopenRequest = createRequest.omit({ follows: true }).partial();

export const commentRequest = z.strictObject({ text: text(4000) });

export const annexRequest = z.discriminatedUnion(
  "kind",
  [
    z.strictObject({
      kind: z.literal("outcome"),
      result: resultSchema,
      right_option: text(500)
        .optional()
        .describe("Of a ruling that was wrong: what would have been right"),
      note,
    }),
    z.strictObject({
      kind: z.literal("review"),
      review_at: reviewAt,
      callback_url: callbackUrlSchema.optional().describe("Gets a webhook when it falls due"),
      note,
    }),
    z.strictObject({ kind: z.literal("note"), note: text(5000) }),
  ],
  "must be outcome, review or note",
);
export type AnnexRequest = z.infer<typeof annexRequest>;

export const noteRequest = z.strictObject({ note });

export const resumeRequest = z.strictObject({
  budget: budgetRequest.optional().describe("New totals, not additions"),
  models: modelsRequest.optional(),
  answer: text(20_000).optional(),
  question: text(20_000).optional().describe("A reworded question starts the rounds again"),
  accept_risk: z.boolean().optional(),
  rule_again: z
    .boolean()
    .optional()
    .describe(
      "Where a comment is unanswered: true has the ruling written again, and false lets it stand",
    ),
  note,
});
export type ResumeRequest = z.infer<typeof resumeRequest>;

export const decisionRequest = z.strictObject({ decision: z.enum(["approve", "deny"]), note });
export type DecisionRequest = z.infer<typeof decisionRequest>;

export const evidenceRequest = z.strictObject({
  evidence: offeredEvidence.optional().describe("Required, unless files are uploaded"),
  replace: z
    .boolean()
    .optional()
    .describe("In a POST, a file takes the place of the one of its name"),
  evidence_pack_id: z.string().optional().describe("As it was read. It is ignored"),
  note,
});

export const erasureRequest = z.strictObject({
  item: text(40).describe("Its id, in any revision"),
  reason: text(5000),
  all_written: z.boolean().default(false).describe("Also all that any model wrote after seeing it"),
});
