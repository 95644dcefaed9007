import { existsSync } from "node:fs";
import { fileSize } from "../../client/shown/words.ts";
import { textOf } from "../../core/base/decode.ts";
import { Failure } from "../../core/base/failure.ts";
import { withConnection } from "../connection.ts";
import { isPiped, pipedIn, readStdin } from "../terminal/stdin.ts";
import { asJson, tell } from "../terminal/style.ts";
import { estimateInWords } from "./estimate.ts";
import { canAsk, run } from "./follow.ts";
import { readRequest, withFlags, type AskFlags } from "./request.ts";
import { gather, namesStdin } from "./sources.ts";
import { submit, type Submission } from "./submit.ts";

async function questionFor(flags: AskFlags, isStdinFree: boolean): Promise<string> {
  let question: string | null = null;
  if (isStdinFree && canAsk(flags)) {
    question = await (await import("./prompts.ts")).askText("What must be decided?");
    if (question === null) process.exit(130);
  } else if (isStdinFree) {
    const piped = await pipedIn();
    question = piped && textOf(piped).trim();
  }
  if (question) return question;
  if (flags.request) throw new Failure(`${flags.request} has no "question".`);
  throw new Failure(
    'There is no question. Put it first, before any file: council ask "Should we…?" -e notes.md',
  );
}

/** True too of a template that is not known, so that the service says which there are. */
async function hasQuestion(template: string | undefined): Promise<boolean> {
  if (template === undefined) return false;
  const { items } = await withConnection("records", (connection) =>
    connection.use((client) => client.templates()),
  );
  return items.every(({ name, request }) => name !== template || request.question !== undefined);
}

async function prepared(typed: string | undefined, flags: AskFlags): Promise<Submission> {
  const readers = [typed === "-", flags.request === "-", namesStdin(flags)].filter(Boolean).length;
  if (readers > 1) throw new Failure("Standard input can be read only once, and - names it twice.");
  if (typed && /^\S+\.\w+$/.test(typed) && existsSync(typed))
    throw new Failure(
      `${typed} is a file, and no question. Give evidence with -e, or a request with -r.`,
    );
  const [base, sources] = await readRequest(flags.request);
  const stated = typed === "-" ? textOf(await readStdin()).trim() : (typed ?? base.question);
  const isGiven = stated !== undefined || (await hasQuestion(flags.template ?? base.template));
  const question = isGiven ? stated : await questionFor(flags, readers === 0);
  const listens = isGiven && readers === 0;
  const piped = listens ? await pipedIn() : null;
  const [request, collector] = [withFlags(base, flags), await gather(flags, sources, piped)];
  if (piped) tell(`Standard input (${fileSize(piped.length)}) is taken as evidence.`, "dim");
  else if (listens && collector.isEmpty && !request.evidence?.length && isPiped()) {
    const said = "Nothing was piped in, so there is no evidence";
    if (flags.expect !== undefined) throw new Failure(`${said}, and a gate has nothing to judge.`);
    tell(`${said}.`, "yellow");
  }
  return { draft: { ...request, question }, collector, flags };
}

export async function ask(typed: string | undefined, flags: AskFlags): Promise<void> {
  const submission = await prepared(typed, flags);
  if (!flags.dryRun) {
    await run(flags, "pause", (connection) =>
      submit(connection, submission, (client, ...sent) => client.create(...sent)),
    );
    return;
  }
  const estimate = await withConnection("records", (connection) =>
    submit(connection, submission, (client, ...sent) => client.estimate(...sent)),
  );
  console.log(flags.json ? asJson(estimate) : estimateInWords(estimate));
}
