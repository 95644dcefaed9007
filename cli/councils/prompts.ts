// What a person in a terminal is asked when a council stops.
import { isCancel, select, text } from "@clack/prompts";
import type { CouncilClient } from "../../client/client.ts";
import type { Need } from "../../client/shown/needs.ts";
import { budgetInWords, LIMITS } from "../../client/shown/words.ts";
import type { Approval, Manifest, ResumeRequest } from "../../client/types.ts";
import { toTerminal } from "../terminal/report.ts";
import { gather, tellLeftOut } from "./sources.ts";

const output = process.stderr;

/** A command to send, or null to leave the council as it is. */
export type Choice = ((client: CouncilClient, idempotencyKey: string) => Promise<Manifest>) | null;

interface Asking {
  signal?: AbortSignal;
  isOptional?: boolean;
  check?: (value: string) => string | undefined;
}

/** Null if the person gives up. */
export async function askText(
  message: string,
  { signal, isOptional, check }: Asking = {},
): Promise<string | null> {
  const validate = (value = ""): string | undefined =>
    value.trim()
      ? check?.(value.trim())
      : isOptional
        ? undefined
        : "Type something, or Ctrl-C to leave.";
  const answer = await text({ message, validate, output, signal });
  return isCancel(answer) ? null : (answer ?? "").trim();
}

function proposedPanel({ proposal }: Approval): string | null {
  if (!("personas" in proposal)) return null;
  const seats = proposal.personas.map(({ id, expertise, lens }) => ({
    label: `${id} (${expertise})`,
    text: lens,
  }));
  const options = proposal.options.join("; ");
  return toTerminal(
    [
      { type: "list", entries: seats },
      ...(options ? [{ type: "line", label: "Options", text: options } as const] : []),
    ],
    output,
  );
}

/** All of the report that is about the proposal, which an approver has to be able to read. */
export async function proposalInWords(
  client: CouncilClient,
  head: Manifest,
  approval: Approval,
): Promise<string> {
  const panel = proposedPanel(approval);
  if (panel) return panel;
  const { blocks } = await client.reportBlocks(head.council_id);
  const at = (section: string): number =>
    blocks.findIndex((block) => block.type === "heading" && block.section === section);
  return toTerminal(blocks.slice(Math.max(0, at("proposal")), at("brief")), output);
}

type Way = [label: string, choose: () => Promise<Choice>];

function waysOn(head: Manifest, need: Need, signal: AbortSignal): Way[] {
  const { council_id: id, manifest_id: ifMatch } = head;
  const resume =
    (request: ResumeRequest): Choice =>
    (client, idempotencyKey) =>
      client.resume(id, request, { idempotencyKey, ifMatch });
  const plainly = (label: string, choice: Choice): Way => [label, () => Promise.resolve(choice)];
  const asking = (
    label: string,
    question: string,
    choice: (said: string) => Choice | Promise<Choice>,
    more?: Asking,
  ): Way => [
    label,
    () =>
      askText(question, { ...more, signal }).then((said) => (said === null ? null : choice(said))),
  ];
  const accept = (label: string): Way =>
    asking(label, "Why, for the record?", (note) => resume({ accept_risk: true, note }));
  const ruleAgain = plainly("Rule again, to answer the comments", resume({ rule_again: true }));
  const addEvidence = asking("Add evidence", "Which file or folder?", async (path) => {
    const collector = await gather({ evidence: [path] });
    return async (client, key) => {
      await collector.send(key, ({ evidence, files }, idempotencyKey) =>
        client.addEvidence(id, { evidence }, { files, idempotencyKey }),
      );
      tellLeftOut(collector);
      return client.get(id);
    };
  });

  switch (need.kind) {
    case "start":
      return [];
    case "paused":
    case "fault":
    case "spending_limit":
      return [plainly("Resume", resume({}))];
    case "approval": {
      const { id: approval, subject } = need.approval;
      const decide =
        (how: "approve" | "deny") =>
        (said: string): Choice =>
        (client, idempotencyKey) =>
          client[how](id, approval, { note: said || undefined, idempotencyKey });
      return [
        ...(need.isLate ? [ruleAgain] : []),
        asking(`Approve this ${subject}`, "A note for the record, if you like", decide("approve"), {
          isOptional: true,
        }),
        asking("Deny it", "Why?", decide("deny")),
      ];
    }
    case "answer":
      return [
        asking(
          "Answer",
          need.denied ? "What should the council do instead?" : "Your answer",
          (answer) => resume({ answer }),
        ),
      ];
    case "unanswered":
      return [ruleAgain, plainly("Let the ruling stand", resume({ rule_again: false }))];
    case "evidence":
      return [addEvidence, accept("Go on without it, and accept the risk")];
    case "deadlock":
      return [
        asking("Reword the question", "The new question", (question) => resume({ question })),
        addEvidence,
        accept("End with no consensus"),
      ];
    case "model":
      return [
        plainly("Try again", resume({})),
        asking("Use another model", "Its name", (name) => resume({ models: { default: name } })),
      ];
    case "attempts":
      if (head.exhaustion?.locked_by && !need.deadlocked) return [];
      return need.deadlocked
        ? [accept("End with no consensus")]
        : [
            asking("Grant another attempt", "Why, for the record?", (note) =>
              resume({ budget: need.budget, note }),
            ),
          ];
    case "budget": {
      if (head.exhaustion?.locked_by) return [];
      const limit = head.exhaustion?.limit ?? "max_cost_usd";
      const { name, unit } = LIMITS[limit];
      const check = (value: string): string | undefined =>
        Number.isFinite(Number(value)) ? undefined : "That is not a number.";
      return [
        plainly(
          `Raise the budget to ${budgetInWords(need.budget)}, enough to finish`,
          resume({ budget: need.budget }),
        ),
        ...(need.withChecks
          ? [
              plainly(
                `Raise it to ${budgetInWords(need.withChecks)}, to check its claims too`,
                resume({ budget: need.withChecks }),
              ),
            ]
          : []),
        asking(
          "Set another limit",
          `${name}${unit ? ` in ${unit}` : ""}, as a new total`,
          (value) => resume({ budget: { [limit]: Number(value) } }),
          { check },
        ),
      ];
    }
  }
}

/** The signal withdraws the question, as when someone has answered it in a browser. */
export async function choose(head: Manifest, need: Need, signal: AbortSignal): Promise<Choice> {
  const ways = waysOn(head, need, signal);
  if (ways.length < 2 && !["paused", "fault", "spending_limit", "attempts"].includes(need.kind))
    return ways[0]?.[1]() ?? null;
  const options = [...ways.map(([label]) => label), "Leave it for now"].map((label, value) => ({
    label,
    value,
  }));
  const chosen = await select({ message: "How should it go on?", options, output, signal });
  return isCancel(chosen) ? null : (ways[chosen]?.[1]() ?? null);
}
