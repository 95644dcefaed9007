// The blocks of format 1. What is stored may not change. How it is read as today's types may, in the codecs.
import { z } from "zod";
import { link } from "../base/link.ts";
import {
  BARE_ROOT,
  type Blocks,
  type CallBlock,
  type ManifestBlock,
  type RequestBlock,
  type Root,
} from "../record/blocks.ts";
import { DEFAULT_WORKSPACE, type Setup } from "../record/council.ts";
import type { Models } from "../record/models.ts";

const [map, list] = [z.strictObject, z.array];
const [text, flag, count] = [z.string(), z.boolean(), z.int().nonnegative()];
const [texts, links] = [list(text), list(link)];
const protocolFields = z.record(text, z.unknown());

/** These fields, all of one type. */
const each = <Name extends string, Type extends z.ZodType>(type: Type, ...names: Name[]) =>
  Object.fromEntries(names.map((name) => [name, type])) as Record<Name, Type>;

const amount = { tokens: count, cost_micros: count.nullable() };
const meters = map({
  ...amount,
  ...each(count, "rounds", "elapsed_ms", "tool_calls", "model_calls", "attempts"),
});
const heading = {
  number: count,
  kind: text,
  counted: flag,
  blind: flag,
  attempt: text.nullable(),
  seats: texts,
};
const dialect = {
  format: z.enum(["json_schema", "json_object", "prompt"]),
  cap_field: z.enum(["max_completion_tokens", "max_tokens"]),
};
const lookUps = list(
  map({
    tool: z.enum(["search", "read"]),
    input: text,
    matched: count,
    found: texts,
    known: texts,
  }),
);
const turn = {
  epoch: count,
  turn: text,
  try: count,
  model: text,
  answered_by: text.nullable(),
  look_ups: lookUps,
  shown: texts,
};
const act = { actor: text, at: count, note: text.nullable() };

const panel = map({
  personas: list(map(each(text, "id", "expertise", "lens", "mandate", "blind_spot"))),
  options: texts,
  details: protocolFields.optional(),
});
const position = { option: text.nullable(), rationale: text, citations: texts };
const ruling = z.looseObject({
  ...position,
  decision: text,
  confidence: z.number(),
  assumptions: texts,
  next_actions: texts,
});
const dissent = z.looseObject({ persona_id: text, ...position });

const pinnedModel = map({
  ...each(text, "name", "provider", "model"),
  price: list(
    map(each(count, "above_tokens", "input", "cached_input", "cache_write", "output")),
  ).nullable(),
  context_window: count.nullable(),
  reasoning_tokens: count,
  temperature: z.number().nullable(),
  dialect: map(dialect),
  rehearsal: flag,
});

const models = map({
  default: text,
  seats: texts,
  controller: text.nullable(),
  fallback: texts,
  pinned: list(pinnedModel),
});

const setup = map({
  ...each(protocolFields, "panel", "seating"),
  earlier_attempts: texts,
  require_approval: list(z.enum(["panel", "ruling", "budget"])),
  reference: text.nullable(),
  seed: text,
});

const manifest = map({
  format: z.literal("council-manifest/1"),
  council_id: text.regex(/^\w[\w-]{0,63}$/, "must be an ASCII word"),
  revision: z.int().positive(),
  status: z.enum(["draft", "in_progress", "blocked", "exhausted", "complete"]),
  protocol: map({ name: text, version: count }),
  follows: text.regex(/^baf[ky]rei[a-z2-7]{52}$/, "must be a CID").nullable(),
  exhaustion: map({ meter: meters.keyof(), needed: count, suggested: meters.partial() }).nullable(),
  rounds: list(
    map({ ...heading, epoch: count, evidence_pack_id: link, superseded: flag, submissions: links }),
  ),
  ...each(count, "created_at", "epoch", "reworded_in", "tries_since"),
  ...each(flag, "archived", "rehearsal"),
  ...each(meters, "budget", "spend"),
  ...each(link, "evidence_pack_id", "cause", "brief", "setup", "models", "panel"),
  ...each(link.nullable(), "parent_manifest_id", "index", "previous_verdict", "blocker", "ruling"),
  ...each(links, "controller_turns", "calls", "dissent", "approvals", "answers"),
});

// prettier-ignore
const outcome = z.enum([
  "answered", "flawed", "looks_up", "invalid", "truncated", "refused", "overflow", "failed", "timed_out",
  "rejected", "unsupported_format", "unsupported_cap", "cap_too_high", "cut_off", "lost", "unsent",
]);

// prettier-ignore
const cause = z.enum([
  "created", "edited", "started", "controller_answered", "round_finished", "replies_landed", "blocked",
  "exhausted", "completed", "paused", "resumed", "approved", "denied", "evidence_changed", "archived",
]);

const call = map({
  ...turn,
  ...each(text, "council_id", "seat"),
  ...each(count, "revision", "waited_ms", "started_at", "ended_at"),
  ...each(map(amount), "reserved", "charged"),
  ...each(flag, "estimated", "overrun"),
  ...each(link, "evidence_pack_id", "request"),
  round: map(heading).nullable(),
  settings: map({ ...dialect, output_cap: count, temperature: z.number().nullable() }),
  outcome,
  problems: texts,
  retry_after_ms: count.nullable(),
  usage: map(each(count, "input", "cached_input", "cache_write", "output", "reasoning")).nullable(),
  reply: map({ text, accepted: z.tuple([count, count]).nullable() }).nullable(),
  submission: link.nullable(),
});

