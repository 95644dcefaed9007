import { Refusal } from "../base/refusal.ts";
import type { Council, Status } from "../record/council.ts";

export type CommandName = "edit" | "start" | "pause" | "resume" | "decide" | "evidence" | "archive";

const ALLOWED: Record<Status, CommandName[]> = {
  draft: ["edit", "start", "evidence", "archive"],
  in_progress: ["pause", "evidence"],
  blocked: ["resume", "evidence", "archive"],
  exhausted: ["resume", "evidence", "archive"],
  complete: [],
};

function allowedCommands(council: Council): CommandName[] {
  if (council.archived) return [];
  const pending = council.approvals.some((approval) => approval.status === "pending");
  return ALLOWED[council.status].map((name) => (pending && name === "resume" ? "decide" : name));
}

const IN_WORDS: Record<CommandName | "comment", string> = {
  comment: "comment on it",
  edit: "edit it",
  start: "start it",
  pause: "pause it",
  resume: "resume it",
  decide: "decide an approval",
  evidence: "change its evidence",
  archive: "archive it",
};

/** A council takes a comment for as long as it takes anything, so the refusals of others do not list that. */
export function requireAllowed(council: Council, command: CommandName | "comment"): void {
  const allowed = allowedCommands(council);
  if (command === "comment" ? allowed.length > 0 : allowed.includes(command)) return;
  const state = council.archived ? "archived" : council.status;
  const instead =
    allowed.length > 0
      ? `You can ${allowed.map((name) => IN_WORDS[name]).join(", or ")}.`
      : `That is final: create a new council${council.archived ? "" : ' with "follows", or reopen this one. A note can go in its annex'}.`;
  const message = `The council is ${state}, so you cannot ${IN_WORDS[command]}. ${instead}`;
  throw new Refusal("not_allowed", message, { council_status: council.status, allowed });
}
