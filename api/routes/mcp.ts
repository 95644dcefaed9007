// MCP over HTTP. It keeps no session, so any API process can answer any request.
import { randomUUID } from "node:crypto";
import type { FastifyRequest } from "fastify";
import { CouncilClient } from "../../client/client.ts";
import { bearerOf } from "../access/authenticator.ts";
import type { App, Service } from "../context.ts";
import { heldRequestSignal } from "../held.ts";
import { siteOf } from "../views.ts";
import { Refusal } from "../../core/base/refusal.ts";

/** This very process, under the caller's own key, so that a tool can do nothing that the API would refuse. */
function ownAddress({ socket: { localAddress = "", localPort } }: FastifyRequest): string {
  const host = localAddress.replace(/^::ffff:(?=\d+\.)/, "");
  return `http://${host.includes(":") ? `[${host}]` : host}:${localPort}`;
}

export function mcpRoutes(app: App, { version, closing, authenticator }: Service): void {
  app.route({
    method: ["GET", "POST", "DELETE"],
    url: "/mcp",
    config: { roles: ["read"] },
    schema: { hide: true },
    async handler(request, reply) {
      if (!bearerOf(request) && (await authenticator.hasKeys()))
        throw new Refusal("unauthenticated", "An agent needs a key or a token, and not a session.");
      // Most services never see an agent, and need not load the SDK.
      const [{ createMcpHandler }, { AGENT_ROLES, councilTools }] = await Promise.all([
        import("@modelcontextprotocol/server"),
        import("../mcp/tools.ts"),
      ]);
      const url = ownAddress(request);
      const client = new CouncilClient({
        url,
        apiKey: bearerOf(request),
        workspace: request.headers["council-workspace"] as string | undefined,
        actor: "mcp",
        roles: AGENT_ROLES,
        retries: 0,
      });
      const handler = createMcpHandler(() =>
        councilTools({
          version,
          siteOf: () => siteOf(request),
          withClient: (work) => work(client, randomUUID()),
        }),
      );
      const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
        name,
        String(value),
      ]);
      const signal = heldRequestSignal(reply, closing);
      signal.addEventListener("abort", () => void handler.close());
      const { method, body } = request;
      return handler.fetch(new Request(`${url}/mcp`, { method, headers, signal }), {
        parsedBody: body,
      });
    },
  });
}
