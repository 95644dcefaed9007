import { inApiUnits } from "./budget.ts";
import type { Council } from "./council.ts";

export interface NextRequest {
  method: "GET" | "POST";
  path: string;
  body: Record<string, unknown> | null;
}

/** The requests that go on from here, the usual one first. Text in angle brackets is the caller's to write. */
export function nextRequests(council: Council): NextRequest[] {
  const base = `/v1/councils/${council.council_id}`;
  const get = (path: string): NextRequest => ({ method: "GET", path: base + path, body: null });
  const post = (path: string, body: NextRequest["body"]): NextRequest => ({
    method: "POST",
    path: base + path,
    body,
  });
  if (council.archived) return [];

  switch (council.status) {
    case "draft":
      return [post("/start", {})];
    case "in_progress":
      return [get("?wait=60")];
    case "complete":
      return [get("/report")];
    case "exhausted":
      return [post("/resume", { budget: inApiUnits(council.exhaustion.suggested, "limit") })];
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
    case "deadlock":
      return [
        post("/evidence", { evidence: [{ text: "<the missing evidence>" }] }),
        post("/resume", { accept_risk: true, note: "<why>" }),
      ];
    case "provider":
    case "invalid_reply":
      return [post("/resume", {}), post("/resume", { models: { fallback: ["<another model>"] } })];
    case "paused":
      return [post("/resume", {})];
  }
}
