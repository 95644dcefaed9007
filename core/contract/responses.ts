// What callers get. The API describes itself with these, and the client takes its types from them.
import { z } from "zod";
import { summarySchema } from "../audit/summary.ts";
import { REASONS } from "../base/refusal.ts";
import { SUPPORTS } from "../claims/marks.ts";
import { aboutSchema } from "../evidence/offers.ts";
import { checkoutSchema, labelSchema } from "../evidence/pack.ts";
import { RESULTS } from "../protocols/evidence/synthesis.ts";
import { annexKinds, resultSchema } from "../record/annex.ts";
import { ALL_METERS, METERS, type Meter } from "../record/budget.ts";
import { cacheRuleSchema } from "../record/cache.ts";
import { lookUpSchema, roundHeadingSchema, type Call } from "../record/call.ts";
import * as council from "../record/council.ts";
import { WAIT_REASONS } from "../record/delays.ts";
import { reasoningEffortSchema } from "../record/models.ts";
import { FINDINGS } from "../record/findings.ts";
import { modelsSchema } from "../record/models.ts";
import { editSchema } from "../wording/edits.ts";
import { CALLBACK_EVENTS } from "./callback.ts";
import { roleSchema } from "./roles.ts";

function meters<Name extends "limit" | "spend">(name: Name) {
  const fields = ALL_METERS.map((meter) => [METERS[meter][name], z.number().nullable()]);
  type Shape = Record<(typeof METERS)[Meter][Name], z.ZodNullable<z.ZodNumber>>;
  return z.object(Object.fromEntries(fields) as Shape).partial();
}

export const limitsView = meters("limit");

const time = z.iso.datetime();
const cid = z.string();

export const submissionView = z
  .looseObject({
    id: cid,
    persona_id: z.string(),
    model: z.string(),
    answered_by: z.string().nullable(),
    warnings: z.array(z.string()),
    look_ups: z.array(lookUpSchema),
    shown: z.array(z.string()).describe("The passages that it was shown beyond the index"),
  })
  .describe("With the fields of the reply, which depend on the protocol and the round");

export const modelsView = modelsSchema.extend({
  pinned: z.array(
    z.object({
      name: z.string(),
      provider: z.string(),
      model: z.string(),
      context_window: z.int().nullable(),
      small: z.boolean(),
      reasoning_effort: reasoningEffortSchema.nullable(),
      cache: cacheRuleSchema,
      price: z
        .array(z.record(z.string(), z.number()))
        .nullable()
        .describe("In USD for a million tokens"),
    }),
  ),
});

const stallView = z
  .object({ since: time, message: z.string() })
  .nullable()
  .describe(
    "Set while its work keeps failing and no revision can say so. The message is in notices too",
  );

export interface StallEvent {
  stall: z.infer<typeof stallView>;
}

export const waitingView = z
  .object({
    reason: z.enum(WAIT_REASONS),
    model: z.string(),
    since: time,
    until: time.nullable().describe("For a place in a queue, an estimate"),
    message: z.string(),
  })
  .nullable()
  .describe("Set while a request waits to be sent. The message is in notices too");

export interface WaitingEvent {
  waiting: z.infer<typeof waitingView>;
}

export const groundView = z.object({
  claim: z.string(),
  citation: z.string(),
  support: z.enum(SUPPORTS),
  support_note: z.string().nullable().describe("Why, unless it is supported"),
  marked_by: z.string().nullable().describe("code, or the checker's model"),
});

/** The fields that more than one protocol's ruling has, or that a program is likely to act on. */
export const rulingView = council.rulingSchema.extend({
  grounds: z.array(groundView).optional(),
  conditions: z
    .array(groundView.partial().extend({ claim: z.string(), citation: z.string().nullable() }))
    .optional()
    .describe(
      "What must be true for the choice. One that the evidence does not show has no citation, and no mark",
    ),
  criteria: z
    .array(z.object({ criterion: z.string(), result: z.enum(RESULTS), why: z.string() }))
    .optional(),
  revisit_if: z.array(z.string()).optional(),
  withheld: z
    .literal(true)
    .optional()
    .describe("It is withheld or erased, and its other fields say nothing"),
  comment_answers: z.array(z.object({ id: z.string(), answer: z.string() })).optional(),
  stray_figures: z
    .array(z.object({ figure: z.string(), field: z.string() }))
    .optional()
    .describe("Figures in its prose that are not in the brief or the evidence"),
});

