// A council on a pull request: one for each commit, however often its workflow is run.
import { randomUUID } from "node:crypto";
import type { CouncilClient } from "../../client/client.ts";
import { needOf, stateInWords } from "../../client/shown/needs.ts";
import { isSame, rulingTitle } from "../../client/shown/words.ts";
import { hasCode } from "../../client/transport.ts";
import type { Manifest, ReportBlock } from "../../client/types.ts";
import { Failure } from "../../core/base/failure.ts";
import { byteLength, clip, digestOf } from "../../core/base/text.ts";
import { line } from "../../core/wording/document.ts";
import { toMarkdown } from "../../core/wording/markdown.ts";
import type { Connection } from "../connection.ts";
import { run } from "../councils/follow.ts";
import { readRequest, withFlags, type AskFlags } from "../councils/request.ts";
import { gather } from "../councils/sources.ts";
import { submit, type Submission } from "../councils/submit.ts";
import { tell } from "../terminal/style.ts";
import { PullRequest, type CheckResult } from "./github.ts";

type Flags = AskFlags & { question?: string; expect: string; name: string };

/** GitHub takes 65,535, in a comment and in a check's summary. */
const MOST_BYTES = 60_000;

async function submissionFor(pull: PullRequest, flags: Flags): Promise<Submission> {
  const { number, title, body, base, head } = pull.event;
  const [file, sources] = await readRequest(flags.request);
  const diff = await pull.diff();
  if (!diff) throw new Failure("The pull request changes nothing, so there is nothing to judge.");
  const request = withFlags(flags.request ? file : { template: "release-gate" }, flags);
  const reference = `${pull.repository}#${number}`;
  const description = {
    source: "The author's description",
    text: `${title}\n\n${body ?? ""}`.trim(),
  };
  const change = { path: "pull-request.diff", bytes: Buffer.from(diff), label: "fact" as const };
  const idempotencyKey = digestOf(JSON.stringify([reference, base.ref, head.sha, flags.name]));
  return {
    draft: {
      reference,
      ...request,
      question: flags.question ?? request.question,
      evidence: [...(request.evidence ?? []), description],
    },
    collector: await gather(flags, [change, ...sources]),
    flags: { ...flags, idempotencyKey },
  };
}

/** What a rerun can mend: a model that failed, and a limit that has since been raised. */
async function goneOn(client: CouncilClient, id: string, { draft }: Submission): Promise<Manifest> {
  const head = await client.get(id);
  const kind = needOf(head)?.kind;
  if (!kind || !["model", "fault", "spending_limit", "budget"].includes(kind)) return head;
  const request = kind === "budget" ? { budget: draft.budget } : {};
  return client.resume(id, request, { ifMatch: head.manifest_id }).catch((error: unknown) => {
    if (!hasCode(error, "budget_too_small", "stale")) throw error;
    return client.get(id);
  });
}

async function councilFor(connection: Connection, submission: Submission): Promise<Manifest> {
  const id = await submit(connection, submission, (client, ...sent) => client.create(...sent)).then(
    ({ council_id }) => council_id,
    (error: unknown) => {
      if (!hasCode(error, "key_reused")) throw error;
      tell("This commit has a council already. It goes on, with the words that it was given then.");
      return String(error.problem.council_id);
    },
  );
  return connection.use((client) => goneOn(client, id, submission));
}

function within(blocks: ReportBlock[]): ReportBlock[] {
  let bytes = 0;
  const fitting = blocks.filter(
    (block) => (bytes += byteLength(toMarkdown([block])) + 1) < MOST_BYTES,
  );
  return fitting.length < blocks.length
    ? [...fitting, line(null, "The rest is too long for GitHub, and is on the council's page.")]
    : blocks;
}

function verdictOf(head: Manifest, expected: string): [CheckResult["conclusion"], string] {
  const { ruling } = head;
  if (!ruling) return ["action_required", stateInWords(head)];
  const isMet = ruling.option !== null && isSame(ruling.option, expected);
  return [isMet ? "success" : "failure", clip(rulingTitle(ruling), 200)];
}

async function judge(pull: PullRequest, flags: Flags): Promise<void> {
  const mark = `<!-- council ${digestOf(flags.name).slice(0, 12)} -->`;
  async function comment(connection: Connection, head: Manifest): Promise<string> {
    const { blocks } = await connection.use((client) => client.reportBlocks(head.council_id));
    const about = { ...line(flags.name, `On commit ${pull.event.head.sha}`), href: head.web_url };
    const text = toMarkdown([about, ...within(blocks)]);
    await pull.comment(mark, text);
    return text;
  }

  // Before anything is spent, so that a token which cannot write costs nothing.
  const endCheck = await pull.beginCheck(flags.name);
  try {
    const submission = await submissionFor(pull, flags);
    await run(
      { ...flags, input: false },
      "leave",
      async (connection) => {
        const head = await councilFor(connection, submission);
        if (head.status === "in_progress") await comment(connection, head);
        return head;
      },
      async (connection, head) => {
        const [summary, [conclusion, title]] = [
          await comment(connection, head),
          verdictOf(head, flags.expect),
        ];
        await endCheck({ conclusion, details_url: head.web_url, output: { title, summary } });
      },
    );
  } catch (error) {
    const summary = toMarkdown([line(null, clip((error as Error).message, 2000))]);
    await endCheck({ conclusion: "failure", output: { title: "It could not be judged", summary } });
    throw error;
  }
}

export function pullRequest(flags: Flags): Promise<void> {
  const pull = new PullRequest();
  // The runner obeys commands that it finds in a step's output, which will hold other people's words.
  const token = randomUUID();
  console.error(`::stop-commands::${token}`);
  process.once("exit", () => console.error(`::${token}::`));
  return judge(pull, flags);
}
