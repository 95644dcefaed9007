// Every error leaves as an RFC 9457 problem.
import { STATUS_CODES } from "node:http";
import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { Refusal, type RefusalKind } from "../core/base/refusal.ts";
import { DamagedBlock } from "../ledger/blocks.ts";
import { storeFault, type StoreFault } from "../ledger/sql/faults.ts";

export const STATUS: Record<RefusalKind, number> = {
  malformed: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  not_allowed: 409,
  stale: 412,
  too_large: 413,
  invalid: 422,
  budget_too_small: 422,
  context_too_small: 422,
  key_reused: 422,
  rate_limited: 429,
  unavailable: 503,
  storage_full: 507,
};

const FAULTS: Record<StoreFault, [RefusalKind, string]> = {
  full: [
    "storage_full",
    "The ledger cannot be written: its disk is full, or failing. Nothing was stored. Free some space, and send the request again.",
  ],
  away: [
    "unavailable",
    "The ledger does not answer. Try again shortly. A command may have been stored, so repeat it under the same Idempotency-Key.",
  ],
};

function send(
  reply: FastifyReply,
  status: number,
  code: string,
  detail: string,
  facts: object = {},
): void {
  const problem = {
    type: "about:blank",
    title: STATUS_CODES[status],
    status,
    code,
    detail,
    ...facts,
  };
  if (status === 503) void reply.header("retry-after", 2);
  void reply.code(status).type("application/problem+json").send(JSON.stringify(problem));
}

export function sendProblem(
  error: FastifyError,
  request: FastifyRequest,
  reply: FastifyReply,
): void {
  // Closing at once would reset the connection under a client that is still sending, and hide the answer.
  reply.removeHeader("connection");
  request.raw.resume();
  if (error instanceof Refusal)
    return send(reply, STATUS[error.kind], error.kind, error.message, error.facts);
  if (error.statusCode === 413)
    return send(reply, 413, "too_large", "The body is over the limit of 10 MB.");
  if (error.statusCode === 415) {
    return send(
      reply,
      415,
      "malformed",
      "Send the body as JSON, with Content-Type: application/json, or with files as multipart/form-data.",
    );
  }
  if (error.statusCode && error.statusCode < 500)
    return send(reply, error.statusCode, "malformed", error.message);
  request.log.error({ err: error }, "a request failed");
  if (error instanceof DamagedBlock) return send(reply, 500, "internal", error.message);
  const fault = storeFault(error);
  if (fault) return send(reply, STATUS[FAULTS[fault][0]], ...FAULTS[fault]);
  send(reply, 500, "internal", `The service failed. Its log has the cause, under ${request.id}.`);
}
