// The commands on a council that exists.
import type { CouncilClient } from "../../client/client.ts";
import { needOf, stateInWords } from "../../client/shown/needs.ts";
import { hasCode } from "../../client/transport.ts";
import type { Manifest } from "../../client/types.ts";
import { Failure } from "../../core/base/failure.ts";
import { tooSmallInWords } from "../../core/wording/phrases.ts";
import { withConnection, type Connection } from "../connection.ts";
import { asJson, tell } from "../terminal/style.ts";
import { requireReachable } from "./expect.ts";
import { budgetOf, given, modelsOf, type ModelFlags, type OutputFlags } from "./flags.ts";
import { run } from "./follow.ts";
import { standingInWords, waysOnInWords } from "./hints.ts";

export interface NoteFlags {
  note?: string;
  json?: boolean;
}

type Act = (client: CouncilClient, head: Manifest, idempotencyKey: string) => Promise<Manifest>;

export async function actOn(connection: Connection, prefix: string, act: Act): Promise<Manifest> {
  const head = await connection.use(async (client) => client.get(await client.resolve(prefix)));
  return connection.use((client, key) => act(client, head, key));
}

function follow(
  prefix: string,
  flags: OutputFlags,
  onStop: "pause" | "leave",
  act: Act,
): Promise<void> {
  return run(flags, onStop, (connection) =>
    actOn(connection, prefix, async (client, head, key) => {
      const { protocol, brief } = head;
      // Options that the controller has yet to frame may be anything.
      if (brief.options.length > 0)
        await requireReachable(client, flags.expect, { protocol, options: brief.options });
      return act(client, head, key);
    }),
  );
}

export function printStanding(head: Manifest, { json }: NoteFlags): void {
  const { stdout } = process;
  console.log(
    json
      ? asJson(head)
      : [standingInWords(head, stdout), ...waysOnInWords(head, stdout)].join("\n"),
  );
}

/** For an act that spends nothing, and so needs no worker. */
async function record(prefix: string, flags: NoteFlags, act: Act): Promise<void> {
  printStanding(
    await withConnection("records", (connection) => actOn(connection, prefix, act)),
    flags,
  );
}

export const watch = (prefix: string, flags: OutputFlags): Promise<void> =>
  follow(prefix, flags, "leave", (_, head) => Promise.resolve(head));

interface ResumeFlags extends OutputFlags, ModelFlags, NoteFlags {
  answer?: string;
  question?: string;
  acceptRisk?: boolean;
  ruleAgain?: boolean;
  letStand?: boolean;
}

export function resume(prefix: string, flags: ResumeFlags): Promise<void> {
  const { answer, question, acceptRisk, note } = flags;
  const rule_again = flags.letStand ? false : flags.ruleAgain;
  const unlessEmpty = <T extends object>(fields: T): T | undefined =>
    Object.keys(fields).length > 0 ? fields : undefined;
  const edits = given({
    budget: unlessEmpty(budgetOf(flags)),
    models: unlessEmpty(modelsOf(flags)),
    question,
  });
  const request = given({ ...edits, answer, accept_risk: acceptRisk, rule_again });
  return follow(prefix, flags, "pause", async (client, head, idempotencyKey) => {
    const id = head.council_id;
    if (head.status === "draft" && !answer && !acceptRisk && rule_again === undefined) {
      if (unlessEmpty(edits)) await client.edit(id, edits);
      return client.start(id, { note, idempotencyKey });
    }
    // As after a crash: it needs a worker, and no command.
    if (head.status === "in_progress" && !head.waiting && !unlessEmpty(request)) return head;
    return client.resume(id, { ...request, note }, { idempotencyKey }).catch((error: unknown) => {
      const isStuck = hasCode(error, "not_allowed", "budget_too_small") && needOf(head);
      if (!isStuck) throw error;
      const { limit, needed } = error.problem;
      const why =
        typeof limit === "string" ? tooSmallInWords(limit, Number(needed)) : error.message;
      throw new Failure([why, ...waysOnInWords(head, null)].join("\n"));
    });
  });
}

function pendingIn(head: Manifest): string {
  const need = needOf(head);
  if (need?.kind === "approval") return need.approval.id;
  throw new Failure(`No approval is pending. The council's state is: ${stateInWords(head)}.`);
}

export const approve = (
  prefix: string,
  approval: string | undefined,
  flags: OutputFlags & NoteFlags,
): Promise<void> =>
  follow(prefix, flags, "pause", (client, head, idempotencyKey) =>
    client.approve(head.council_id, approval ?? pendingIn(head), {
      note: flags.note,
      idempotencyKey,
    }),
  );

export const deny = (
  prefix: string,
  approval: string | undefined,
  flags: NoteFlags,
): Promise<void> =>
  record(prefix, flags, (client, head, idempotencyKey) =>
    client.deny(head.council_id, approval ?? pendingIn(head), { note: flags.note, idempotencyKey }),
  );

export const halt = (how: "pause" | "archive", prefix: string, flags: NoteFlags): Promise<void> =>
  record(prefix, flags, (client, head, idempotencyKey) =>
    client[how](head.council_id, { note: flags.note, idempotencyKey }),
  );

export const comment = (prefix: string, text: string, flags: NoteFlags): Promise<void> =>
  record(prefix, flags, async (client, { council_id }, idempotencyKey) => {
    const head = await client.comment(council_id, text, { idempotencyKey });
    const need = needOf(head);
    const isLate = need?.kind === "unanswered" || (need?.kind === "approval" && need.isLate);
    const fate = isLate ? "The ruling was written before it" : "The ruling will answer it";
    tell(`Comment ${head.comments.at(-1)?.id} is on the record. ${fate}.`);
    return head;
  });
