import type { Readable } from "node:stream";
import swagger from "@fastify/swagger";
import fastify, { LogController, type FastifyBaseLogger, type FastifyRequest } from "fastify";
import { jsonSchemaTransform, jsonSchemaTransformObject } from "fastify-type-provider-zod";
import type { z } from "zod";
import { fieldErrors, invalidFields, parseOptions, Refusal } from "../core/base/refusal.ts";
import { DEFAULT_WORKSPACE } from "../core/record/council.ts";
import type { App, Assembly, Service } from "./context.ts";
import { guard } from "./access/guard.ts";
import { Backlog } from "./backlog.ts";
import { closeUnusedSockets } from "./held.ts";
import { MOST_BODY_BYTES, readForm } from "./intake/multipart.ts";
import { sendProblem } from "./problems.ts";
import { annexRoutes } from "./routes/annex.ts";
import { draftRoutes } from "./routes/drafts.ts";
import { eventRoutes } from "./routes/events.ts";
import { evidenceRoutes } from "./routes/evidence.ts";
import { lifecycleRoutes } from "./routes/lifecycle.ts";
import { mcpRoutes } from "./routes/mcp.ts";
import { protocolRoutes } from "./routes/protocols.ts";
import { readingRoutes } from "./routes/reading.ts";
import { recordRoutes } from "./routes/record.ts";
import { callerRoutes, docsRoutes, healthRoutes, modelRoutes } from "./routes/service.ts";
import { signInRoutes } from "./routes/sign-in.ts";
import { spendingRoutes } from "./routes/spending.ts";
import { templateRoutes } from "./routes/templates.ts";
import { webRoutes } from "./routes/web.ts";
import { webhookRoutes } from "./routes/webhooks.ts";
import { basePathOf } from "./views.ts";
import { withholdingRoutes } from "./routes/withholding.ts";
import { requireRoomAgain } from "../ledger/room.ts";

const ROUTES = [
  draftRoutes,
  readingRoutes,
  eventRoutes,
  recordRoutes,
  lifecycleRoutes,
  evidenceRoutes,
  annexRoutes,
  withholdingRoutes,
  templateRoutes,
  webhookRoutes,
  protocolRoutes,
  callerRoutes,
  signInRoutes,
  spendingRoutes,
  modelRoutes,
  healthRoutes,
  docsRoutes,
  mcpRoutes,
  webRoutes,
];

/** Fatal, since a lenient decoder would change the evidence in silence. It drops a byte order mark. */
const decoder = new TextDecoder("utf-8", { fatal: true });

function parseJson(body: Buffer): unknown {
  try {
    return body.length === 0 ? {} : JSON.parse(decoder.decode(body));
  } catch (error) {
    const detail =
      error instanceof SyntaxError ? `valid JSON: ${error.message}` : "UTF-8. Save it as UTF-8";
    throw new Refusal("malformed", `The body is not ${detail}.`);
  }
}

async function parseForm(request: FastifyRequest, body: Readable): Promise<unknown> {
  const { headers, routeOptions } = request;
  if (!routeOptions.config.takesFiles)
    throw new Refusal("malformed", "This route takes no files. Send its body as JSON.");
  const { json, uploads } = await readForm(headers, body);
  request.uploads = uploads;
  return json ? parseJson(json) : {};
}

export async function buildServer(
  assembly: Assembly,
  log: FastifyBaseLogger,
  serves: "api" | "health",
): Promise<App> {
  const { ledger, workspaceNamed: _named, ...given } = assembly;
  const base = basePathOf(given.publicUrl);
  const app: App = fastify({
    // A proxy may pass on the path that it serves Council under, or take it off.
    rewriteUrl: ({ url = "/" }) =>
      base &&
      base !== "/councils" &&
      url.startsWith(base) &&
      /^([/?]|$)/.test(url.slice(base.length))
        ? url.slice(base.length).replace(/^\/?/, "/")
        : url,
    loggerInstance: log,
    // Its own lines hold the address, in which a search has a user's words.
    logController: new LogController({ disableRequestLogging: true }),
    // Its own 503 is no problem document, and a request that has come may as well be answered.
    return503OnClosing: false,
    bodyLimit: MOST_BODY_BYTES,
    frameworkErrors: sendProblem,
    routerOptions: { ignoreTrailingSlash: true },
  });
  const closing = new AbortController();
  app.addHook("preClose", () => Promise.resolve(closing.abort()));
  closeUnusedSockets(app.server, closing.signal);
  app.decorate("site", { publicUrl: given.publicUrl });
  const service: Service = {
    ...given,
    closing: closing.signal,
    backlog: new Backlog(ledger.waits, given.workflows, closing.signal),
    checkLedger: () => ledger.check().then(() => requireRoomAgain(ledger.engine)),
  };
  app.addHook("onRequest", async (request, reply) => {
    const { id = "" } = request.params as { id?: string };
    if (/^[\da-f-]{36}$/.test(id)) request.log = request.log.child({ council_id: id });
    void reply.headers({
      "x-content-type-options": "nosniff",
      "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
    });
  });
  await guard(app, service, assembly);
  app.addHook("onResponse", async (request, { statusCode: status, elapsedTime }) => {
    const route = `${request.method} ${request.routeOptions.url ?? "unknown"}`;
    const facts = { route, status, ms: Math.round(elapsedTime), actor: request.caller?.name };
    request.log[request.routeOptions.config.roles === "public" ? "debug" : "info"](
      facts,
      "a request was answered",
    );
    given.onAnswer(request.caller?.workspace ?? DEFAULT_WORKSPACE, route, status, elapsedTime);
  });
  // A connection that was held by a wait would otherwise stay open, and keep the server from closing.
  app.addHook("onSend", async (_, reply) => {
    if (closing.signal.aborted) void reply.header("connection", "close");
  });

  app.removeAllContentTypeParsers();
  app.addContentTypeParser(
    ["application/json", "application/merge-patch+json"],
    { parseAs: "buffer" },
    async (_: unknown, body: Buffer) => parseJson(body),
  );
  app.addContentTypeParser("multipart/form-data", parseForm);
  app.setValidatorCompiler<z.ZodType>(({ schema }) => (data: unknown) => {
    const { data: value, error } = schema.safeParse(data ?? {}, parseOptions);
    return error ? { error: invalidFields(fieldErrors(error).slice(0, 100)) } : { value };
  });
  // The views are typed by their schemas, so there is nothing left to check on the way out.
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));
  app.setErrorHandler(sendProblem);
  app.setNotFoundHandler(() => {
    throw new Refusal("not_found", "There is no such route. GET /docs lists them.");
  });

  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Council", version: given.version },
      components: { securitySchemes: { apiKey: { type: "http", scheme: "bearer" } } },
      security: [{ apiKey: [] }, {}],
    },
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });
  for (const routes of serves === "api" ? ROUTES : [healthRoutes]) routes(app, service);
  return app;
}