const part = map({
  role: z.enum(["system", "user", "assistant"]),
  kind: z.enum(["instruction", "brief", "evidence", "submission", "look_up", "repair"]),
  source: link.nullable(),
  text: link,
});

// On its way to the store, a value meets the schema too. So what format 1 cannot hold is refused, and not dropped.
export const BLOCKS_1: Blocks = {
  root: z.codec(
    map({ format: z.literal("council-bundle/1"), head: link, receipts: links }),
    z.custom<Root>(),
    {
      decode: ({ head, receipts }) => ({ ...BARE_ROOT, head, receipts }),
      encode: ({ head, receipts }) => ({ head, receipts, format: "council-bundle/1" as const }),
    },
  ),
  manifest: z.codec(manifest, z.custom<ManifestBlock>(), {
    decode: (stored) => ({
      ...stored,
      workspace: DEFAULT_WORKSPACE,
      acts: [],
      checks: [],
      readings: [],
      removed: null,
      earlier_councils: null,
      skips: [],
      cache: null,
    }),
    encode: ({
      workspace: _workspace,
      acts: _acts,
      checks: _checks,
      readings: _readings,
      removed: _removed,
      earlier_councils: _earlier,
      skips: _skips,
      cache: _cache,
      ...rest
    }) => rest as z.infer<typeof manifest>,
  }),
  call: z.codec(call, z.custom<CallBlock>(), {
    decode: (stored): CallBlock => ({
      ...stored,
      sequence: null,
      pending: [],
      settings: { ...stored.settings, cache_marks: true, reasoning_effort: null },
      shared: null,
      cache: null,
      // Outside a round, a turn's key is its kind and a number.
      kind: stored.round?.kind ?? stored.turn.replace(/-\d+$/, ""),
      role: stored.round && stored.seat !== "controller" ? "seat" : "controller",
    }),
    encode: ({
      sequence: _sequence,
      pending: _pending,
      kind: _kind,
      role: _role,
      shared: _shared,
      cache: _cache,
      settings: { cache_marks: _marks, reasoning_effort: _effort, ...settings },
      ...rest
    }) => ({ ...rest, settings }) as z.infer<typeof call>,
  }),
  request: z.codec(map({ parts: list(part), schema: link }), z.custom<RequestBlock>(), {
    decode: (stored) => ({ ...stored, envelope: null }),
    encode: ({ parts, schema }) => ({ parts: parts as z.infer<typeof part>[], schema }),
  }),
  submission: map({
    ...turn,
    persona_id: text,
    reply: protocolFields,
    derived: protocolFields,
    warnings: texts,
  }),
  fields: {
    cause: map({ type: cause, actor: text, note: text.nullable() }),
    brief: map({
      question: text,
      ...each(texts, "options", "success_criteria", "constraints"),
      ...each(text.nullable(), "authority_boundary", "required_output"),
    }),
    setup: z.codec(setup, z.custom<Setup>(), {
      decode: (stored): Setup => ({
        ...stored,
        effort: "brief",
        effort_by: "service",
        claims_per_check: 0,
        reading: "index",
        date: null,
      }),
      encode: ({
        effort: _effort,
        effort_by: _by,
        claims_per_check: _claims,
        reading: _reading,
        date: _date,
        ...rest
      }) => rest as z.infer<typeof setup>,
    }),
    models: z.codec(models, z.custom<Models>(), {
      decode: (stored) => ({
        ...stored,
        checker: null,
        pinned: stored.pinned.map((one) => ({
          ...one,
          small: true,
          cache: "none" as const,
          reasoning_effort: null,
          dialect: { ...one.dialect, cache_marks: true },
        })),
      }),
      encode: ({ checker: _checker, pinned, ...rest }) => ({
        ...rest,
        pinned: pinned.map(
          ({
            small: _small,
            cache: _cache,
            reasoning_effort: _effort,
            dialect: { cache_marks: _marks, ...dialect },
            ...one
          }) => ({ ...one, dialect }),
        ),
      }),
    }),
    panel,
    index: map({ ...each(texts, "listed", "landmarks", "passages"), room: count }),
    previous_verdict: map({
      ...each(text, "question", "decision", "rationale"),
      option: text.nullable(),
    }),
    removed: z.never(),
    earlier_councils: z.never(),
    blocker: map({
      kind: z.enum([
        "approval",
        "clarification",
        "missing_evidence",
        "deadlock",
        "provider",
        "invalid_reply",
        "paused",
      ]),
      message: text,
    }),
    ruling,
  },
  lists: {
    dissent,
    approvals: map({
      ...each(text, "id", "gate", "reason"),
      epoch: count,
      subject: z.enum(["panel", "ruling"]),
      status: z.enum(["pending", "approved", "denied", "void"]),
      proposal: z.union([panel, map({ ruling, dissent: list(dissent) })]),
      decided: map(act).nullable(),
    }),
    answers: map({ ...act, gate: text, epoch: count, answer: text.nullable(), accept_risk: flag }),
    skips: z.never(),
    acts: z.never(),
  },
};