const standingView = z.object({
  superseded_by: z.string().nullable().describe("A council's id"),
  outcome: resultSchema.nullable().describe("The latest"),
  review_at: z.string().nullable(),
  due: z.boolean().describe("Its review has fallen due, and needs a person"),
});

export const manifestView = z
  .object({
    manifest_id: cid,
    parent_manifest_id: cid.nullable(),
    evidence_pack_id: cid,
    format: council.formatSchema,
    council_id: z.string(),
    workspace: z.string(),
    revision: z.int(),
    created_at: time,
    status: council.statusSchema,
    archived: z.boolean(),
    has_gaps: z.literal(true).optional().describe("Parts of it are withheld or erased"),
    protocol: z.string(),
    protocol_version: z.int(),
    reference: z.string().nullable(),
    follows: cid.nullable(),
    supersedes: z.boolean(),
    followed: council.setupSchema.shape.followed
      .unwrap()
      .omit({ is_superseded: true, rehearsal: true })
      .nullable()
      .describe("The council that it follows, and its ruling"),
    template: z
      .object({
        name: z.string(),
        request: z.looseObject({}),
        locked: z.array(z.string()),
        standing: z.array(z.string()),
      })
      .nullable()
      .describe("As it was, with the ids of its standing evidence"),
    review_at: z.string().nullable().describe("As it was asked for. The annex may have another"),
    earlier_councils: z
      .array(council.earlierCouncilSchema)
      .describe("Those that were started before it on the same question and pack"),
    standing: standingView
      .optional()
      .describe("Only of a complete council that has an outcome, a review or a successor"),
    rehearsal: z.boolean().describe("True when no model was consulted, for some turn or for all"),
    epoch: z.int(),
    index: z
      .object({ passages: z.array(z.string()) })
      .nullable()
      .describe("What every seat is shown of a pack that does not fit. Null if it is shown whole"),
    cause: council.causeSchema,
    brief: council.briefSchema.extend({ options_by: z.enum(["caller", "controller"]).nullable() }),
    panel: z.looseObject({}).describe("The request's settings, and what the protocol made of them"),
    notices: z.array(z.string()),
    stall: stallView.optional(),
    waiting: waitingView.optional(),
    attempt: z.string().nullable().describe("In a vote, such as: attempt 2 of 3 (1 remaining)"),
    require_approval: z.array(council.approvableSchema),
    effort: council.effortSchema,
    reading: council.readingModeSchema,
    use_checker: z.boolean(),
    models: modelsView,
    budget: limitsView,
    spend: meters("spend"),
    cache: z
      .object({ read_tokens: z.int(), written_tokens: z.int(), saved_usd: z.number() })
      .nullable()
      .describe("Input that went through providers' caches, and what that took off its price"),
    personas: z.array(council.personaSchema),
    rounds: z.array(
      roundHeadingSchema.omit({ attempt: true }).extend({
        epoch: z.int(),
        evidence_pack_id: cid,
        superseded: z.boolean(),
        submissions: z.array(submissionView),
      }),
    ),
    approvers: z.int().describe("How many people must give each approval"),
    approvals: z.array(
      council.approvalSchema.omit({ gate: true, decided: true }).extend({
        endorsed: z
          .array(council.actSchema.extend({ at: time }))
          .optional()
          .describe("Those who approved it before the last, where it takes several"),
        identity: council.identitySchema
          .optional()
          .describe("Of whoever decided it, if they signed in through a provider"),
        decided_by: z.string().nullable(),
        decided_at: time.nullable(),
        note: z.string().nullable(),
      }),
    ),
    answers: z.array(council.answerSchema.omit({ gate: true }).extend({ at: time })),
    comments: z.array(
      z.object({
        id: z.string(),
        actor: z.string(),
        at: time,
        text: z.string(),
        answer: z
          .string()
          .nullable()
          .describe("That of the ruling, or of the one that awaits approval"),
      }),
    ),
    blocker: council.blockerSchema.nullable(),
    exhaustion: z
      .object({
        limit: z.enum(ALL_METERS.map((meter) => METERS[meter].limit)),
        message: z.string(),
        needed: z.number().describe("The least value of the limit under which the next call fits"),
        suggested_budget: limitsView,
        budget_with_checks: limitsView
          .optional()
          .describe("The same, with room to check its claims too"),
        ceiling: z
          .number()
          .optional()
          .describe(
            "The operator's ceiling on the limit, or its template's, if it is below needed",
          ),
        locked_by: z.string().optional().describe("The template, if that ceiling is its own"),
      })
      .nullable(),
    ruling: rulingView.nullable(),
    dissent: z.array(council.dissentSchema),
    calls: z.array(cid).describe("The calls settled since the parent revision"),
    next: z.array(
      z.object({ method: z.string(), path: z.string(), body: z.looseObject({}).nullable() }),
    ),
    web_url: z.string(),
  })
  .meta({ id: "Manifest" });

