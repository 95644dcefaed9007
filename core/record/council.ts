// What a council is at one revision. `blocks.ts` says how it is stored.
import { z } from "zod";
import type { Held, Removed } from "../evidence/items.ts";
import type { Pack } from "../evidence/pack.ts";
import { meterSchema, metersSchema, type Meters } from "./budget.ts";
import type { CacheUse } from "./cache.ts";
import { protocolFields, type Call, type RoundHeading, type Submission } from "./call.ts";
import type { Gaps } from "./gaps.ts";
import type { Models } from "./models.ts";

/** Every format that this release reads, oldest first. */
export const formatSchema = z.enum(["council-manifest/1", "council-manifest/2"]);
export type FormatName = z.infer<typeof formatSchema>;

export const DEFAULT_WORKSPACE = "default";

const whole = z.int().nonnegative();
const strings = z.array(z.string());

export const statusSchema = z.enum(["draft", "in_progress", "blocked", "exhausted", "complete"]);
export type Status = z.infer<typeof statusSchema>;

/** The actor of a revision that no person asked for. */
export const SERVICE = "service";

/** Who a person is to the provider that signed them in. Their name may change, and this does not. */
export const identitySchema = z.strictObject({ issuer: z.string(), subject: z.string() });
export type Identity = z.infer<typeof identitySchema>;

export const causeSchema = z.strictObject({
  type: z.enum([
    "created",
    "edited",
    "started",
    "controller_answered",
    "round_finished",
    "replies_landed",
    "turns_skipped",
    "blocked",
    "exhausted",
    "completed",
    "paused",
    "resumed",
    "approved",
    "denied",
    "evidence_changed",
    "commented",
    "archived",
  ]),
  actor: z.string(),
  identity: identitySchema.optional(),
  note: z.string().nullable(),
});
export type Cause = z.infer<typeof causeSchema>;

export const briefSchema = z.strictObject({
  question: z.string(),
  options: strings,
  success_criteria: strings,
  constraints: strings,
  authority_boundary: z.string().nullable(),
  required_output: z.string().nullable(),
});
export type Brief = z.infer<typeof briefSchema>;

export const approvableSchema = z.enum(["panel", "ruling", "budget", "unsupported"]);

export const effortSchema = z.enum(["brief", "thorough"]);
export type Effort = z.infer<typeof effortSchema>;

export const readingModeSchema = z.enum(["index", "whole"]);

/** A template as it was when the council was made. Its standing evidence is given by the items' CIDs. */
const pinnedTemplateSchema = z.strictObject({
  name: z.string(),
  request: protocolFields,
  locked: strings,
  standing: z.array(z.strictObject({ id: z.string(), cid: z.string() })),
});
export type PinnedTemplate = z.infer<typeof pinnedTemplateSchema>;

/** The council that this one follows, and its ruling. No model is shown it. */
const followedSchema = z.strictObject({
  council_id: z.string(),
  option: z.string().nullable(),
  decision: z.string(),
  confidence: z.number(),
  /** This one takes its place, once it is complete. */
  is_superseded: z.boolean(),
  rehearsal: z.boolean(),
});

/** The rest of the request: how to deliberate, and the caller's own bookkeeping. */
export const setupSchema = z.strictObject({
  /** The request's `panel`, as it was given. */
  panel: protocolFields,
  /** What the protocol made of that and of the roster, which later settings cannot change. */
  seating: protocolFields,
  /** The attempts that were made by the councils that this one follows. */
  earlier_attempts: strings,
  require_approval: z.array(approvableSchema),
  reference: z.string().nullable(),
  /** Decides every shuffle. */
  seed: z.string(),
  effort: effortSchema,
  effort_by: z.enum(["caller", "service"]),
  /** How many claims one call of the checker is given. 0 if the council has no checker. */
  claims_per_check: whole,
  /** What is done with a pack that does not fit. */
  reading: readingModeSchema,
  /** The day on which it was created, in UTC, which its models are told. Null in format 1. */
  date: z.string().nullable(),
  template: pinnedTemplateSchema.optional(),
  followed: followedSchema.optional(),
  /** A date, or a time in UTC. */
  review_at: z.string().optional(),
  /** How many people must give each approval, if more than one. */
  approvers: whole.optional(),
});
export type Setup = z.infer<typeof setupSchema>;

export const previousVerdictSchema = z.strictObject({
  question: z.string(),
  option: z.string().nullable(),
  decision: z.string(),
  rationale: z.string(),
});
export type PreviousVerdict = z.infer<typeof previousVerdictSchema>;

