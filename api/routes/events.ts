import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { FastifyRequest } from "fastify";
import pLimit from "p-limit";
import { z } from "zod";
import { wholeIn } from "../../core/base/fields.ts";
import type { Member } from "../../core/contract/roles.ts";
import type { App, Service } from "../context.ts";
import { isFinal, newsSince, type Event, type News, type Place } from "../events.ts";
import { gathering } from "../gathering.ts";
import { heldRequestSignal } from "../held.ts";
import { siteOf, viewManifest } from "../views.ts";
import { answersWith, councilParams } from "./shapes.ts";

/** Proxies close a connection that stays silent. */
const KEEP_ALIVE_MS = 15_000;

/** Only a revision has an id, so a client that comes back is told the seats' progress since then again. */
const onWire = ({ type, data }: Event, request: FastifyRequest): string =>
  type === "revision"
    ? `event: revision\nid: ${data.revision}\ndata: ${JSON.stringify(viewManifest(data, request))}\n\n`
    : `event: ${type}\ndata: ${JSON.stringify(data)}\n\n`;

/** A thousand streams on one council share one reading of the ledger, and one rendering. */
const GATHER_MS = 20;

/** Streams that are written to in one turn of the event loop. Other requests go between. */
const WRITES_AT_ONCE = 10;

type Telling = Omit<News, "events"> & { bytes: Buffer; isLast: boolean };

async function tellingFor(request: FastifyRequest, id: string, place: Place): Promise<Telling> {
  const { events, ...rest } = await newsSince(request.context.ledger, id, place);
  const last = events.at(-1);
  return {
    ...rest,
    bytes: Buffer.from(events.map((event) => onWire(event, request)).join("")),
    isLast: last?.type === "revision" && isFinal(last.data),
  };
}

export function eventRoutes(app: App, { authenticator, closing }: Service): void {
  const [tellings, members] = [gathering<Telling>(GATHER_MS), gathering<Member | null>(GATHER_MS)];
  const writes = pLimit(WRITES_AT_ONCE);

  async function* stream(
    id: string,
    after: number,
    request: FastifyRequest,
    over: AbortSignal,
  ): AsyncGenerator<string | Buffer> {
    const { context, headers } = request;
    const { ledger } = context;
    let place: Place = { revision: after, told: [] };
    yield "retry: 1000\n\n";
    try {
      for (let changed: Promise<void> | undefined; !over.aborted;) {
        changed ??= ledger.watch.next(id, over);
        const [member, news] = await Promise.all([
          members([headers.authorization, headers.cookie], () =>
            authenticator.memberOf(request).catch(() => null),
          ),
          tellings([id, siteOf(request), place], () => tellingFor(request, id, place)),
        ]);
        // A key that is revoked is told no more, nor a person who has signed out.
        if (!member?.grants.has(ledger.workspace)) return;
        ({ place } = news);
        if (news.bytes.length > 0) yield await writes(() => nextTurn(news.bytes));
        if (news.isLast) return;
        if (news.hasMore) continue;
        let timer: NodeJS.Timeout | undefined;
        const isSilent = await Promise.race([
          changed,
          new Promise((end) => (timer = setTimeout(end, KEEP_ALIVE_MS, true))),
        ]);
        clearTimeout(timer);
        if (isSilent) yield ":\n\n";
        else changed = undefined;
      }
    } catch (error) {
      // The client comes back, and is then answered with the problem.
      request.log.warn({ err: error }, "a stream of events broke off");
    }
  }

  app.get(
    "/v1/councils/:id/events",
    {
      exposeHeadRoute: false,
      schema: {
        summary: "Follow a council's revisions and its seats' progress",
        params: councilParams,
        querystring: z.strictObject({
          after: wholeIn(0, 1e9).default(0).describe("The last revision that you have"),
        }),
        headers: z.looseObject({ "last-event-id": wholeIn(0, 1e9).optional() }),
        response: {
          ...answersWith(
            "text/event-stream",
            "Events named revision, seat, check, spend, stall and waiting",
          ),
          204: z.null().describe("There will be no more"),
        },
      },
    },
    async (request, reply) => {
      const head = await request.context.ledger.head(request.params.id);
      const after = Math.min(
        request.headers["last-event-id"] ?? request.query.after,
        head.revision,
      );
      if (after === head.revision && isFinal(head)) return reply.code(204).send(null);
      void reply
        .type("text/event-stream")
        .headers({ "cache-control": "no-store", connection: "close", "x-accel-buffering": "no" });
      return Readable.from(
        stream(head.council_id, after, request, heldRequestSignal(reply, closing)),
        {
          objectMode: false,
        },
      );
    },
  );
}
