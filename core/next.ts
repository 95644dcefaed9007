// What a council at rest says about itself: why it stopped, and the requests that go on from there.
import { attemptIsOver, stampOf } from "./attempts.ts";
import { inApiUnits, METERS } from "./budget.ts";
import { isAtCeiling, lowered, type Ceiling } from "./ceiling.ts";
import type { Council } from "./council.ts";
import { findProtocol } from "./protocols/index.ts";

export const attemptStamp = (council: Council): string | null =>
  findProtocol(council)?.attempts ? stampOf(council) : null;

function cause(council: Council & { status: "blocked" | "exhausted" }): string {
  if (council.status === "blocked") return council.blocker.message;
  const { meter } = council.exhaustion;
  return meter === "attempts" && attemptIsOver(council)
    ? "The last attempt ended with no consensus. Accept that, with a note; or convene a new " +
        "council on a different question; or raise max_attempts, with a note."
    : `The next call does not fit ${METERS[meter].limit}.`;
}

export function whyStopped(council: Council & { status: "blocked" | "exhausted" }): string {
  const stamp = attemptStamp(council);
  return stamp ? `${cause(council)} This is ${stamp}.` : cause(council);
}

/** The council's page, on a service at `site`. */
export const webUrl = (site: string, councilId: string): string => `${site}/councils/${councilId}`;

export interface NextRequest {
  method: "GET" | "POST";
  path: string;
  body: Record<string, unknown> | null;
}

/** The requests that go on from here, the usual one first. Text in angle brackets is the caller's to write. */
export function nextRequests(council: Council, ceiling: Ceiling = {}): NextRequest[] {
  const base = `/v1/councils/${council.council_id}`;
  const get = (path: string): NextRequest => ({ method: "GET", path: base + path, body: null });
  const post = (path: string, body: NextRequest["body"]): NextRequest => ({
    method: "POST",
    path: base + path,
    body,
  });
  const acceptRisk = post("/resume", { accept_risk: true, note: "<why>" });
  const reworded = { question: "<the question, reworded>" };
  if (council.archived) return [];

  switch (council.status) {
    case "draft":
      return [post("/start", {})];
    case "in_progress":
      return [get("?wait=60")];
    case "complete":
      return [get("/report")];
    case "exhausted": {
      const { suggested } = council.exhaustion;
      const budget = inApiUnits(
        isAtCeiling(council.exhaustion, ceiling) ? suggested : lowered(suggested, ceiling),
        "limit",
      );
      if (budget.max_attempts === undefined) return [post("/resume", { budget })];
      const over = attemptIsOver(council);
      const afresh = { protocol: council.protocol.name, question: "<a different question>" };
      return [
        ...(over ? [acceptRisk] : []),
        post("/resume", { budget, ...(over && reworded), note: "<why>" }),
        { method: "POST", path: "/v1/councils", body: afresh },
      ];
    }
    case "blocked":
  }

  const pending = council.approvals.find((approval) => approval.status === "pending");
  if (pending) {
    const path = `/approvals/${pending.id}`;
    return [post(path, { decision: "approve" }), post(path, { decision: "deny", note: "<why>" })];
  }
  switch (council.blocker.kind) {
    case "approval":
    case "clarification":
      return [post("/resume", { answer: "<your answer>" })];
    case "missing_evidence":
      return [post("/evidence", { evidence: [{ text: "<the missing evidence>" }] }), acceptRisk];
    case "deadlock":
      return [
        post("/resume", reworded),
        post("/evidence", { evidence: [{ text: "<new evidence>" }] }),
        acceptRisk,
      ];
    case "provider":
    case "invalid_reply":
      return [post("/resume", {}), post("/resume", { models: { fallback: ["<another model>"] } })];
    case "paused":
      return [post("/resume", {})];
  }
}