export const personaSchema = z.strictObject({
  id: z.string(),
  expertise: z.string(),
  lens: z.string(),
  mandate: z.string(),
  blind_spot: z.string(),
});
export type Persona = z.infer<typeof personaSchema>;

/** Who sits, and what they choose between. */
export const panelSchema = z.strictObject({
  personas: z.array(personaSchema),
  options: strings,
  /** What else a protocol settles before its first round, such as the rule that chose the seats. */
  details: protocolFields.optional(),
});
export type Panel = z.infer<typeof panelSchema>;

/** In bytes: the most that one reader is given, and the most of their picks that a turn is shown. */
const readingSchema = z.strictObject({
  stretch: whole,
  room: whole,
  one_pick: z.literal(true).optional(),
});
export type Reading = z.infer<typeof readingSchema>;

/** What every call is shown in place of a pack that does not fit. Each list holds ids. */
export const indexSchema = z.strictObject({
  /** The items that it lists, and the passages whose headings it gives. */
  listed: strings,
  landmarks: strings,
  /** How it gives the other items: each by name, or by their folders down to this depth. Not in format 1. */
  rest: z.union([z.literal("named"), whole]).optional(),
  /** The passages that it holds in full. */
  passages: strings,
  /** The tokens that a turn has for further passages. */
  room: whole,
  /** Only if the pack is read whole. */
  reading: readingSchema.optional(),
});
export type Index = z.infer<typeof indexSchema>;

export const rulingSchema = z.looseObject({
  option: z.string().nullable(),
  decision: z.string(),
  rationale: z.string(),
  confidence: z.number().describe("Self-reported, from 0 to 1"),
  citations: strings,
  assumptions: strings,
  next_actions: strings,
});
export type Ruling = z.infer<typeof rulingSchema>;

export const dissentSchema = z.looseObject({
  persona_id: z.string(),
  option: z.string().nullable(),
  rationale: z.string(),
  citations: strings,
});
export type Dissent = z.infer<typeof dissentSchema>;

const verdictSchema = z.strictObject({ ruling: rulingSchema, dissent: z.array(dissentSchema) });
export type Verdict = z.infer<typeof verdictSchema>;

export const actSchema = z.strictObject({
  actor: z.string(),
  identity: identitySchema.optional(),
  at: whole,
  note: z.string().nullable(),
});
export type Act = z.infer<typeof actSchema>;

export const approvalSchema = z.strictObject({
  id: z.string(),
  gate: z.string(),
  epoch: whole,
  subject: z.enum(["panel", "ruling"]),
  status: z.enum(["pending", "approved", "denied", "void"]),
  reason: z.string(),
  proposal: z.union([panelSchema, verdictSchema]),
  decided: actSchema.nullable(),
  /** Where it takes several people: those who approved it before the one who decided it. */
  endorsed: z.array(actSchema).optional(),
});
export type Approval = z.infer<typeof approvalSchema>;

/** What a person said to let a blocked council go on. */
export const answerSchema = actSchema.extend({
  gate: z.string(),
  epoch: whole,
  answer: z.string().nullable(),
  accept_risk: z.boolean(),
});
export type Answer = z.infer<typeof answerSchema>;

const byWhom = { actor: z.string(), at: whole };

/** What a person says or decides about comments. Their order is that of their revisions. */
export const personsActSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("comment"), ...byWhom, id: z.string(), text: z.string() }),
  /** The ruling of this submission, by its CID, is set aside, since a comment came after it. */
  z.strictObject({ kind: z.literal("rule_again"), ...byWhom, ruling: z.string() }),
  /** A ruling may stand though it does not answer the comments so far. */
  z.strictObject({ kind: z.literal("let_stand"), ...byWhom }),
]);
export type PersonsAct = z.infer<typeof personsActSchema>;

/** Another council that had been started on the same question and pack, as it then stood. */
export const earlierCouncilSchema = z.strictObject({
  council_id: z.string(),
  status: statusSchema,
  option: z.string().nullable(),
});
export type EarlierCouncil = z.infer<typeof earlierCouncilSchema>;

/** Turns that the council can do without, and did: checks of claims, or a second ruling. */
export const skipSchema = z.strictObject({ epoch: whole, turns: strings, why: z.string() });
export type Skip = z.infer<typeof skipSchema>;

export const blockerSchema = z.strictObject({
  kind: z.enum([
    "approval",
    "clarification",
    "missing_evidence",
    "deadlock",
    "provider",
    "invalid_reply",
    "paused",
    "fault",
    "unanswered",
    "spending_limit",
  ]),
  message: z.string(),
});
export type Blocker = z.infer<typeof blockerSchema>;

