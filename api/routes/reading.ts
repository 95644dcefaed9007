// Reads come from the ledger alone, so they work with no worker and no Temporal.
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { wholeIn } from "../../core/base/fields.ts";
import { changesView, listedView, manifestView, pageOf } from "../../core/contract/responses.ts";
import { statusSchema, type Manifest } from "../../core/record/council.ts";
import { differences } from "../../core/reports/changes.ts";
import type { App, Service } from "../context.ts";
import { heldRequestSignal } from "../held.ts";
import { viewManifest, withETag, asTheyStand } from "../views.ts";
import { answersManifest, councilParams, flag, paged, problems } from "./shapes.ts";

const LONGEST_WAIT_SECONDS = 120;

const limit = wholeIn(1, 200).default(50);

const statuses = z.preprocess(
  (given) => [given].flat().flatMap((one) => (typeof one === "string" ? one.split(",") : one)),
  z.array(statusSchema),
);

const revisionParams = councilParams.extend({ n: wholeIn(0, 1e9) });

export function readingRoutes(app: App, { closing }: Service): void {
  async function atRest(id: string, seconds: number, reply: FastifyReply): Promise<Manifest> {
    const { ledger } = reply.request.context;
    if (seconds === 0) return ledger.head(id);
    const over = heldRequestSignal(reply, closing, Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000);
    for (;;) {
      const changed = ledger.watch.next(id, over);
      const head = await ledger.head(id);
      if (head.status !== "in_progress" || over.aborted) return head;
      await changed;
    }
  }

  app.get(
    "/v1/councils",
    {
      schema: {
        summary: "List councils, newest first",
        querystring: z.strictObject({
          status: statuses.optional().describe("One, or several with commas between"),
          id_prefix: z
            .string()
            .regex(/^[\da-f-]{1,36}$/, "must be the beginning of a council's id")
            .optional(),
          reference: z.string().optional(),
          follows: z.string().optional().describe("Those that follow this manifest_id"),
          manifest_id: z.string().optional().describe("The one that has this revision"),
          q: z
            .string()
            .max(500)
            .optional()
            .describe(
              'Words or "a phrase" in the question, the options, the ruling, the dissent or the annex; or the start of an id',
            ),
          archived: flag,
          due: flag.describe("Only decisions that are due for review"),
          cursor: z.string().optional(),
          limit,
        }),
        response: { 200: pageOf(listedView), ...problems },
      },
    },
    async (request) => {
      const {
        q,
        due,
        cursor,
        id_prefix: idPrefix,
        manifest_id: manifestId,
        ...query
      } = request.query;
      const { ledger } = request.context;
      const heads = await ledger.list({
        ...query,
        idPrefix,
        manifestId,
        dueBy: due ? Date.now() : undefined,
        text: q,
        after: cursor,
        limit: query.limit + 1,
      });
      const views = heads.map((head) => {
        const { rounds: _rounds, calls: _calls, ...view } = viewManifest(head, request);
        return view;
      });
      return paged(await asTheyStand(ledger, views), query.limit, (last) => last.council_id);
    },
  );

  app.get(
    "/v1/councils/:id",
    {
      schema: {
        summary: "Read a council's head, or wait until it rests",
        params: councilParams,
        querystring: z.strictObject({
          wait: z.coerce
            .number("must be a number of seconds")
            .nonnegative()
            .default(0)
            .describe("Seconds. More than 120 counts as 120"),
        }),
        response: answersManifest,
      },
    },
    async ({ context: { ledger }, params, query }, reply) => {
      const head = await atRest(params.id, query.wait, reply);
      const [view] = await asTheyStand(ledger, [withETag(head, reply)]);
      return view;
    },
  );

  app.get(
    "/v1/councils/:id/revisions",
    {
      schema: {
        summary: "List a council's revisions, oldest first",
        params: councilParams,
        querystring: z.strictObject({ cursor: wholeIn(0, 1e9).default(0), limit }),
        response: { 200: pageOf(manifestView), ...problems },
      },
    },
    async (request) => {
      const { cursor, limit: size } = request.query;
      const revisions = await request.context.ledger.revisions(request.params.id, {
        from: cursor + 1,
        limit: size + 1,
      });
      const views = revisions.map((revision) => viewManifest(revision, request));
      return paged(views, size, (last) => String(last.revision));
    },
  );

  app.get(
    "/v1/councils/:id/revisions/:n",
    {
      schema: {
        summary: "Read one revision",
        params: revisionParams,
        response: answersManifest,
      },
    },
    async ({ context: { ledger }, params: { id, n } }, reply) =>
      withETag(await ledger.revision(id, n), reply),
  );

  app.get(
    "/v1/councils/:id/revisions/:n/changes",
    {
      schema: {
        summary: "What one revision changed. The first has no parent, and lists nothing",
        params: revisionParams,
        response: { 200: changesView, ...problems },
      },
    },
    async ({ context: { ledger }, params: { id, n } }) => {
      const after = await ledger.revision(id, n);
      const before = n > 1 ? await ledger.revision(id, n - 1) : after;
      return {
        items: differences([before, await ledger.pack(before)], [after, await ledger.pack(after)]),
      };
    },
  );
}
