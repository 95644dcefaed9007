// From what came back over HTTP to the call's outcome and charge.
import { clip } from "../../core/base/text.ts";
import { atReservation, chargeFor, type Charge } from "../../core/engine/turn/charge.ts";
import { wasCut } from "../../core/engine/turn/cut.ts";
import { judgeTurn, withoutReasoning } from "../../core/engine/turn/judge.ts";
import type { ModelRequest } from "../../core/engine/turn/request.ts";
import type { Ending, Outcome, SubmissionFacts } from "../../core/record/call.ts";
import { NOTHING } from "../../core/record/models.ts";
import type { Exchange } from "./client.ts";
import { readCompletion, type Completion } from "./completion.ts";
import { faultOf, type Fault } from "./faults.ts";
import { maskedLine, type Mask } from "./mask.ts";
import type { Profile } from "./profiles.ts";

export interface Ended extends Ending {
  /** Set when the reply passed the hard checks. */
  answer: Pick<SubmissionFacts, "reply" | "derived" | "warnings"> | null;
  isRateLimit?: boolean;
}

/** In characters. It keeps a call's block under 1 MiB, and no reply within its cap comes near it. */
const LONGEST_REPLY = 200_000;

export const FREE: Charge = {
  usage: null,
  cache: null,
  charged: NOTHING,
  estimated: false,
  overrun: false,
};

/** An ending with no reply. */
export function failure(outcome: Outcome, problem: string, charge: Charge): Ended {
  const blank = { answered_by: null, retry_after_ms: null, reply: null, answer: null };
  return { ...blank, ...charge, outcome, problems: [problem] };
}

export interface CallContext {
  request: ModelRequest;
  profile: Profile;
  mask: Mask;
}

const quoted = ({ mask }: CallContext, words: string): string => maskedLine(mask, words, 600);

/** JSON may spell any character as an escape, which would hide a key from the mask. */
const plainAscii = (text: string): string =>
  text.replace(/\\(?:u00([2-7][\da-f])|.)/gi, (escape, hex?: string) => {
    const char = hex ? String.fromCharCode(Number.parseInt(hex, 16)) : "";
    return /^[\w+/=.~-]$/.test(char) ? char : escape;
  });

const kept = ({ mask }: CallContext, text: string): string =>
  clip(mask(plainAscii(text)), LONGEST_REPLY).toWellFormed();

function faulted(context: CallContext, fault: Fault, charge: Charge): Ended {
  const { message, written, retryAfterMs, isRateLimit } = fault;
  const hasNoMarks = !["breakpoint", "cache_control"].includes(context.request.model.cache);
  const outcome = fault.outcome === "unsupported_marks" && hasNoMarks ? "rejected" : fault.outcome;
  const billed = written !== null && charge === FREE ? atReservation(context.request) : charge;
  return {
    ...failure(outcome, quoted(context, message), billed),
    retry_after_ms: retryAfterMs,
    isRateLimit,
    reply: written ? { text: kept(context, withoutReasoning(written)), accepted: null } : null,
  };
}

/** A protocol's check may throw. The reply is paid for, so it is recorded all the same. */
function judgeSafely(request: ModelRequest, text: string): ReturnType<typeof judgeTurn> {
  try {
    return judgeTurn(request, text);
  } catch (error) {
    const problem = clip(`Council itself failed to check the reply: ${String(error)}`, 400);
    return { outcome: "invalid", problems: [problem], looksUp: false };
  }
}

function completed(
  context: CallContext,
  { content, usage }: Completion,
  response: Exchange & { kind: "response" },
): Ended {
  const { request } = context;
  const charge = chargeFor(request, usage, "text" in content ? content.text : "");
  if (content.kind === "error") {
    const fault = faultOf(response.status, response.headers, content.error);
    return faulted(context, fault, content.begun || usage?.input ? charge : FREE);
  }
  if (content.kind === "none") {
    const body = typeof response.body === "string" ? response.body : JSON.stringify(response.body);
    return failure(
      "failed",
      quoted(context, `The provider's reply is no completion: ${body}`),
      charge,
    );
  }

  const text = kept(context, content.text);
  const unanswered = (outcome: Outcome, problem: string): Ended => ({
    ...failure(outcome, problem, charge),
    reply: { text: content.kind === "text" && content.doubtful ? "" : text, accepted: null },
  });
  if (content.kind === "refused") {
    return unanswered("refused", quoted(context, `The model declined: ${content.why}`));
  }
  const cut = wasCut(request, usage?.input ?? 0);
  if (cut === "perhaps" && context.profile.may_cut)
    return unanswered(
      "invalid",
      `The server counted ${usage?.input} tokens, as it does when it cuts a request. The reply itself may be sound.`,
    );
  if (cut === "yes") {
    const read = `The server read only ${usage?.input} tokens of the request`;
    return unanswered(
      "overflow",
      `${read}, so the model did not see it all. Give it a larger context.`,
    );
  }
  if (content.kind === "truncated") {
    return unanswered(
      "truncated",
      `The reply was cut off at its cap of ${request.outputCap} tokens.`,
    );
  }

  const judged = judgeSafely(request, text);
  const problems = judged.problems.map((problem) => context.mask(problem).toWellFormed());
  if (judged.outcome === "invalid") return { ...unanswered("invalid", ""), problems };
  const { outcome, accepted, reply, derived } = judged;
  if (judged.looksUp)
    return { ...unanswered("looks_up", ""), problems: [], reply: { text, accepted } };
  const answer = { reply, derived, warnings: problems };
  return { ...unanswered(outcome, ""), problems, reply: { text, accepted }, answer };
}

export function endingOf(context: CallContext, exchange: Exchange): Ended {
  if (exchange.kind === "broken") {
    const problem = quoted(context, `The connection failed: ${exchange.message}`);
    return failure("failed", problem, exchange.sent ? atReservation(context.request) : FREE);
  }
  if (exchange.status >= 300) {
    return faulted(context, faultOf(exchange.status, exchange.headers, exchange.body), FREE);
  }
  const completion = readCompletion(exchange.body, context.profile.states_cost);
  const answered_by = completion.model && clip(quoted(context, completion.model), 200);
  return { ...completed(context, completion, exchange), answered_by };
}
