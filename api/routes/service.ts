// The service about itself.
import { z } from "zod";
import { callerView, defaultsView } from "../../core/contract/responses.ts";
import { mayApprove } from "../access/authority.ts";
import type { App, Service } from "../context.ts";
import { docsPage } from "../docs-page.ts";
import { viewModels } from "../views.ts";
import { answersWith, problems } from "./shapes.ts";

const response = { 200: z.object({ status: z.literal("ok") }), ...problems };
const OK = { status: "ok" } as const;

const config = { roles: "public" } as const;

/** All that a worker serves. */
export function healthRoutes(app: App, { checkLedger, workflows, metrics }: Service): void {
  app.get(
    "/healthz",
    { config, schema: { summary: "Whether the process answers", response } },
    () => OK,
  );

  app.get(
    "/readyz",
    { config, schema: { summary: "Whether the ledger and Temporal answer", response } },
    async () => {
      await checkLedger();
      await workflows.requireUp();
      return OK;
    },
  );

  app.get(
    "/metrics",
    {
      schema: {
        summary: "Metrics, for Prometheus",
        response: answersWith("text/plain", "This process's metrics, of one workspace"),
      },
    },
    async ({ caller }, reply) =>
      reply.type("text/plain; version=0.0.4; charset=utf-8").send(await metrics(caller.workspace)),
  );
}

export function callerRoutes(app: App): void {
  app.get(
    "/v1/caller",
    {
      schema: {
        summary: "Who you are taken for",
        querystring: z.object({ council_id: z.string().optional().describe("Adds may_approve") }),
        response: { 200: callerView, ...problems },
      },
    },
    async ({ caller, context, query: { council_id: id } }) => ({
      name: caller.name,
      identity: caller.identity,
      roles: caller.roles,
      workspace: caller.workspace,
      workspaces: [...caller.grants].map(([name, roles]) => ({ name, roles })),
      rules: {
        providers: context.rules.providers,
        require_template: context.rules.requiresTemplate,
        require_approval: context.rules.require_approval,
        approvers: context.rules.approvers,
      },
      has_key: await context.authenticator.hasKeys(),
      ...(id && {
        may_approve: await mayApprove(context, caller, (await context.ledger.head(id)).council_id),
      }),
    }),
  );
}

export function modelRoutes(app: App, { download }: Service): void {
  app.get(
    "/v1/models",
    { schema: { summary: "The default models", response: { 200: defaultsView, ...problems } } },
    ({ context }) => ({ models: viewModels(context.resolveModels({})), download: download() }),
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
