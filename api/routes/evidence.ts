import { z } from "zod";
import { changeEvidence } from "../../core/commands/epoch.ts";
import { addItems, labelSchema, replaceItems } from "../../core/evidence.ts";
import { evidenceRequest } from "../../core/requests.ts";
import { writePack } from "../../ledger/packs.ts";
import { command, commandHeaders } from "../commands.ts";
import type { App, Context } from "../context.ts";
import { withETag } from "../views.ts";
import { answersManifest, councilParams, flag, problems } from "./shapes.ts";

const PATH = "/v1/councils/:id/evidence";

const packView = z.object({
  evidence_pack_id: z.string(),
  evidence: z
    .array(
      z.object({
        id: z.string(),
        label: labelSchema.nullable(),
        source: z.string().nullable(),
        as_of: z.string().nullable(),
        text: z.string(),
        passages: z
          .array(z.object({ id: z.string(), locator: z.string(), text: z.string() }))
          .optional(),
      }),
    )
    .describe("Without passages, this can be edited and sent back with PUT"),
});

const CHANGES = [
  ["PUT", "Replace the evidence", replaceItems],
  ["POST", "Add evidence", addItems],
] as const;

export function evidenceRoutes(app: App, context: Context): void {
  const { ledger, backOffMs } = context;

  app.get(
    PATH,
    {
      schema: {
        summary: "Read the evidence",
        params: councilParams,
        querystring: z.strictObject({ passages: flag }),
        response: { 200: packView, ...problems },
      },
    },
    async ({ params, query }, reply) => {
      const head = await ledger.head(params.id);
      const pack = await ledger.pack(head);
      void reply.header("etag", `"${head.manifest_id}"`);
      const evidence = pack.items.map(({ cid: _cid, passages, ...item }) =>
        query.passages
          ? { ...item, passages: passages.map(({ id, locator, text }) => ({ id, locator, text })) }
          : item,
      );
      return { evidence_pack_id: pack.id, evidence };
    },
  );

  for (const [method, summary, change] of CHANGES) {
    app.route({
      method,
      url: PATH,
      schema: {
        summary,
        params: councilParams,
        headers: commandHeaders,
        body: evidenceRequest,
        response: answersManifest,
      },
      async handler(request, reply) {
        const manifest = await command(
          context,
          request,
          "evidence_changed",
          ({ state, act, batch }) => {
            const { items } = state.pack;
            const pack = writePack(batch, change(items, request.body.evidence), items);
            return changeEvidence(state, pack, { now: act.at, backOffMs });
          },
        );
        return withETag(manifest, reply);
      },
    });
  }
}
