// `council mcp`. Standard output carries the protocol, and nothing else.
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { AGENT_ROLES, councilTools, type Host } from "../api/mcp/tools.ts";
import { FileCollector, isInside } from "../client/files/collector.ts";
import { Failure, fileFailure } from "../core/base/failure.ts";
import { VERSION } from "../service/version.ts";
import { Connection } from "./connection.ts";
import { askedToStop } from "./signals.ts";

/** An agent's own limits on reading files do not reach this process, so it keeps to the workspace. */
function requireInWorkspace(path: string): void {
  let real: string;
  try {
    real = realpathSync(path);
  } catch (error) {
    throw fileFailure(`read ${path}`, error);
  }
  if (!isInside(process.cwd(), real))
    throw new Failure(`${path} is outside ${process.cwd()}. Pass its text as evidence.`);
}

const readFiles: Host["readFiles"] = (sources) => {
  for (const { path } of sources) requireInWorkspace(path);
  const collector = new FileCollector(sources);
  if (sources.length > 0 && collector.isEmpty)
    throw new Failure(["None of the files can be sent.", ...collector.takeOmissions()].join("\n"));
  return collector;
};

export async function mcp(): Promise<void> {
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
