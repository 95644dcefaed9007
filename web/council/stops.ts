// Why a council has stopped, in the page's words where the API's are about its fields.
import { stopMessage, type Need } from "../../client/shown/needs.ts";
import { budgetInWords, LIMITS } from "../../client/shown/words.ts";
import type { Manifest } from "../../client/types.ts";

function wayPastBudget(
  { exhaustion }: Manifest,
  { budget, withChecks }: Need & { kind: "budget" },
): string {
  if (exhaustion?.locked_by)
    return `The template ${exhaustion.locked_by} locks that limit. ${exhaustion.limit === "max_cost_usd" ? "Go on with a cheaper model, or archive" : "Archive"} this council and convene a smaller one.`;
  if (exhaustion?.ceiling !== undefined)
    return `The operator must first raise budget_ceiling.${exhaustion.limit} in the config file.`;
  const checks = withChecks
    ? ` With ${budgetInWords(withChecks)}, its claims are checked too.`
    : "";
  return `A total of ${budgetInWords(budget)} is enough to finish, barring retries.${checks}`;
}

export function whyStopped(head: Manifest, need: Need): string | null {
  switch (need.kind) {
    case "start":
      return "Nothing has been spent.";
    case "approval":
      return head.approvers > 1
        ? `${need.approval.reason} It takes ${head.approvers} people. So far: ${need.approval.endorsed?.map(({ actor }) => actor).join(", ") ?? "nobody"}.`
        : need.approval.reason;
    case "answer": {
      const { denied } = need;
      return denied
        ? `Denied by ${denied.decided_by}${denied.note ? `: ${denied.note}` : "."}`
        : stopMessage(head);
    }
    case "attempts":
      return `This is ${head.attempt}${need.deadlocked ? ", and it ended with no consensus" : ""}.`;
    case "budget": {
      const name = LIMITS[head.exhaustion?.limit ?? "max_cost_usd"].name.toLowerCase();
      return `The next call does not fit the limit on ${name}. All that was paid for is kept. ${wayPastBudget(head, need)}`;
    }
    default:
      return stopMessage(head);
  }
}
