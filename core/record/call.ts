import { z } from "zod";
import { unsupportedIn } from "../claims/marks.ts";
import { cacheUseSchema, sharedStartSchema } from "./cache.ts";
import { amountSchema, dialectSchema, reasoningEffortSchema, usageSchema } from "./models.ts";

const whole = z.int().nonnegative();
const strings = z.array(z.string());

/** Fields that only a protocol knows. Their keys come from its schemas, never from a user. */
export const protocolFields = z.record(z.string(), z.unknown());

export const outcomeSchema = z.enum([
  // A reply came.
  "answered", // It passed every check.
  "flawed", // It passed the hard checks only.
  "looks_up", // It asked for look-ups, or for none, before its answer.
  "invalid", // It failed a hard check.
  "truncated", // It ran into the output cap.
  "refused", // The model or a content filter declined.
  "overflow", // The model did not see the whole request.
  // No reply came.
  "failed", // A fault that may pass.
  "timed_out", // The provider's deadline ended it.
  "rejected", // A fault that will not pass, such as a bad key.
  "unsupported_format",
  "unsupported_cap",
  "unsupported_marks",
  "cap_too_high",
  "cut_off", // The council's time limit ended it.
  "lost", // Its worker died.
  "unsent", // The model could not be made ready, so nothing left.
]);
export type Outcome = z.infer<typeof outcomeSchema>;

export const roundHeadingSchema = z.strictObject({
  number: whole,
  kind: z.string(),
  /** Whether the round counts against `max_rounds`. */
  counted: z.boolean(),
  /** No request of the round holds any seat's answer. */
  blind: z.boolean(),
  /** Set if the round counts against `max_attempts`: a digest of the question and pack that it is held on. */
  attempt: z.string().nullable(),
  /** The personas whose submissions make the round full. */
  seats: z.array(z.string()),
});
export type RoundHeading = z.infer<typeof roundHeadingSchema>;

export const askedSchema = z.strictObject({ tool: z.enum(["search", "read"]), input: z.string() });
export type Asked = z.infer<typeof askedSchema>;

export const lookUpSchema = askedSchema.extend({
  /** How many passages it matched. */
  matched: whole,
  /** Those that it brought into view, and the best of those that were in view already. */
  found: z.array(z.string()),
  known: z.array(z.string()),
});
export type LookUp = z.infer<typeof lookUpSchema>;

/** Whom a call works for. Only a seat's has a position, and only a controller's can write the ruling. */
const callRoleSchema = z.enum(["seat", "controller", "checker", "reader"]);
export type CallRole = z.infer<typeof callRoleSchema>;

/** A checker and a reader are shown only the passages that they work on. */
export const seesPack = ({ role }: { role: CallRole }): boolean =>
  role === "seat" || role === "controller";

/** The fields of a call that are no links. */
export const callFactsSchema = z.strictObject({
  council_id: z.string(),
  /** The head when the call was reserved, which gives the budget and prices in force. */
  revision: whole,
  epoch: whole,
  turn: z.string(),
  try: whole,
  /** Its place among the council's calls, from 1, taken under the lock. Null in format 1. */
  sequence: whole.nullable(),
  /** The sequence of each earlier call that had no ending then, and so counted at its reservation. */
  pending: z.array(whole),
  /** The kind of its turn, such as "analysis". */
  kind: z.string(),
  role: callRoleSchema,
  seat: z.string(),
  round: roundHeadingSchema.nullable(),
  model: z.string(),
  /** The model that the provider says answered. */
  answered_by: z.string().nullable(),
  settings: dialectSchema.extend({
    output_cap: whole,
    temperature: z.number().nullable(),
    reasoning_effort: reasoningEffortSchema.nullable(),
  }),
  shared: sharedStartSchema.nullable(),
  /** Made for this call, at the asking of the one before. */
  look_ups: z.array(lookUpSchema),
  /** The passages that its request holds beyond an index. */
  shown: z.array(z.string()),
  reserved: amountSchema,
  /** Back-off before the call, which counts as time at work. */
  waited_ms: whole,
  started_at: whole,
  ended_at: whole,
  outcome: outcomeSchema,
  problems: z.array(z.string()),
  retry_after_ms: whole.nullable(),
  usage: usageSchema.nullable(),
  cache: cacheUseSchema.nullable(),
  charged: amountSchema,
  /** The charge is not simply what the provider reported. */
  estimated: z.boolean(),
  /** The provider billed more than was reserved. */
  overrun: z.boolean(),
  reply: z
    .strictObject({ text: z.string(), accepted: z.tuple([whole, whole]).nullable() })
    .nullable(),
});

export type CallFacts = z.infer<typeof callFactsSchema> & { evidence_pack_id: string };

