// What a council at rest says about itself: why it stopped, and the requests that go on from there.
import { attemptIsOver } from "../record/attempts.ts";
import { inApiUnits } from "../record/budget.ts";
import { isAtCeiling, lowered, type Ceiling } from "../record/ceiling.ts";
import { lateComments } from "../record/comments.ts";
import type { Council } from "../record/council.ts";
import { ceilingOver, lockedLimits } from "../record/locks.ts";

/** The council's page, on a service at `site`. */
export const webUrl = (site: string, councilId: string): string => `${site}/councils/${councilId}`;

export interface NextRequest {
  method: "GET" | "POST";
  path: string;
  body: Record<string, unknown> | null;
}

/** To try now, or with another model. */
export const waysPastAWait = (councilId: string): NextRequest[] =>
  [{}, { models: { default: "<another model>" } }].map((body) => ({
    method: "POST",
    path: `/v1/councils/${councilId}/resume`,
    body,
  }));

/** The requests that go on from here, the usual one first. Text in angle brackets is the caller's to write. */
export function nextRequests(council: Council, operators: Ceiling = {}): NextRequest[] {
  const ceiling = ceilingOver(council, operators);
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
        isAtCeiling(council.exhaustion, lockedLimits(council.setup.template))
          ? post("/archive", {})
          : post("/resume", { budget, ...(over && reworded), note: "<why>" }),
        { method: "POST", path: "/v1/councils", body: afresh },
      ];
    }
    case "blocked":
  }

  const pending = council.approvals.find((approval) => approval.status === "pending");
  if (pending) {
    const path = `/approvals/${pending.id}`;
    const again = lateComments(council).length > 0 ? [post("/resume", { rule_again: true })] : [];
    return [
      ...again,
      post(path, { decision: "approve" }),
      post(path, { decision: "deny", note: "<why>" }),
    ];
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
    case "unanswered":
      return [post("/resume", { rule_again: true }), post("/resume", { rule_again: false })];
    case "paused":
    case "fault":
    case "spending_limit":
      return [post("/resume", {})];
  }
}
