// The service about itself.
import { z } from "zod";
import { Refusal } from "../../core/refusal.ts";
import type { App, Context } from "../context.ts";
import { docsPage } from "../docs-page.ts";
import { answersWith, problems } from "./shapes.ts";

const response = { 200: z.object({ status: z.literal("ok") }), ...problems };
const OK = { status: "ok" } as const;

export function serviceRoutes(app: App, { ledger, workflows }: Context): void {
  app.get("/healthz", { schema: { summary: "Whether the process answers", response } }, () => OK);

  app.get(
    "/readyz",
    { schema: { summary: "Whether the ledger and Temporal answer", response } },
    async () => {
      await ledger.check().catch(() => {
        throw new Refusal("unavailable", "The ledger does not answer.");
      });
      await workflows.requireUp();
      return OK;
    },
  );

  app.get(
    "/openapi.json",
    {
      schema: {
        summary: "This API, as OpenAPI",
        response: answersWith("application/json", "OpenAPI 3.1"),
      },
    },
    () => app.swagger(),
  );

  app.get(
    "/docs",
    { schema: { summary: "This API, as a page", response: answersWith("text/html", "The page") } },
    (_, reply) => reply.type("text/html; charset=utf-8").send(docsPage(app.swagger())),
  );
}
