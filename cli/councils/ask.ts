import type { CouncilClient } from "../../client/client.ts";
import type { CreateRequest } from "../../client/types.ts";
import { withConnection, type Connection } from "../connection.ts";
import { Failure } from "../failure.ts";
import type { Gathering } from "../files/gather.ts";
import { pipedIn, readStdin } from "../files/stdin.ts";
import { textOf } from "../files/text.ts";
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
  throw new Failure(
    'There is no question. Put it first, before any file: council ask "Should we…?" -e notes.md',
  );
}

async function prepared(
  typed: string | undefined,
  flags: AskFlags,
): Promise<[CreateRequest, Gathering]> {
  const readers = [typed === "-", flags.request === "-", namesStdin(flags)].filter(Boolean).length;
  if (readers > 1) throw new Failure("Standard input can be read only once, and - names it twice.");
  const [base, sources] = await readRequest(flags.request);
  const stated = typed === "-" ? textOf(await readStdin()).trim() : (typed ?? base.question);
  const question = stated ?? (await questionFor(flags, readers === 0));
  const piped = stated !== undefined && readers === 0 ? await pipedIn() : null;
  return [{ ...withFlags(base, flags), question }, await gather(flags, sources, piped)];
}

/** People know a council by its id, and the API by the manifest_id of its head. */
async function withFollowed(client: CouncilClient, request: CreateRequest): Promise<CreateRequest> {
  const { follows } = request;
  if (typeof follows !== "string" || !/^[\da-f-]{1,36}$/i.test(follows)) return request;
  return { ...request, follows: (await client.get(await client.resolve(follows))).manifest_id };
}

export async function ask(typed: string | undefined, flags: AskFlags): Promise<void> {
  const [draft, gathering] = await prepared(typed, flags);

  const submit = <T extends { models: { default: string } }>(
    connection: Connection,
    send: (client: CouncilClient, ...sent: Parameters<CouncilClient["create"]>) => Promise<T>,
  ): Promise<T> =>
    connection.use(async (client, ownKey) => {
      const request = await withFollowed(client, draft);
      await requireReachable(client, flags.expect, request);
      const answer = await gathering.send(
        flags.idempotencyKey ?? ownKey,
        ({ evidence, files }, idempotencyKey) => {
          const whole = { ...request, evidence: [...(request.evidence ?? []), ...evidence] };
          return send(client, whole, { files, idempotencyKey });
        },
      );
      tellLeftOut(gathering);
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
