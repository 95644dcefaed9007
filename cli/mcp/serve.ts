// `council mcp`. Standard output carries the protocol, and nothing else.
import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { AGENT_ROLES, councilTools } from "../../api/mcp/tools.ts";
import { VERSION } from "../../service/version.ts";
import { Connection } from "../connection.ts";
import { askedToStop } from "../signals.ts";
import { settingsFromHere } from "./set-up.ts";
import { readFiles, requireWorkspace } from "./workspace.ts";

export async function mcp(root?: string): Promise<void> {
  if (root !== undefined) {
    Object.assign(process.env, settingsFromHere());
    process.chdir(requireWorkspace(root));
  }
  // It finds or starts a service at the first call of a tool, so that an idle agent costs nothing.
  // A client kills its server seconds after it lets go, which is too soon for a paid reply.
  const connection = new Connection("detached", { actor: "mcp", roles: AGENT_ROLES });
  const server = serveStdio(() =>
    councilTools({
      version: VERSION,
      readFiles,
      withClient: (work) => connection.use(work),
      // A service that another command started names the usual address, where nothing may listen.
      siteOf: (client) =>
        connection.settings.url ? null : (connection.settings.webhooks.publicUrl ?? client.url),
    }),
  );
  await Promise.race([askedToStop(), once(process.stdin, "end")]);
  await server.close();
  await connection.close();
}
