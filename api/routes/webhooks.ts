// A council's callback, and how its webhooks have fared.
import type { FastifyRequest } from "fastify";
import { invalidField } from "../../core/base/refusal.ts";
import { isoTime } from "../../core/base/text.ts";
import { isListed } from "../../core/contract/callback.ts";
import type { EditRequest } from "../../core/contract/requests.ts";
import { deliveriesView } from "../../core/contract/responses.ts";
import type { Transaction } from "../../ledger/transaction.ts";
import type { App, Context } from "../context.ts";
import { siteOf } from "../views.ts";
import { councilParams, problems } from "./shapes.ts";

export function requireListed({ webhookHosts }: Context, url: EditRequest["callback_url"]): void {
  if (!url || isListed(url, webhookHosts)) return;
  throw invalidField(
    "/callback_url",
    `goes to ${new URL(url).host}, which the operator has not listed under webhooks.hosts in the config file`,
  );
}

/** What the request leaves out stays as it is. */
export async function keepCallback(
  { outbox }: Transaction,
  id: string,
  { callback_url: url, callback_events }: Pick<EditRequest, "callback_url" | "callback_events">,
  request: FastifyRequest,
): Promise<void> {
  if (url === undefined && callback_events === undefined) return;
  const had = await outbox.callback(id);
  const to = url === undefined ? had : url && { url: new URL(url).href, site: siteOf(request) };
  if (!to && callback_events?.length)
    throw invalidField("/callback_events", 'needs "callback_url"');
  await outbox.setCallback(
    id,
    to ? { ...to, events: callback_events ?? had?.events ?? ["rest"] } : null,
  );
}

export function webhookRoutes(app: App): void {
  app.get(
    "/v1/councils/:id/webhooks",
    {
      schema: {
        summary: "List a council's webhooks, and how each has fared",
        params: councilParams,
        response: { 200: deliveriesView, ...problems },
      },
    },
    async ({ context: { ledger }, params }) => {
      const { council_id, revision } = await ledger.head(params.id);
      const callback = await ledger.outbox.callback(council_id);
      const items = (await ledger.outbox.of(council_id)).map(
        ({ council_id: _id, due_at, ...delivery }) => ({
          ...delivery,
          revision: Math.min(delivery.revision, revision),
          event: delivery.event ?? ("rest" as const),
          next_try_at: due_at === null ? null : isoTime(due_at),
        }),
      );
      return { host: callback && new URL(callback.url).host, items };
    },
  );
}
