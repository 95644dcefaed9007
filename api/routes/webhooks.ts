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

export async function keepCallback(
  { outbox }: Transaction,
  id: string,
  request: FastifyRequest & { body: EditRequest },
): Promise<void> {
  const url = request.body.callback_url;
  if (url !== undefined)
    await outbox.setCallback(
      id,
      url === null ? null : { url: new URL(url).href, site: siteOf(request) },
    );
}

export function webhookRoutes(app: App, { ledger }: Context): void {
  app.get(
    "/v1/councils/:id/webhooks",
    {
      schema: {
        summary: "List a council's webhooks, and how each has fared",
        params: councilParams,
        response: { 200: deliveriesView, ...problems },
      },
    },
    async ({ params }) => {
      const { council_id } = await ledger.head(params.id);
      const callback = await ledger.outbox.callback(council_id);
      const items = (await ledger.outbox.of(council_id)).map(
        ({ council_id: _id, due_at, ...delivery }) => ({
          ...delivery,
          next_try_at: due_at === null ? null : isoTime(due_at),
        }),
      );
      return { host: callback && new URL(callback.url).host, items };
    },
  );
}
