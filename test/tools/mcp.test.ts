// `council mcp` where it must start a service of its own.
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { createServer } from "node:http";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { announcedUrl } from "../../service/announcement.ts";
import { agentOn, asked, overStdio } from "../support/agent.ts";
import { council } from "../support/command.ts";
import { deployment, sharedTemporal } from "../support/deployment.ts";
import { folderWith, scratchFolder } from "../support/files.ts";
import { gate, startModelServer } from "../support/model-server.ts";
import { expectSoon } from "../support/soon.ts";

const models = await startModelServer();
afterAll(() => models.close());

test("with no service, council mcp runs its own, reads the workspace alone, and a later one goes on", async () => {
  const { env } = deployment(models, sharedTemporal());
  const root = folderWith({ "work/a.md": "It held.", "work/.env": "KEY=1", "b.md": "Private." });
  const { tag, requests } = models.expect();
  const first = await agentOn(overStdio(env, `${root}/work`));
  const outside = await first.call("convene_council", asked(tag, { files: [{ path: "../b.md" }] }));
  expect(outside.error).toContain("is outside");

  const more = { files: [{ path: "." }], budget: { max_model_calls: 2 }, wait_seconds: 0 };
  const { council_id, notices } = await first.call("convene_council", asked(tag, more));
  expect(notices).toEqual(["Left out (may hold secrets): .env"]);
  const { stop } = await first.toRest("get_council", { council_id });
  await first.close();

  const later = await agentOn(overStdio(env));
  const done = await later.toRest("resume_council", { council_id, budget: stop.suggested_budget });
  expect([done.status, requests.length]).toEqual(["complete", 8]);
  expect(requests[1].text).toContain("It held.");
});

test("a reply in flight is kept, though the agent kills its server", async () => {
  const { env, command, dataDir } = deployment(models, sharedTemporal());
  const held = gate();
  const { tag, requests } = models.expect(() => held.opened);
  const transport = overStdio(env);
  const { call } = await agentOn(transport);
  const { council_id } = await call("convene_council", asked(tag, { wait_seconds: 0 }));
  await expectSoon(() => requests.length).toBe(1);
  process.kill(transport.pid, "SIGKILL");
  await expectSoon(() => announcedUrl(dataDir)).toBeFalsy();
  held.open();
  expect([(await command("watch", council_id)).code, requests.length]).toEqual([0, 8]);
});

test("the printed set-up works with no other environment, from any folder", async () => {
  const { tag, requests } = models.expect();
  const config = JSON.stringify({
    providers: { own: { base_url: models.url, api_key_env: "OWN_KEY" } },
    models: { default: "own:a" },
  });
  const project = folderWith({ "notes.md": "The cluster held.", "council.json": config });
  const env = {
    ...sharedTemporal(),
    COUNCIL_DATA_DIR: scratchFolder(),
    COUNCIL_CONFIG: "council.json",
    OWN_KEY: "key-of-own",
    UNRELATED: "x",
  };
  const { stdout } = await council(["mcp", "--print-config"], env, { cwd: project }).ended;
  const setUp = JSON.parse(stdout).mcpServers.council;
  expect([setUp.args.at(-1), setUp.env.UNRELATED]).toEqual([realpathSync(project), undefined]);

  const agent = await agentOn(new StdioClientTransport({ ...setUp, cwd: "/" }));
  const outcome = await agent.toRest(
    "convene_council",
    asked(tag, { evidence: undefined, files: [{ path: "notes.md" }] }),
  );
  expect([outcome.status, requests[0].headers.authorization]).toEqual([
    "complete",
    "Bearer key-of-own",
  ]);
});

test("no download starts without a person's yes", async () => {
  const heads = [];
  const hub = createServer((request, response) =>
    response.writeHead(404).end(String(heads.push(request.url))),
  );
  await once(hub.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => hub.close());
  const COUNCIL_LOCAL_MODEL = `http://127.0.0.1:${hub.address().port}/Big.gguf`;
  const service = deployment(models, {
    ...sharedTemporal(),
    COUNCIL_MODEL: "local",
    COUNCIL_LOCAL_MODEL,
  });
  const { url: own } = await service.start();
  const convene = async (answer) =>
    (await agentOn(overStdio({ COUNCIL_URL: own }), answer)).toRest("convene_council", {
      question: "Go?",
    });

  expect((await convene()).error).toMatch(/download Big from 127.*--print-config/);
  expect((await convene(() => ({ action: "decline" }))).error).toMatch(/Nothing was started/);
  expect((await convene(() => ({ action: "accept", content: { download: false } }))).error).toMatch(
    /Nothing was started/,
  );
  expect([heads, (await service.send("GET", "/v1/councils")).body.items]).toEqual([[], []]);

  const { council_id, status } = await convene(() => ({
    action: "accept",
    content: { download: true },
  }));
  expect([status, heads]).toEqual(["blocked", ["/Big.gguf"]]);
  const overOwn = new StreamableHTTPClientTransport(new URL("/mcp", own));
  expect((await (await agentOn(overOwn)).call("resume_council", { council_id })).error).toMatch(
    /download Big/,
  );
  expect(heads).toHaveLength(1);
});