/** It stopped the council from outside its protocol, at any moment, and a plain resume goes on. */
export const isInterruption = (blocker: Blocker | null): boolean =>
  ["paused", "fault", "spending_limit"].includes(blocker?.kind ?? "");

export const exhaustionSchema = z.strictObject({
  meter: meterSchema,
  /** The least value of that limit under which the next call fits. */
  needed: whole,
  /** New totals for each limit that is too low to finish under. */
  suggested: metersSchema.partial(),
  /** Those that also leave room to check its claims. Absent if it has no checker. */
  with_checks: metersSchema.partial().optional(),
});
export type Exhaustion = z.infer<typeof exhaustionSchema>;

export interface Round extends RoundHeading {
  epoch: number;
  evidence_pack_id: string;
  superseded: boolean;
  submissions: Submission[];
}

/** A status, with the fields that only it may have. */
export type StatusFields =
  | { status: "draft" | "in_progress"; blocker: null; exhaustion: null; ruling: null; dissent: [] }
  | { status: "blocked"; blocker: Blocker; exhaustion: null; ruling: null; dissent: [] }
  | { status: "exhausted"; blocker: null; exhaustion: Exhaustion; ruling: null; dissent: [] }
  | { status: "complete"; blocker: null; exhaustion: null; ruling: Ruling; dissent: Dissent[] };

export type Council = StatusFields & {
  format: FormatName;
  council_id: string;
  workspace: string;
  protocol: { name: string; version: number };
  evidence_pack_id: string;
  /** Null if no item was ever removed. */
  removed: Removed[] | null;
  /** Null if the pack is shown whole. */
  index: Index | null;
  /** Rises with each change of pack or question. */
  epoch: number;
  /** The epoch that the last rewording of the question began, or 0. */
  reworded_in: number;
  /** Failures from before this revision no longer count against a turn's tries. */
  tries_since: number;
  follows: string | null;
  previous_verdict: PreviousVerdict | null;
  archived: boolean;
  rehearsal: boolean;
  brief: Brief;
  setup: Setup;
  models: Models;
  budget: Meters;
  spend: Meters;
  cache: CacheUse | null;
  panel: Panel;
  rounds: Round[];
  controller_turns: Submission[];
  checks: Submission[];
  readings: Submission[];
  skips: Skip[];
  approvals: Approval[];
  answers: Answer[];
  acts: PersonsAct[];
  /** The latest first. Null if there were none. */
  earlier_councils: EarlierCouncil[] | null;
};

/** The CIDs of the blocks, other than evidence and submissions, that a request may quote. */
export type Sources = Partial<Record<"brief" | "panel" | "previous_verdict", string | null>>;

/** A committed revision. */
export type Manifest = Council & {
  manifest_id: string;
  parent_manifest_id: string | null;
  revision: number;
  created_at: number;
  cause: Cause;
  /** The calls settled since the parent. */
  calls: string[];
  sources: Sources;
  /** Only if blocks of its council are withheld or erased. Each of those is then a stand-in. */
  gaps?: Gaps;
};

/** All that the next step depends on. */
export interface State<
  C extends Council = Council & Partial<Pick<Manifest, "sources" | "created_at" | "cause">>,
> {
  council: C;
  pack: Pack;
  calls: Call[];
}

/** As much of that as needs no pack. */
export type Journalled<C extends Council = Council> = Omit<State<C>, "pack">;

/** A revision that is yet to be committed. */
export interface Change {
  council: Council;
  cause: Cause;
}

const open = { blocker: null, exhaustion: null, ruling: null, dissent: [] as [] };

export const statusFields = {
  draft: { ...open, status: "draft" } satisfies StatusFields,
  inProgress: { ...open, status: "in_progress" } satisfies StatusFields,
  blocked: (blocker: Blocker): StatusFields => ({ ...open, status: "blocked", blocker }),
  exhausted: (exhaustion: Exhaustion): StatusFields => ({
    ...open,
    status: "exhausted",
    exhaustion,
  }),
  complete: (verdict: Verdict): StatusFields => ({ ...open, status: "complete", ...verdict }),
};

export const submissionsOf = ({
  readings,
  controller_turns,
  rounds,
  checks,
}: Council): Submission[] => [
  ...readings,
  ...controller_turns,
  ...rounds.flatMap((round) => round.submissions),
  ...checks,
];

export const currentRounds = ({ rounds }: Council): Round[] =>
  rounds.filter((round) => !round.superseded);

export const isFull = (round: Round): boolean => round.submissions.length === round.seats.length;

export const heldBy = ({ council, pack }: State): Held => ({
  items: pack.items,
  removed: council.removed ?? [],
});
