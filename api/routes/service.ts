// The service about itself.
import { z } from "zod";
import { callerView, defaultsView } from "../../core/contract/responses.ts";
import { mayApprove } from "../authority.ts";
import type { App, Context } from "../context.ts";
import { docsPage } from "../docs-page.ts";
import { viewModels } from "../views.ts";
import { answersWith, problems } from "./shapes.ts";

const response = { 200: z.object({ status: z.literal("ok") }), ...problems };
const OK = { status: "ok" } as const;

const config = { roles: "public" } as const;

/** All that a worker serves. */
export function healthRoutes(app: App, { ledger, workflows, metrics }: Context): void {
  app.get(
    "/healthz",
    { config, schema: { summary: "Whether the process answers", response } },
    () => OK,
  );

  app.get(
    "/readyz",
    { config, schema: { summary: "Whether the ledger and Temporal answer", response } },
    async () => {
      await ledger.check();
      await workflows.requireUp();
      return OK;
    },
  );

  app.get(
    "/metrics",
    {
      schema: {
        summary: "Metrics, for Prometheus",
        response: answersWith("text/plain", "This process's metrics"),
      },
    },
    async (_, reply) =>
      reply.type("text/plain; version=0.0.4; charset=utf-8").send(await metrics()),
  );
}

export function callerRoutes(app: App, context: Context): void {
  app.get(
    "/v1/caller",
    {
      schema: {
        summary: "Who you are taken for",
        querystring: z.object({ council_id: z.string().optional().describe("Adds may_approve") }),
        response: { 200: callerView, ...problems },
      },
    },
    async ({ caller, query: { council_id: id } }) => ({
      name: caller.name,
      roles: caller.roles,
      has_key: await context.authenticator.hasKeys(),
      ...(id && {
        may_approve: await mayApprove(context, caller, (await context.ledger.head(id)).council_id),
      }),
    }),
  );
}

export function modelRoutes(app: App, { resolveModels, download }: Context): void {
  app.get(
    "/v1/models",
    { schema: { summary: "The default models", response: { 200: defaultsView, ...problems } } },
    () => ({ models: viewModels(resolveModels({})), download: download() }),
  );
}

export function docsRoutes(app: App): void {
  app.get(
    "/openapi.json",
    {
      config,
      schema: {
        summary: "This API, as OpenAPI",
        response: answersWith("application/json", "OpenAPI 3.1"),
      },
    },
    () => app.swagger(),
  );

  app.get(
    "/docs",
    {
      config,
      schema: { summary: "This API, as a page", response: answersWith("text/html", "The page") },
    },
    (_, reply) => reply.type("text/html; charset=utf-8").send(docsPage(app.swagger())),
  );
}
