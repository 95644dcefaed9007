// Sends a request for a new council, or for its estimate, with its files and its template in mind.
import type { CouncilClient } from "../../client/client.ts";
import type { FileCollector } from "../../client/files/collector.ts";
import { withFollowed } from "../../client/follows.ts";
import type { Connection } from "../connection.ts";
import { tell } from "../terminal/style.ts";
import { requireReachable } from "./expect.ts";
import { listsOf, type Beneath } from "./lists.ts";
import type { AskFlags, Draft } from "./request.ts";
import { tellLeftOut } from "./sources.ts";

export interface Submission {
  draft: Draft;
  collector: FileCollector;
  flags: AskFlags;
  /** The council that is reopened. */
  earlier?: Beneath;
}

async function templateOf(client: CouncilClient, { template }: Draft): Promise<Beneath[]> {
  // The service has the word for a name that it does not know.
  const { items } = template === undefined ? { items: [] } : await client.templates();
  return items
    .filter(({ name }) => name === template)
    .map(({ name, request, locked }) => ({ name: `the template ${name}`, request, locked }));
}

export function submit<T extends { models: { default: string } }>(
  connection: Connection,
  { draft, collector, flags, earlier }: Submission,
  send: (client: CouncilClient, ...sent: Parameters<CouncilClient["create"]>) => Promise<T>,
): Promise<T> {
  return connection.use(async (client, ownKey) => {
    const beneath = earlier ? [earlier] : await templateOf(client, draft);
    const file = {
      name: flags.request === "-" ? "the request" : (flags.request ?? ""),
      request: draft,
    };
    const request = await withFollowed(client, { ...draft, ...listsOf(flags, [file, ...beneath]) });
    const house = beneath[0]?.request;
    await requireReachable(client, flags.expect, { ...house, ...request });
    const answer = await collector.send(
      flags.idempotencyKey ?? ownKey,
      ({ evidence, files }, idempotencyKey) => {
        const whole = { ...request, evidence: [...(request.evidence ?? []), ...evidence] };
        return send(client, whole, { files, idempotencyKey });
      },
    );
    tellLeftOut(collector);
    const isChosen = request.models?.default ?? house?.models?.default;
    const wished = !isChosen && process.env.COUNCIL_MODEL?.trim();
    if (wished && wished !== answer.models.default && !(await connection.isOwn()))
      tell(
        `The running service uses ${answer.models.default}, and not COUNCIL_MODEL. --model overrides it.`,
        "yellow",
      );
    return answer;
  });
}
