// The official MCP client, as an agent.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { environment, MAIN } from "./command.ts";
import { EVIDENCE, OPTIONS } from "./requests.ts";

export const overStdio = (env, cwd) =>
  new StdioClientTransport({
    command: process.execPath,
    args: [MAIN, "mcp"],
    env: environment(env),
    cwd,
  });

/** With `answer`, the client can put a question to its person. */
export async function agentOn(transport, answer) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: answer && { elicitation: {} } },
  );
  if (answer)
    client.setRequestHandler("elicitation/create", ({ params }) => answer(params.message));
  await client.connect(transport);
  onTestFinished(() => client.close());
  // Once it has listed the tools, the client holds each result to its schema.
  const { tools } = await client.listTools();
  async function call(name, input) {
    const { isError, structuredContent, content } = await client.callTool({
      name,
      arguments: input,
    });
    return isError ? { error: content[0].text } : (structuredContent ?? content[0].text);
  }
  async function toRest(name, input) {
    let outcome = await call(name, input);
    while (outcome.status === "in_progress")
      outcome = await call("get_council", { council_id: outcome.council_id });
    return outcome;
  }
  return { tools, call, toRest, close: () => client.close() };
}

export const asked = (tag, more) => ({
  question: `Should we move? ${tag}`,
  options: OPTIONS,
  evidence: EVIDENCE,
  panel: { size: 3 },
  ...more,
});