export const pageOf = <T extends z.ZodType>(item: T) =>
  z.object({ items: z.array(item), next_cursor: z.string().nullable() });

export type ManifestView = z.infer<typeof manifestView>;

export const listedView = manifestView.omit({ rounds: true, calls: true });

export const changesView = z.object({
  items: z.array(
    z.object({
      field: z.string(),
      before: z.unknown().describe("Null if the field was not there"),
      after: z.unknown(),
      edits: z
        .array(editSchema)
        .optional()
        .describe("Where an item's text, or another long one, changed"),
    }),
  ),
});

export interface SeatEvent extends Pick<
  Call,
  "epoch" | "turn" | "kind" | "try" | "model" | "problems"
> {
  persona_id: string;
  /** Null for a turn of the controller's, or a reader's. */
  round: { number: number; kind: string; seats: string[] } | null;
  state: "working" | "looking_up" | "answered" | "failed";
  outcome: Call["outcome"] | null;
  /** It has failed, and the same model or a fallback has a try left. */
  will_retry: boolean;
  submission: z.infer<typeof submissionView> | null;
}

/** A call of the checker has ended. */
export interface CheckEvent extends Pick<
  Call,
  "epoch" | "turn" | "try" | "model" | "outcome" | "problems"
> {
  marks: z.infer<typeof groundView>[];
}

export const amountView = z.object({ tokens: z.int(), cost_usd: z.number().nullable() });

export const estimateView = z.object({
  protocol: z.string(),
  calls: z.int().describe("With no retry, repair or round that the controller adds"),
  depth: z.int().describe("How many of them run one after another"),
  rounds: z.int(),
  indexed: z
    .boolean()
    .describe("The pack does not fit whole. The calls then include all that may ask for look-ups"),
  reading: council.readingModeSchema,
  reading_calls: z.int().describe("The most of the calls that are readers'"),
  whole: z
    .object({
      calls: z.int(),
      reading_calls: z.int(),
      likely: amountView,
      worst_case: amountView,
      suggested_budget: limitsView,
    })
    .nullable()
    .describe(
      'The same council with "reading": "whole", if the pack does not fit and it is not so already',
    ),
  effort: council.effortSchema,
  check_calls: z
    .int()
    .describe("The most that the checker adds to those, if the budget has them to spare"),
  likely: amountView.describe("With the checks"),
  worst_case: amountView.describe("Those calls and the checks, each at its reservation"),
  models: modelsView,
  budget: limitsView,
  suggested_budget: limitsView.describe(
    "Each limit that is below the worst case of the calls that it needs",
  ),
  similar: z
    .array(
      z.object({
        council_id: z.string(),
        created_at: time,
        question: z.string(),
        option: z.string().nullable(),
        decision: z.string(),
        standing: standingView.optional(),
      }),
    )
    .describe("Earlier decisions whose questions look alike, the likest first"),
  gaps: z.array(
    z.object({ pointer: z.string(), detail: z.string(), unstated: z.literal(true).optional() }),
  ),
  notices: z.array(z.string()),
});

export const passageView = z.object({ id: z.string(), locator: z.string(), text: z.string() });

export const itemView = z.object({
  id: z.string(),
  label: labelSchema.nullable(),
  source: z.string().nullable(),
  as_of: z.string().nullable(),
  file: z.string().optional(),
  encoding: z.string().optional(),
  git: checkoutSchema.optional(),
  about: aboutSchema.optional(),
  sealed: z.literal(true).optional(),
  salt: z
    .string()
    .optional()
    .describe("Of a sealed item. It goes with the item, if that is handed over later"),
  withheld: z.literal(true).optional().describe("It is withheld or erased, and has no text"),
  text: z.string().optional(),
  passages: z.array(passageView).optional(),
});

export const packView = z.object({
  evidence_pack_id: z.string(),
  evidence: z
    .array(itemView)
    .describe("Without passages, this can be edited and sent back with PUT"),
});

