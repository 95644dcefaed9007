// Life after the ruling: a council's annex, and the track record of all those that have an outcome.
import { Readable } from "node:stream";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { z } from "zod";
import { invalidField } from "../../core/base/refusal.ts";
import { isoTime } from "../../core/base/text.ts";
import { additionTo } from "../../core/commands/annex.ts";
import { annexRequest } from "../../core/contract/requests.ts";
import { annexView } from "../../core/contract/responses.ts";
import { trackRecordView } from "../../core/contract/track-record.ts";
import { standingOf } from "../../core/record/annex.ts";
import type { Manifest } from "../../core/record/council.ts";
import { caseOf, trackRecordOf, type Judged } from "../../core/reports/track-record.ts";
import type { Callback } from "../../ledger/outbox.ts";
import type { Transaction } from "../../ledger/transaction.ts";
import { actOf, createHeaders, once } from "../commands.ts";
import type { App, Context } from "../context.ts";
import { viewStanding } from "../views.ts";
import { answersWith, councilParams, problems } from "./shapes.ts";
import { keepCallback, requireListed } from "./webhooks.ts";

const PATH = "/v1/councils/:id/annex";

const isAwaited = async (
  { outbox }: Transaction,
  id: string,
  { events }: Callback,
): Promise<boolean> =>
  events.includes("review_due") || (await outbox.of(id)).some(({ state }) => state === "pending");

export function annexRoutes(app: App): void {
  const shared = { params: councilParams, response: { 200: annexView, ...problems } };

  async function viewAnnex(
    { ledger }: Context,
    head: Manifest,
  ): Promise<z.infer<typeof annexView>> {
    const entries = await ledger.annexes.of(head.council_id);
    return {
      items: entries.map(
        ({ format: _f, council_id: _c, parent: _p, key: _k, signature: _s, ...entry }) => ({
          ...entry,
          at: isoTime(entry.at),
        }),
      ),
      ...viewStanding(standingOf(head, entries)),
      followed_by: await ledger.relations.followersOf(head.manifest_id),
    };
  }

  async function* judged({ ledger }: Context): AsyncGenerator<Judged> {
    for (const { id, outcome } of await ledger.relations.judged()) {
      await yieldToEventLoop();
      yield { head: await ledger.head(id, "abridged"), result: outcome };
    }
  }

  async function* cases(context: Context): AsyncGenerator<string> {
    const { ledger } = context;
    for await (const { head } of judged(context)) {
      // With an item gone, it is no longer the case that was decided.
      if (head.gaps) continue;
      const line = caseOf(head, await ledger.annexes.of(head.council_id), await ledger.pack(head));
      if (line) yield `${JSON.stringify(line)}\n`;
    }
  }

  app.get(
    PATH,
    { schema: { ...shared, summary: "Read what has become of a decision" } },
    async ({ context, params }) => viewAnnex(context, await context.ledger.head(params.id)),
  );

  app.post(
    PATH,
    {
      config: { roles: ["run", "approve"] },
      schema: {
        ...shared,
        summary: "Record an outcome, set a review or add a note",
        headers: createHeaders,
        body: annexRequest,
      },
    },
    async (request) => {
      const {
        context,
        params: { id },
        body,
      } = request;
      const callback_url = body.kind === "review" ? body.callback_url : undefined;
      requireListed(context, callback_url);
      const { manifest } = await once(request, id, () =>
        Promise.resolve(async (transaction) => {
          const head = await transaction.head(id);
          await transaction.addToAnnex(
            head,
            additionTo(head, await transaction.annexes.of(id), body, actOf(request)),
          );
          const had = callback_url && (await transaction.outbox.callback(id));
          if (
            had &&
            had.url !== new URL(callback_url).href &&
            (await isAwaited(transaction, id, had))
          )
            throw invalidField(
              "/callback_url",
              "would take the place of another that is still owed a webhook, and a council has only one",
            );
          if (callback_url)
            await keepCallback(
              transaction,
              id,
              { callback_url, callback_events: ["review_due"] },
              request,
            );
          return head;
        }),
      );
      return viewAnnex(context, manifest);
    },
  );

  app.get(
    "/v1/track-record",
    {
      schema: {
        summary: "Outcomes against stated confidence",
        response: { 200: trackRecordView, ...problems },
      },
    },
    async ({ context }) => {
      const all: Judged[] = [];
      for await (const one of judged(context)) all.push(one);
      return trackRecordOf(all);
    },
  );

  app.get(
    "/v1/track-record/cases",
    {
      schema: {
        summary: "The decisions whose right option is known, as a file for council eval",
        response: answersWith("application/x-ndjson", "A line for each"),
      },
    },
    ({ context }, reply) =>
      reply
        .type("application/x-ndjson; charset=utf-8")
        .send(Readable.from(cases(context), { objectMode: false })),
  );
}
