import { existsSync } from "node:fs";
import type { CouncilClient } from "../../client/client.ts";
import type { FileCollector } from "../../client/files/collector.ts";
import { withFollowed } from "../../client/follows.ts";
import { fileSize } from "../../client/shown/words.ts";
import type { CreateRequest } from "../../client/types.ts";
import { textOf } from "../../core/base/decode.ts";
import { Failure } from "../../core/base/failure.ts";
import { withConnection, type Connection } from "../connection.ts";
import { isPiped, pipedIn, readStdin } from "../terminal/stdin.ts";
import { asJson, tell } from "../terminal/style.ts";
import { estimateInWords } from "./estimate.ts";
import { requireReachable } from "./expect.ts";
import { canAsk, run } from "./follow.ts";
import { readRequest, withFlags, type AskFlags } from "./request.ts";
import { gather, namesStdin, tellLeftOut } from "./sources.ts";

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

async function prepared(
  typed: string | undefined,
  flags: AskFlags,
): Promise<[CreateRequest, FileCollector]> {
  const readers = [typed === "-", flags.request === "-", namesStdin(flags)].filter(Boolean).length;
  if (readers > 1) throw new Failure("Standard input can be read only once, and - names it twice.");
  if (typed && /^\S+\.\w+$/.test(typed) && existsSync(typed))
    throw new Failure(
      `${typed} is a file, and no question. Give evidence with -e, or a request with -r.`,
    );
  const [base, sources] = await readRequest(flags.request);
  const stated = typed === "-" ? textOf(await readStdin()).trim() : (typed ?? base.question);
  const question = stated ?? (await questionFor(flags, readers === 0));
  const listens = stated !== undefined && readers === 0;
  const piped = listens ? await pipedIn() : null;
  const [request, collector] = [withFlags(base, flags), await gather(flags, sources, piped)];
  if (piped) tell(`Standard input (${fileSize(piped.length)}) is taken as evidence.`, "dim");
  else if (listens && collector.isEmpty && !request.evidence?.length && isPiped()) {
    const said = "Nothing was piped in, so there is no evidence";
    if (flags.expect !== undefined) throw new Failure(`${said}, and a gate has nothing to judge.`);
    tell(`${said}.`, "yellow");
  }
  return [{ ...request, question }, collector];
}

export async function ask(typed: string | undefined, flags: AskFlags): Promise<void> {
  const [draft, collector] = await prepared(typed, flags);

  const submit = <T extends { models: { default: string } }>(
    connection: Connection,
    send: (client: CouncilClient, ...sent: Parameters<CouncilClient["create"]>) => Promise<T>,
  ): Promise<T> =>
    connection.use(async (client, ownKey) => {
      const request = await withFollowed(client, draft);
      await requireReachable(client, flags.expect, request);
      const answer = await collector.send(
        flags.idempotencyKey ?? ownKey,
        ({ evidence, files }, idempotencyKey) => {
          const whole = { ...request, evidence: [...(request.evidence ?? []), ...evidence] };
          return send(client, whole, { files, idempotencyKey });
        },
      );
      tellLeftOut(collector);
      const wished = !request.models?.default && process.env.COUNCIL_MODEL?.trim();
      if (wished && wished !== answer.models.default && !(await connection.isOwn()))
        tell(
          `The running service uses ${answer.models.default}, and not COUNCIL_MODEL. --model overrides it.`,
          "yellow",
        );
      return answer;
    });

  if (!flags.dryRun) {
    return run(flags, "pause", (connection) =>
      submit(connection, (client, ...sent) => client.create(...sent)),
    );
  }
  const estimate = await withConnection("records", (connection) =>
    submit(connection, (client, ...sent) => client.estimate(...sent)),
  );
  console.log(flags.json ? asJson(estimate) : estimateInWords(estimate));
}
