// The record as others take it away: reports, bundles, blocks, and what checks them.
import { Readable } from "node:stream";
import { CID } from "multiformats/cid";
import { z } from "zod";
import { Refusal } from "../../core/base/refusal.ts";
import { keysView, verificationView } from "../../core/contract/responses.ts";
import { renderReport, REPORT_FORMATS } from "../../core/reports/report.ts";
import { bundleBytes } from "../../ledger/bundle.ts";
import { recordOf } from "../../ledger/export.ts";
import { didSchema, headSchema } from "../../ledger/verify/trust.ts";
import { verify } from "../../ledger/verify/verify.ts";
import { createHeaders } from "../commands.ts";
import type { App, Service } from "../context.ts";
import { siteOf } from "../views.ts";
import { answersWith, asOf, councilParams, flag, problems } from "./shapes.ts";
import { withheldBy, withholdingQuery } from "./withholding.ts";

const CAR = "application/vnd.ipld.car; version=1";

const REPORT_TYPES = {
  markdown: "text/markdown",
  adr: "text/markdown",
  html: "text/html",
  json: "application/json",
};

function canonicalCid(text: string): string {
  try {
    return CID.parse(text).toString();
  } catch {
    throw new Refusal("malformed", "That is not a CID.");
  }
}

export function recordRoutes(app: App, { keys }: Service): void {
  app.get(
    "/v1/councils/:id/report",
    {
      schema: {
        summary: "Read a council's report",
        params: councilParams,
        querystring: asOf.extend({
          format: z.enum(REPORT_FORMATS).default("markdown"),
          rounds: flag,
        }),
        response: answersWith("text/markdown", "The report; or as text/html or application/json"),
      },
    },
    async ({ context: { ledger }, params, query }, reply) => {
      const head = await ledger.asOf(params.id, query.revision);
      void reply.type(`${REPORT_TYPES[query.format]}; charset=utf-8`);
      const [stall, waiting] = query.revision
        ? []
        : [await ledger.stalls.of(head), await ledger.waits.of(head)];
      const life = head.status === "complete" && {
        annex: await ledger.annexes.of(head.council_id),
        followedBy: await ledger.relations.followersOf(head.manifest_id),
      };
      const options = { ...query, ...life, stall, waiting, site: siteOf(reply.request) };
      return renderReport(head, (cited) => ledger.pack(cited), options);
    },
  );

  app.get(
    "/v1/councils/:id/bundle",
    {
      schema: {
        summary: "Download a council's whole record, with its receipts",
        params: councilParams,
        headers: createHeaders,
        querystring: withholdingQuery.extend({
          proof: flag.describe(
            "Has a council of format 1 carry its proof even if nobody outside has seen it",
          ),
        }),
        response: answersWith(
          CAR,
          "A CARv1 file, the same bytes until the head, the annex or its proofs change",
        ),
      },
    },
    async (request, reply) => {
      const {
        context: { ledger },
        params,
        query,
      } = request;
      const withheld = await withheldBy(request, query);
      // A store that cannot be written still gives its records.
      await ledger.log
        .checkpoint()
        .catch((err: unknown) => request.log.warn({ err }, "a bundle goes without its proof"));
      const record = await recordOf(ledger, params.id, { withheld, proof: query.proof });
      void reply.type(CAR).headers({
        etag: `"${record.head}"`,
        "content-disposition": `attachment; filename="${encodeURIComponent(params.id)}.car"`,
      });
      return Readable.from(bundleBytes(record), { objectMode: false });
    },
  );

  app.get(
    "/v1/councils/:id/verify",
    {
      schema: {
        summary: "Verify a council as the store has it",
        params: councilParams,
        querystring: z.strictObject({
          key: z
            .preprocess(
              (given) => (typeof given === "string" ? [given] : given),
              z.array(didSchema),
            )
            .optional()
            .describe("May be repeated. By default, the service's own keys"),
          head: headSchema.optional(),
        }),
        response: { 200: verificationView, ...problems },
      },
    },
    async ({ context: { ledger }, params, query }) =>
      verify(await recordOf(ledger, params.id), { keys: query.key ?? keys(), head: query.head }),
  );

  app.get(
    "/v1/log/checkpoint",
    {
      schema: {
        summary: "The checkpoint of the log of all receipts",
        querystring: z.strictObject({
          witnessed: flag.describe(
            "The latest that a witness has cosigned, in place of the latest",
          ),
        }),
        response: answersWith("text/plain", "A C2SP signed note, with any cosignatures"),
      },
    },
    async (
      {
        context: {
          ledger: { log },
        },
        query,
      },
      reply,
    ) => {
      const signed = await (query.witnessed ? log.witnessed() : log.checkpoint());
      if (!signed) throw new Refusal("not_found", "No witness has cosigned a checkpoint yet.");
      return reply.type("text/plain; charset=utf-8").send((await log.attested(signed)).checkpoint);
    },
  );

  app.get(
    "/v1/keys",
    {
      config: { roles: "public" },
      schema: {
        summary: "The public keys that sign receipts, the current one first",
        response: { 200: keysView, ...problems },
      },
    },
    () => ({ items: keys().map((did, at) => ({ did, current: at === 0 })) }),
  );

  app.get(
    "/v1/blocks/:cid",
    {
      schema: {
        summary: "Read a block's exact bytes",
        params: z.object({ cid: z.string() }),
        response: answersWith("application/vnd.ipld.raw", "The bytes that the CID names"),
      },
    },
    async ({ context: { ledger }, params }, reply) => {
      const cid = canonicalCid(params.cid);
      const bytes = await ledger.blocks.find(cid);
      if (!bytes) throw new Refusal("not_found", "There is no block with that CID.");
      void reply
        .type("application/vnd.ipld.raw")
        .headers({ etag: `"${cid}"`, "cache-control": "private, max-age=31536000, immutable" });
      return Buffer.from(bytes);
    },
  );
}
