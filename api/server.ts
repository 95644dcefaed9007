import type { Readable } from "node:stream";
import swagger from "@fastify/swagger";
import fastify, { type FastifyBaseLogger, type FastifyRequest } from "fastify";
import { jsonSchemaTransform, jsonSchemaTransformObject } from "fastify-type-provider-zod";
import type { z } from "zod";
import { fieldErrors, invalidFields, parseOptions, Refusal } from "../core/refusal.ts";
import type { App, Context } from "./context.ts";
import { MOST_BODY_BYTES, readForm } from "./intake/multipart.ts";
import { sendProblem } from "./problems.ts";
import { draftRoutes } from "./routes/drafts.ts";
import { evidenceRoutes } from "./routes/evidence.ts";
import { lifecycleRoutes } from "./routes/lifecycle.ts";
import { protocolRoutes } from "./routes/protocols.ts";
import { readingRoutes } from "./routes/reading.ts";
import { recordRoutes } from "./routes/record.ts";
import { serviceRoutes } from "./routes/service.ts";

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
  const { headers, host, routeOptions } = request;
  if (!routeOptions.config.takesFiles)
    throw new Refusal("malformed", "This route takes no files. Send its body as JSON.");
  // Any web page can have a browser post a form, which it cannot do with JSON.
  if (headers.origin && URL.parse(headers.origin)?.host !== host)
    throw new Refusal("malformed", "A form from another site is not taken.");
  const { json, uploads } = await readForm(headers, body);
  request.uploads = uploads;
  return json ? parseJson(json) : {};
}

export async function buildServer(
  given: Omit<Context, "closing">,
  log: FastifyBaseLogger,
): Promise<App> {
  const app: App = fastify({
    loggerInstance: log,
    bodyLimit: MOST_BODY_BYTES,
    frameworkErrors: sendProblem,
    routerOptions: { ignoreTrailingSlash: true },
  });
  const closing = new AbortController();
  app.addHook("preClose", () => Promise.resolve(closing.abort()));
  app.addHook("onRequest", async (_, reply) => {
    void reply.headers({
      "x-content-type-options": "nosniff",
      "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
    });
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
    openapi: { openapi: "3.1.0", info: { title: "Council", version: given.version } },
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });
  const context = { ...given, closing: closing.signal };
  for (const routes of [
    draftRoutes,
    readingRoutes,
    recordRoutes,
    lifecycleRoutes,
    evidenceRoutes,
    protocolRoutes,
    serviceRoutes,
  ]) {
    routes(app, context);
  }
  return app;
}
