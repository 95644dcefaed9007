import { Readable } from "node:stream";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { wholeIn } from "../../core/base/fields.ts";
import type { App, Service } from "../context.ts";
import { Feed, isFinal, type Event } from "../events.ts";
import { heldRequestSignal } from "../held.ts";
import { viewManifest } from "../views.ts";
import { answersWith, councilParams } from "./shapes.ts";

/** Proxies close a connection that stays silent. */
const KEEP_ALIVE_MS = 15_000;

/** Only a revision has an id, so a client that comes back is told the seats' progress since then again. */
const onWire = ({ type, data }: Event, request: FastifyRequest): string =>
  type === "revision"
    ? `event: revision\nid: ${data.revision}\ndata: ${JSON.stringify(viewManifest(data, request))}\n\n`
    : `event: ${type}\ndata: ${JSON.stringify(data)}\n\n`;

export function eventRoutes(app: App, { authenticator, closing }: Service): void {
  async function* stream(
    id: string,
    after: number,
    request: FastifyRequest,
    over: AbortSignal,
  ): AsyncGenerator<string> {
    const { ledger } = request.context;
    const feed = new Feed(ledger, id, after);
    yield "retry: 1000\n\n";
    try {
      for (let changed: Promise<void> | undefined; !over.aborted;) {
        changed ??= ledger.watch.next(id, over);
        // A key that is revoked is told no more, nor a person who has signed out.
        const member = await authenticator.memberOf(request).catch(() => null);
        if (!member?.grants.has(ledger.workspace)) return;
        for await (const event of feed.news()) {
          yield onWire(event, request);
          if (event.type === "revision" && isFinal(event.data)) return;
        }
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
