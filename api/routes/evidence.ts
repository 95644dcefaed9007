import { z } from "zod";
import { invalidField } from "../../core/base/refusal.ts";
import { requireAllowed } from "../../core/commands/allowed.ts";
import { changeEvidence } from "../../core/commands/epoch.ts";
import { evidenceRequest } from "../../core/contract/requests.ts";
import { itemView, packView } from "../../core/contract/responses.ts";
import {
  addItems,
  namesakes,
  replaceItems,
  updateItems,
  type Offer,
} from "../../core/evidence/items.ts";
import { passagesOf, type PackItem, type Passage } from "../../core/evidence/pack.ts";
import { heldBy } from "../../core/record/council.ts";
import { commandHeaders, commandWith } from "../commands.ts";
import type { App, Context, Service } from "../context.ts";
import { ingest } from "../intake/intake.ts";
import { withReadingNotes } from "../views.ts";
import {
  answersManifest,
  answersWith,
  asOf,
  councilParams,
  flag,
  problems,
  takesFiles,
} from "./shapes.ts";
import { citedIn, viewCited, viewItem, viewPassage } from "../evidence-views.ts";

const PATH = "/v1/councils/:id/evidence";

const CHANGES = [
  ["PUT", "Replace the evidence", replaceItems],
  ["POST", "Add evidence", addItems],
] as const;

export function evidenceRoutes(app: App, { backOffMs, readingMs }: Service): void {
  const citedParams = councilParams.extend({ citation: z.string() });

  async function cited(
    { ledger }: Context,
    { id, citation }: z.infer<typeof citedParams>,
    { revision }: z.infer<typeof asOf>,
  ): Promise<{ item: PackItem; passage: Passage | null }> {
    const manifest = await ledger.asOf(id, revision);
    return citedIn(await ledger.pack(manifest), citation);
  }

  app.get(
    PATH,
    {
      schema: {
        summary: "Read the evidence",
        params: councilParams,
        querystring: asOf.extend({
          passages: flag,
          file_text: flag
            .unwrap()
            .default(true)
            .describe("False leaves out the text that was read from files"),
        }),
        response: { 200: packView, ...problems },
      },
    },
    async ({ context: { ledger }, params, query }, reply) => {
      const head = await ledger.asOf(params.id, query.revision);
      const pack = await ledger.pack(head);
      void reply.header("etag", `"${head.manifest_id}"`);
      const evidence = pack.items.map((item) => ({
        ...viewItem(item, query.file_text || !item.content.file),
        ...(query.passages && { passages: passagesOf(item).map(viewPassage) }),
      }));
      return { evidence_pack_id: pack.id, evidence };
    },
  );

  app.get(
    `${PATH}/:citation`,
    {
      schema: {
        summary:
          "Read what a citation names: an item (E2) with its text, or an item with one passage (E2.7)",
        params: citedParams,
        querystring: asOf,
        response: { 200: itemView, ...problems },
      },
    },
    async ({ context, params, query }) => viewCited(await cited(context, params, query)),
  );

  app.get(
    `${PATH}/:citation/original`,
    {
      schema: {
        summary: "Download an item as it was sent",
        params: citedParams,
        querystring: asOf,
        response: answersWith("application/octet-stream", "The exact bytes"),
      },
    },
    async ({ context, params, query }, reply) => {
      const { id, content } = (await cited(context, params, query)).item;
      const name = content.file?.name.replace(/.*[/\\]/s, "") || `${id}.txt`;
      const encoded = encodeURIComponent(name).replace(
        /['()*]/g,
        (mark) => `%${mark.charCodeAt(0).toString(16)}`,
      );
      void reply
        .type("application/octet-stream")
        .header("content-disposition", `attachment; filename*=UTF-8''${encoded}`);
      return context.ledger.blocks.bytes(content.links.original);
    },
  );

  for (const [method, summary, usual] of CHANGES) {
    app.route({
      method,
      url: PATH,
      config: { takesFiles: true },
      schema: {
        summary,
        description: takesFiles,
        params: councilParams,
        headers: commandHeaders,
        body: evidenceRequest,
        response: answersManifest,
      },
      async handler(request, reply) {
        const {
          context: { ledger },
          uploads = [],
          body: { evidence, replace },
        } = request;
        if (!evidence && uploads.length === 0) throw invalidField("/evidence", "is required");
        const change = method === "POST" && replace ? updateItems : usual;
        let offers: Offer[] = [];
        const manifest = await commandWith(request, "evidence_changed", async (seen, contents) => {
          requireAllowed(seen.council, "evidence");
          offers = await ingest(contents, { evidence, uploads }, readingMs, {
            state: seen,
            blocks: ledger.blocks,
          });
          return ({ state, act, packOf }) =>
            changeEvidence(state, packOf(change(heldBy(state), offers)), {
              now: act.at,
              backOffMs,
            });
        });
        const pack = await ledger.pack(manifest);
        const view = withReadingNotes(manifest, pack, reply);
        return { ...view, notices: [...view.notices, ...namesakes(pack.items, offers)] };
      },
    });
  }
}
