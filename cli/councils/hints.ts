// The commands that go on from a stop. They hold nothing but ids and figures, so they are safe to paste.
import { isHeld, needOf, stateInWords, stopMessage } from "../../client/shown/needs.ts";
import { limitsOf, shortId } from "../../client/shown/words.ts";
import type { Budget, Listed } from "../../client/types.ts";
import { painter, plain, wrapped } from "../terminal/style.ts";
import { LIMIT_FLAGS } from "./flags.ts";

export const limitFlags = (budget: Budget | Listed["budget"]): string =>
  limitsOf(budget as Budget)
    .map(([limit, value]) => `${LIMIT_FLAGS[limit][0]} ${value}`)
    .join(" ");

export const waysPastAWait = (head: Listed): string[] =>
  isHeld(head)
    ? ["", " --model ANOTHER"].map((flag) => `council resume ${shortId(head.council_id)}${flag}`)
    : [];

function waysOn(head: Listed): string[] {
  const [need, id] = [needOf(head), shortId(head.council_id)];
  const resume = `council resume ${id}`;
  const accept = `${resume} --accept-risk --note "WHY"`;
  const addEvidence = `council evidence ${id} FILE && ${resume}`;
  switch (need?.kind) {
    case undefined:
      return head.status === "in_progress" ? [`council watch ${id}`, ...waysPastAWait(head)] : [];
    case "start":
    case "paused":
    case "fault":
    case "spending_limit":
      return [resume];
    case "approval":
      return [
        ...(need.isLate ? [`${resume} --rule-again`] : []),
        `council approve ${id} ${need.approval.id}`,
        `council deny ${id} ${need.approval.id} --note "WHY"`,
      ];
    case "answer":
      return [`${resume} --answer "${need.denied ? "WHAT TO CHANGE" : "YOUR ANSWER"}"`];
    case "unanswered":
      return [`${resume} --rule-again`, `${resume} --let-stand`];
    case "evidence":
      return [addEvidence, accept];
    case "deadlock":
      return [`${resume} --question "REWORDED"`, addEvidence, accept];
    case "model":
      return [resume, `${resume} --model ANOTHER`];
    case "budget":
      if (head.exhaustion?.locked_by)
        return [
          ...(head.exhaustion.limit === "max_cost_usd" ? [`${resume} --model CHEAPER`] : []),
          `council archive ${id}`,
        ];
      return [`${resume} ${limitFlags(need.budget)}`];
    case "attempts": {
      if (head.exhaustion?.locked_by) return [need.deadlocked ? accept : `council archive ${id}`];
      const raise = `${resume} ${limitFlags(need.budget)} --note "WHY"`;
      return need.deadlocked ? [accept, `${raise} --question "REWORDED"`] : [raise];
    }
  }
}

export function standingInWords(head: Listed, stream: NodeJS.WriteStream): string {
  const state = painter(stream)(needOf(head) ? "yellow" : "bold", `${stateInWords(head)}.`);
  const why = head.archived ? null : (stopMessage(head) ?? head.waiting?.message);
  return wrapped(why ? `${state} ${plain(why)}` : state, stream);
}

/** With no stream, it has no colour. */
export function waysOnInWords(head: Listed, stream: NodeJS.WriteStream | null): string[] {
  const ways = waysOn(head).map((way) => `  ${stream ? painter(stream)("cyan", way) : way}`);
  const need = needOf(head);
  const checks =
    need?.kind === "budget" && need.withChecks
      ? [`With ${limitFlags(need.withChecks)}, its claims are checked too.`]
      : [];
  return ways.length > 0
    ? [ways.length > 1 ? "To go on, one of:" : "To go on:", ...ways, ...checks]
    : [];
}
