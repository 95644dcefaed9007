// Taking an item out of a record: from one bundle, or from the store for good.
import { z } from "zod";
import { text } from "../../core/base/fields.ts";
import { invalidField } from "../../core/base/refusal.ts";
import { requireErasable } from "../../core/commands/annex.ts";
import { erasureRequest } from "../../core/contract/requests.ts";
import { withholdingView } from "../../core/contract/responses.ts";
import type { LeftOut } from "../../core/record/annex.ts";
import type { Manifest } from "../../core/record/council.ts";
import type { Exporting } from "../../ledger/export.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { erase } from "../../ledger/withholding/erase.ts";
import { holdersOf } from "../../ledger/withholding/holders.ts";
import { plan, type Plan } from "../../ledger/withholding/plan.ts";
import { actOf, createHeaders, type Request } from "../commands.ts";
import type { App } from "../context.ts";
import { councilParams, flag, problems } from "./shapes.ts";

const withhold = z
  .preprocess(
    (given) => [given].flat().flatMap((one) => String(one).split(",")),
    z.array(text(40)).max(1000),
  )
  .describe("The ids of items, in any revision, with commas between");

const all_written = flag.describe("Also all that any model wrote after seeing them");

export const withholdingQuery = z.strictObject({
  withhold: withhold.optional(),
  reason: text(5000).optional(),
  all_written,
});

async function planFor(
  ledger: Ledger,
  id: string,
  asked: Parameters<typeof plan>[3],
): Promise<[Manifest, Plan]> {
  const head = await ledger.head(id);
  return [head, await plan(ledger.blocks, head, await ledger.annexes.of(id), asked)];
}

const leftOutBy = ({ items, all_written: all, blocks }: Plan): LeftOut => ({
  items,
  all_written: all,
  blocks,
});

/** For a bundle. */
export async function withheldBy(
  request: Request & { params: { id: string } },
  query: z.infer<typeof withholdingQuery>,
): Promise<Exporting["withheld"]> {
  const { withhold: ids, reason } = query;
  if (!ids && (reason ?? query.all_written))
    throw invalidField("/withhold", "is required, to name the items");
  if (!ids) return undefined;
  if (!reason)
    throw invalidField("/reason", "is required, since the bundle says why they are withheld");
  const [head, planned] = await planFor(request.context.ledger, request.params.id, {
    ids,
    all_written: query.all_written,
    pointer: "/withhold",
  });
  return { ...leftOutBy(planned), ...actOf(request), note: reason, head: head.manifest_id };
}

async function viewPlan(
  ledger: Ledger,
  head: Manifest,
  planned: Plan,
  withOthers: boolean,
): Promise<z.infer<typeof withholdingView>> {
  const { items, versions, goes, stays } = planned;
  return {
    items: items.map((id) => {
      const { file, source = null } = versions.findLast((one) => one.id === id) ?? {};
      return { id, origin: file?.name ?? source };
    }),
    goes,
    stays,
    also_held_by: withOthers ? await holdersOf(ledger, head.council_id, versions) : [],
    followed_by: await ledger.relations.followersOf(head.manifest_id),
  };
}

export function withholdingRoutes(app: App): void {
  const shared = { params: councilParams, response: { 200: withholdingView, ...problems } };

  app.get(
    "/v1/councils/:id/withholding",
    {
      schema: {
        ...shared,
        summary: "What would go with some items, if they were withheld or erased",
        querystring: z.strictObject({
          withhold,
          all_written,
          others: flag.describe("Fills also_held_by, which reads every council of the workspace"),
        }),
      },
    },
    async ({ context: { ledger }, params, query }) => {
      const asked = { ids: query.withhold, all_written: query.all_written, pointer: "/withhold" };
      return viewPlan(ledger, ...(await planFor(ledger, params.id, asked)), query.others);
    },
  );

  app.post(
    "/v1/councils/:id/erasures",
    {
      config: { roles: ["approve"] },
      schema: {
        ...shared,
        summary: "Delete an item from a council that is complete or archived, for good",
        headers: createHeaders,
        body: erasureRequest,
      },
    },
    async (request) => {
      const {
        context: { ledger },
        params: { id },
        body,
      } = request;
      requireErasable(await ledger.journalled(id));
      const [head, planned] = await planFor(ledger, id, {
        ids: [body.item],
        all_written: body.all_written,
        pointer: "/item",
      });
      const view = await viewPlan(ledger, head, planned, true);
      await erase(ledger, id, leftOutBy(planned), { ...actOf(request), note: body.reason });
      return view;
    },
  );
}
