// From what came back over HTTP to the call's outcome and charge.
import type { Ending, Outcome } from "../../core/call.ts";
import type { SubmissionFacts } from "../../core/council.ts";
import { NOTHING } from "../../core/models.ts";
import { clip, oneLine } from "../../core/text.ts";
import { atReservation, chargeFor, wasCut, type Charge } from "../../core/turn/charge.ts";
import { judge, withoutReasoning } from "../../core/turn/judge.ts";
import type { ModelRequest } from "../../core/turn/request.ts";
import type { Exchange } from "./client.ts";
import { readCompletion, type Completion } from "./completion.ts";
import { faultOf, type Fault } from "./faults.ts";
import { maskLookalikes, type Mask } from "./mask.ts";

export interface Ended extends Ending {
  /** Set when the reply passed the hard checks. */
  answer: Pick<SubmissionFacts, "reply" | "derived" | "warnings"> | null;
}

/** In characters. It keeps a call's block under 1 MiB, and no reply within its cap comes near it. */
const LONGEST_REPLY = 200_000;

export const FREE: Charge = { usage: null, charged: NOTHING, estimated: false, overrun: false };

/** An ending with no reply. */
export function failure(outcome: Outcome, problem: string, charge: Charge): Ended {
  const blank = { answered_by: null, retry_after_ms: null, reply: null, answer: null };
  return { ...blank, ...charge, outcome, problems: [problem] };
}

export interface Reading {
  request: ModelRequest;
  statesCost: boolean;
  mask: Mask;
}

/** A provider's words, fit to store and to show. Masked before they are cut, so no half key is left. */
const quoted = ({ mask }: Reading, words: string): string =>
  clip(oneLine(maskLookalikes(mask(words))), 600).toWellFormed();

/** JSON may spell any character as an escape, which would hide a key from the mask. */
const plainAscii = (text: string): string =>
  text.replace(/\\(?:u00([2-7][\da-f])|.)/gi, (escape, hex?: string) => {
    const char = hex ? String.fromCharCode(Number.parseInt(hex, 16)) : "";
    return /^[\w+/=.~-]$/.test(char) ? char : escape;
  });

const kept = ({ mask }: Reading, text: string): string =>
  clip(mask(plainAscii(text)), LONGEST_REPLY).toWellFormed();

function faulted(reading: Reading, fault: Fault, charge: Charge): Ended {
  const { outcome, message, written, retryAfterMs } = fault;
  const billed = written !== null && charge === FREE ? atReservation(reading.request) : charge;
  return {
    ...failure(outcome, quoted(reading, message), billed),
    retry_after_ms: retryAfterMs,
    reply: written ? { text: kept(reading, withoutReasoning(written)), accepted: null } : null,
  };
}

function completed(
  reading: Reading,
  { content, usage }: Completion,
  response: Exchange & { kind: "response" },
): Ended {
  const { request } = reading;
  const charge = chargeFor(request, usage, "text" in content ? content.text : "");
  if (content.kind === "error") {
    const fault = faultOf(response.status, response.headers, content.error);
    return faulted(reading, fault, content.begun || usage?.input ? charge : FREE);
  }
  if (content.kind === "none") {
    const body = typeof response.body === "string" ? response.body : JSON.stringify(response.body);
    return failure(
      "failed",
      quoted(reading, `The provider's reply is no completion: ${body}`),
      charge,
    );
  }

  const text = kept(reading, content.text);
  const unanswered = (outcome: Outcome, problem: string): Ended => ({
    ...failure(outcome, problem, charge),
    reply: { text: content.kind === "text" && content.doubtful ? "" : text, accepted: null },
  });
  if (content.kind === "refused") {
    return unanswered("refused", quoted(reading, `The model declined: ${content.why}`));
  }
  if (wasCut(request, usage?.input ?? 0)) {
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

  const judged = judge(request, text);
  const problems = judged.problems.map((problem) => reading.mask(problem).toWellFormed());
  if (judged.outcome === "invalid") return { ...unanswered("invalid", ""), problems };
  const { outcome, accepted, reply, derived } = judged;
  if (request.reading?.asks)
    return { ...unanswered("looks_up", ""), problems: [], reply: { text, accepted } };
  const answer = { reply, derived, warnings: problems };
  return { ...unanswered(outcome, ""), problems, reply: { text, accepted }, answer };
}

export function endingOf(reading: Reading, exchange: Exchange): Ended {
  if (exchange.kind === "broken") {
    const problem = quoted(reading, `The connection failed: ${exchange.message}`);
    return failure("failed", problem, exchange.sent ? atReservation(reading.request) : FREE);
  }
  if (exchange.status >= 300) {
    return faulted(reading, faultOf(exchange.status, exchange.headers, exchange.body), FREE);
  }
  const completion = readCompletion(exchange.body, reading.statesCost);
  const answered_by = completion.model && clip(quoted(reading, completion.model), 200);
  return { ...completed(reading, completion, exchange), answered_by };
}
