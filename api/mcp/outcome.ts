// A council in the few fields that an agent needs. A whole manifest would crowd its context.
import { z } from "zod";
import { isHeld, needOf, stopMessage } from "../../client/shown/needs.ts";
import { shortId } from "../../client/shown/words.ts";
import type { Manifest, ReportBlock } from "../../client/types.ts";
import { labelOf } from "../../core/base/text.ts";
import { webUrl } from "../../core/contract/next.ts";
import {
  limitsView,
  manifestView,
  rulingView,
  waitingView,
} from "../../core/contract/responses.ts";
import { dissentSchema, statusSchema } from "../../core/record/council.ts";
import { changeInWords, rehearsalNotes } from "../../core/wording/phrases.ts";

export const outcomeSchema = z.object({
  council_id: z.string(),
  status: statusSchema,
  next_step: z.string(),
  stop: z
    .object({
      cause: z.string(),
      message: z.string(),
      suggested_budget: limitsView.nullable(),
      budget_with_checks: limitsView.optional().describe("It also leaves room to check claims"),
    })
    .nullable(),
  waiting: waitingView.default(null),
  ruling: z.object(rulingView.shape).nullable(),
  caveats: z.array(z.string()).describe("Of the ruling, or of one that awaits approval"),
  dissent: z.array(z.object({ ...dissentSchema.shape, recommendation: z.string().optional() })),
  comments: manifestView.shape.comments.optional(),
  standing: manifestView.shape.standing,
  what_changed: z.string().optional().describe("From the ruling that it follows"),
  rehearsal: z.boolean(),
  notices: z.array(z.string()),
  spend: manifestView.shape.spend,
  manifest_id: z.string(),
  web_url: z.string().describe("The council's page, for people"),
});

/** Our words alone: nothing that a model or a document said can pass for an instruction. */
function nextStep(head: Manifest): string {
  const need = needOf(head);
  switch (need?.kind) {
    case undefined:
      if (head.archived) return "It is archived, and takes no further step.";
      if (isHeld(head))
        return "It goes on by itself at waiting.until. If that is far off, tell the user waiting.message. If they want it tried now, call resume_council; they can change its model at web_url.";
      if (head.standing?.superseded_by)
        return "This decision no longer stands. Call get_council with standing.superseded_by.";
      return head.status === "complete"
        ? "Tell the user the ruling, its dissent and every caveat. get_report has the reasoning and the quoted evidence."
        : "Call get_council with this council_id, and again for as long as it is in_progress.";
    case "start":
      return "It is a draft. A person starts it at web_url.";
    case "paused":
      return "Call resume_council, unless a person paused it on purpose.";
    case "approval":
      return `A person must approve or deny the proposed ${need.approval.subject}. Give the user web_url, or the command council watch ${shortId(head.council_id)} for their own terminal, and do not approve it by any other means. Afterwards call get_council.`;
    case "answer":
      return "Call resume_council with an answer to stop.message. If you do not know it, ask the user.";
    case "unanswered":
      return "A comment came too late for the ruling. Ask the user, then call resume_council with rule_again true, which costs one more ruling, or false.";
    case "evidence":
      return "Find what stop.message names, then call add_evidence and resume_council. If it cannot be had, a person may accept the risk at web_url.";
    case "deadlock":
      return "Call resume_council with a reworded question, or add_evidence first. Or a person may accept the deadlock at web_url.";
    case "model":
    case "fault":
    case "spending_limit":
      return "Tell the user stop.message. Once its cause is mended, call resume_council.";
    case "attempts":
      return "The vote has used its attempts. A person decides how it goes on, at web_url.";
    case "budget":
      if (head.exhaustion?.locked_by)
        return "Its template locks this limit, so it cannot go on. Tell the user stop.message.";
      return head.require_approval.includes("budget")
        ? "Only a person may raise this budget. Give the user web_url, and afterwards call get_council."
        : "The work so far is kept. If the user allows that spend, call resume_council with stop.suggested_budget as budget.";
  }
}

const PARTLY_SEEN =
  'The evidence is larger than the context, so the seats see only part of it. With reading "whole", which costs more, every passage is read.';

function inLines(block: ReportBlock): string[] {
  const entries = block.type === "list" ? block.entries : "label" in block ? [block] : [];
  return entries.map(({ label, text }) => (label === null ? text : `${labelOf(label)} ${text}`));
}

export function outcomeOf(
  head: Manifest,
  site: string | null,
  caveats: ReportBlock[] = [],
): z.infer<typeof outcomeSchema> {
  const [need, message] = [needOf(head), stopMessage(head)];
  const stop = message && {
    cause: head.blocker?.kind ?? head.exhaustion?.limit,
    message,
    suggested_budget: need?.kind === "budget" ? need.budget : null,
    budget_with_checks: head.exhaustion?.budget_with_checks,
  };
  // Parsing drops every other field.
  return outcomeSchema.parse({
    ...head,
    next_step: nextStep(head),
    stop,
    comments: head.comments.length > 0 ? head.comments : undefined,
    what_changed:
      head.followed && head.ruling ? changeInWords(head.followed, head.ruling) : undefined,
    caveats: caveats.flatMap(inLines),
    notices: [
      ...rehearsalNotes(head),
      ...head.notices,
      ...(head.index && head.reading === "index" ? [PARTLY_SEEN] : []),
    ],
    web_url: site ? webUrl(site, head.council_id) : head.web_url,
  });
}
