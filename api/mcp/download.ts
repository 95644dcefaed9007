// An agent's call must not start a download of gigabytes. That takes a person's yes.
import {
  acceptedContent,
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  type CallToolResult,
  type InputRequiredResult,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import type { CouncilClient } from "../../client/client.ts";
import { hasCode } from "../../client/transport.ts";
import type { Manifest } from "../../client/types.ts";

const answerSchema = z.object({ download: z.boolean().describe("Download it now") });

const WAYS_ON = `Nothing was started. Tell the user: for a hosted model, run "council mcp --print-config" in a terminal that \
has its key, such as OPENAI_API_KEY, and give this client that set-up. Or run "council ask" once in a terminal, which downloads the local one.`;

/** Null if the call may go on. With no `models`, it is about the service's defaults. */
export async function askAboutDownload(
  { server }: McpServer,
  { mcpReq: { inputResponses, envelope } }: ServerContext,
  client: CouncilClient,
  models?: Manifest["models"],
): Promise<CallToolResult | InputRequiredResult | null> {
  const defaults = await client.models().catch((error: unknown) => {
    // The first release does not say.
    if (hasCode(error, "not_found")) return null;
    throw error;
  });
  const isLocal = (models ?? defaults?.models)?.pinned.some(({ provider }) => provider === "local");
  if (!defaults?.download || !isLocal) return null;
  if (acceptedContent(inputResponses, "download", answerSchema)?.download) return null;

  const need = `This council is set to use a model on the service's own machine, and would first download ${defaults.download}.`;
  const capabilities = Reflect.get(envelope ?? {}, CLIENT_CAPABILITIES_META_KEY) as
    | { elicitation?: object }
    | undefined;
  const canAsk =
    (capabilities ?? server.getClientCapabilities())?.elicitation && !inputResponses?.download;
  if (!canAsk) return { isError: true, content: [{ type: "text", text: `${need} ${WAYS_ON}` }] };
  const message = `${need} If you meant to use a hosted model, say no: its key has not reached Council.`;
  return inputRequired({
    inputRequests: { download: inputRequired.elicit({ message, requestedSchema: answerSchema }) },
  });
}