/** A line of the journal. An open call reads as `lost` until its worker says otherwise. */
export interface Call extends CallFacts {
  id: string;
  submission: Submission | null;
  /** Set exactly while the call is open. */
  lease_until: number | null;
}

export type Ending = Pick<
  CallFacts,
  | "outcome"
  | "problems"
  | "answered_by"
  | "retry_after_ms"
  | "usage"
  | "cache"
  | "charged"
  | "estimated"
  | "overrun"
  | "reply"
>;

export const isOpen = (call: Call): boolean => call.lease_until !== null;

/** The outcomes that follow from what was asked or written, as against how the provider behaved. */
export const REPLIES: Outcome[] = [
  "answered",
  "flawed",
  "invalid",
  "truncated",
  "refused",
  "overflow",
];

export const callsOfTurn = (calls: Call[], epoch: number, turn: string): Call[] =>
  calls.filter((call) => call.epoch === epoch && call.turn === turn);

export const turnOf = ({ epoch, turn }: Pick<Call, "epoch" | "turn">): string => `${epoch}/${turn}`;

/** The tries of each turn, under its `turnOf`. */
export function byTurn<One extends Call>(calls: One[]): Map<string, One[]> {
  const turns = new Map<string, One[]>();
  for (const call of calls) turns.set(turnOf(call), [...(turns.get(turnOf(call)) ?? []), call]);
  return turns;
}

/** Look-ups begin a new stage of a turn, in which the failures of the last do not count. */
export const sinceLookUps = (tries: Call[]): Call[] =>
  tries.slice(tries.findLastIndex((call) => call.outcome === "looks_up") + 1);

/** A reply that was sent back only for its claims stands, with their marks, if its repair gets no reply. */
function despiteFailedRepair(tries: Call[]): Call | undefined {
  const at = tries.findIndex((call) => call.outcome === "flawed");
  const flawed = tries[at];
  const marked = unsupportedIn(flawed?.submission?.derived.marks).length;
  // A call that is open, or was lost, may yet get its reply.
  const repair = tries.slice(at + 1).find(({ outcome }) => outcome !== "lost");
  return flawed?.problems.length === marked && repair && !REPLIES.includes(repair.outcome)
    ? flawed
    : undefined;
}

/** The call whose reply stands for a turn. A flawed reply stands once a repair has been tried. */
function acceptedCall(tries: Call[]): Call | undefined {
  const replies = sinceLookUps(tries).filter((call) => REPLIES.includes(call.outcome));
  const answered = replies.find((call) => call.outcome === "answered");
  if (answered) return answered;
  const standing = despiteFailedRepair(sinceLookUps(tries));
  if (standing) return standing;
  const firstFlawed = replies.findIndex((call) => call.outcome === "flawed");
  const repairTried = firstFlawed >= 0 && firstFlawed < replies.length - 1;
  // A third reply has no repair left to earn.
  const noRepairLeft = replies.length >= 3;
  return repairTried || noRepairLeft
    ? replies.findLast((call) => call.outcome === "flawed")
    : undefined;
}

/** The call that stands for each finished turn. */
export const acceptedCalls = (calls: Call[]): Call[] =>
  [...byTurn(calls).values()].flatMap((tries) => acceptedCall(tries) ?? []);

export const partSchema = z.strictObject({
  role: z.enum(["system", "user", "assistant"]),
  kind: z.enum(["instruction", "brief", "evidence", "submission", "look_up", "comment", "repair"]),
});

/** A piece of a request. `source` is the CID of the block that its words came from. */
export type Part = z.infer<typeof partSchema> & { text: string; source: string | null };

export interface Message {
  role: Part["role"];
  content: string;
}

/** Neighbouring parts of one role make one message, with a blank line between them. */
export function messagesOf(parts: Part[]): Message[] {
  const messages: Message[] = [];
  for (const { role, text } of parts) {
    const last = messages.at(-1);
    if (last?.role === role) last.content += `\n\n${text}`;
    else messages.push({ role, content: text });
  }
  return messages;
}

export const submissionSchema = z.strictObject({
  epoch: whole,
  turn: z.string(),
  try: whole,
  persona_id: z.string(),
  model: z.string(),
  answered_by: z.string().nullable(),
  reply: protocolFields,
  /** What code worked out about the reply. Where the two differ, this counts. */
  derived: protocolFields,
  warnings: strings,
  /** All of its turn's, and the passages that it was shown beyond an index. */
  look_ups: z.array(lookUpSchema),
  shown: strings,
});
export type SubmissionFacts = z.infer<typeof submissionSchema>;
export type Submission<Reply = SubmissionFacts["reply"]> = Omit<SubmissionFacts, "reply"> & {
  id: string;
  reply: Reply;
};