export const verificationView = z.object({
  verdict: z.enum(["sound", "intact", "faulty"]),
  findings: z.array(z.object({ finding: z.enum(FINDINGS), detail: z.string() })),
  unchecked: z.array(z.string()).describe("What could not be checked, and why"),
  signed_by: z.array(z.string()),
  summary: summarySchema.nullable(),
  withheld: z
    .array(
      z.object({
        items: z.array(z.string()),
        erased: z.boolean(),
        all_written: z.boolean(),
        actor: z.string(),
        at: time,
        reason: z.string().nullable(),
      }),
    )
    .describe("What is left out, by whom and why"),
  witnessed: z
    .array(z.object({ of: z.string(), by: z.string(), no_later_than: time }))
    .describe(
      "When the head, and the last entry of the annex, existed, by the word of each outside party that was given",
    ),
});

export const withholdingView = z.object({
  items: z.array(z.object({ id: z.string(), origin: z.string().nullable() })),
  goes: z.record(z.string(), z.int()).describe("How many of each kind of thing"),
  stays: z.array(z.string()).describe("What tells of it, and cannot be left out with it"),
  also_held_by: z
    .array(z.string())
    .describe("The other councils of the workspace that hold the same item"),
  followed_by: z
    .array(z.string())
    .describe("Those that follow this one, and so hold its ruling's words"),
});

const [text, names] = [z.string(), z.array(z.string())];

export const catalogView = z.object({
  protocols: z.array(
    z.object({
      name: text,
      version: z.int(),
      summary: text,
      use_for: text,
      calls: text,
      depth: text,
      baseline: z.boolean().describe("It is there for the others to be measured against"),
      seats: z.array(council.personaSchema).nullable().describe("Null where they vary"),
      outcomes: names.nullable().describe("What a ruling may name, if not the brief's options"),
      panel: z.looseObject({}).describe("The JSON Schema of a request's panel"),
    }),
  ),
  members: z.array(
    z.object({
      id: text,
      aliases: names,
      method: text,
      lens: text,
      mandate: text,
      blind_spot: text,
    }),
  ),
  triads: z
    .array(z.object({ name: text, profile: text, members: names, keywords: names }))
    .describe("In the order in which they are looked up"),
  profiles: z.array(z.object({ name: text, members: names, default_triad: text, triads: names })),
});

export const deliveriesView = z.object({
  host: z.string().nullable().describe("Of callback_url, the rest of which may hold a secret"),
  items: z.array(
    z.object({
      revision: z.int(),
      event: z.enum(CALLBACK_EVENTS),
      state: z.enum(["pending", "delivered", "failed"]),
      tries: z.int(),
      last_result: z.string().nullable(),
      next_try_at: z.iso.datetime().nullable(),
    }),
  ),
});

export const annexView = standingView.extend({
  items: z.array(annexKinds({ id: cid, number: z.int(), ...council.actSchema.shape, at: time })),
  followed_by: names.describe("The ids of the councils that follow it"),
});

export const callerView = z.object({
  name: text,
  roles: z.array(roleSchema),
  has_key: z.boolean().describe("False on a service that has no API keys and no sign-in"),
  identity: council.identitySchema.optional(),
  workspace: text.describe("The one that this request was for, in which you have those roles"),
  workspaces: z.array(z.object({ name: text, roles: z.array(roleSchema) })),
  rules: z.object({
    providers: names.nullable(),
    require_template: z.boolean(),
    require_approval: z.array(council.approvableSchema),
    approvers: z.int(),
  }),
  may_approve: z
    .boolean()
    .optional()
    .describe("False without the role, and in a council that is your own where that is forbidden"),
});

export const keysView = z.object({ items: z.array(z.object({ did: text, current: z.boolean() })) });

export const problemSchema = z
  .looseObject({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string().describe("A stable name for the kind of problem"),
    detail: z.string(),
    errors: z
      .array(
        z.object({
          pointer: z.string(),
          detail: z.string(),
          reason: z.enum(REASONS).optional(),
          models: z
            .array(z.string())
            .optional()
            .describe("Those with no price, or the names that would have a provider"),
        }),
      )
      .optional(),
    unreadable: z
      .array(z.object({ file: z.int(), reason: z.string() }))
      .optional()
      .describe("The uploads that cannot be read, each by its place among them"),
  })
  .meta({ id: "Problem" });

export const defaultsView = z.object({
  models: modelsView.describe("Those of a request that names none"),
  download: z
    .string()
    .nullable()
    .describe("What the first council on the local model would download"),
});
