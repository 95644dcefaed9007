// The official client, against `council mcp` and against /mcp.
import { once } from "node:events";
import { readFileSync, realpathSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { hashOfKey } from "../../ledger/api-keys.ts";
import { announcedUrl } from "../../service/announcement.ts";
import { clientOf } from "../support/client.ts";
import { council, environment, MAIN } from "../support/command.ts";
import { deployment, sharedTemporal } from "../support/deployment.ts";
import { folderWith, scratchFolder } from "../support/files.ts";
import { gate } from "../support/model-server.ts";
import { EVIDENCE, OPTIONS } from "../support/requests.ts";
import { claiming, INVENTED, wantingEvidence } from "../support/scripts.ts";
import { useService } from "../support/service.ts";

const KEY = "key-of-ada";
const { url, models } = await useService({
  config: { api_keys: [{ name: "ada", roles: ["run", "approve"], sha256: hashOfKey(KEY) }] },
});
const person = clientOf(() => url, models, KEY);

const overHttp = (headers = { authorization: `Bearer ${KEY}` }) =>
  new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit: { headers } });

const overStdio = (env = { COUNCIL_URL: url, COUNCIL_API_KEY: KEY }, cwd) =>
  new StdioClientTransport({
    command: process.execPath,
    args: [MAIN, "mcp"],
    env: environment(env),
    cwd,
  });

/** With `answer`, the client can put a question to its person. */
async function agentOn(transport, answer) {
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

const asked = (tag, more) => ({
  question: `Should we move? ${tag}`,
  options: OPTIONS,
  evidence: EVIDENCE,
  panel: { size: 3 },
  ...more,
});

describe.each([
  ["stdio", overStdio],
  ["HTTP", overHttp],
])("over %s", (_, transport) => {
  test("an agent gets an id at once, resumes after a budget stop, adds evidence, and reads the report", async () => {
    const { call, toRest } = await agentOn(transport());
    const held = gate();
    const { tag, requests } = models.expect(async (one, reply) => {
      await held.opened;
      wantingEvidence(one, reply);
    });
    const first = await call(
      "convene_council",
      asked(tag, { budget: { max_model_calls: 3 }, wait_seconds: 0.1 }),
    );
    const { council_id } = first;
    expect(first).toMatchObject({ status: "in_progress", ruling: null });
    expect(first.next_step).toContain("get_council");
    held.open();

    const { stop } = await toRest("get_council", { council_id });
    expect(stop).toMatchObject({ cause: "max_model_calls" });
    const wanting = await toRest("resume_council", { council_id, budget: stop.suggested_budget });
    expect([wanting.stop.cause, requests.length]).toEqual(["missing_evidence", 8]);

    await call("add_evidence", { council_id, evidence: [{ text: "It was audited." }] });
    const again = await call("add_evidence", {
      council_id,
      evidence: [{ text: "It was audited." }],
    });
    expect(again.notices).toEqual(["The council has that evidence already."]);
    const done = await toRest("resume_council", { council_id, budget: { max_model_calls: 20 } });
    expect(done).toMatchObject({ status: "complete", web_url: `${url}/councils/${council_id}` });
    const report = await call("get_report", { council_id: council_id.slice(0, 8) });
    expect(report).toBe(await person.handle(council_id).get("/report"));
  });

  test("what is an approver's is left to people, though the key could do it", async () => {
    const { tools, call, toRest } = await agentOn(transport());
    const { tag } = models.expect();
    const more = { require_approval: ["panel", "budget"], budget: { max_model_calls: 2 } };
    const { council_id, next_step } = await toRest("convene_council", asked(tag, more));
    expect(next_step).toContain("A person must approve");
    expect(tools.map(({ name }) => name).join()).not.toMatch(/approve|deny/);
    expect((await call("resume_council", { council_id })).error).toContain("A person must approve");

    await person.handle(council_id).command("/approvals/A1", { decision: "approve" });
    const raised = await call("resume_council", { council_id, budget: { max_model_calls: 9 } });
    expect(raised.error).toContain("left to people");
    expect((await call("resume_council", { council_id, accept_risk: true })).error).toContain(
      "accept_risk",
    );
  });
});

test("/mcp needs a key, and reads no file", async () => {
  await expect(agentOn(overHttp({}))).rejects.toThrow(/API key|401|Unauthorized/);
  const { call } = await agentOn(overHttp());
  const { error } = await call("convene_council", asked("", { files: [{ path: "README.md" }] }));
  expect(error).toContain("files");
});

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
  await expect.poll(() => requests.length).toBe(1);
  process.kill(transport.pid, "SIGKILL");
  await expect.poll(() => announcedUrl(dataDir)).toBeFalsy();
  held.open();
  expect([(await command("watch", council_id)).code, requests.length]).toEqual([0, 8]);
});

test("the skill names each tool, and no other", async () => {
  const { tools } = await agentOn(overHttp());
  const named = readFileSync("skills/council/SKILL.md", "utf8").match(
    /(?<=`)\w+_(council|evidence|report)(?=`)/g,
  );
  expect(new Set(named)).toEqual(new Set(tools.map(({ name }) => name)));
});

test("an agent is given each ground's mark, and the caveats of a ruling or a proposal", async () => {
  const { toRest } = await agentOn(overHttp());
  const inventing = (call, reply) => call.kind === "synthesis" && claiming(reply, INVENTED);
  const convened = (more) => toRest("convene_council", asked(models.expect(inventing).tag, more));
  const [ruled, proposed] = await Promise.all([
    convened({ effort: "brief" }),
    convened({ require_approval: ["unsupported"] }),
  ]);
  expect(ruled.ruling.grounds[0]).toMatchObject({ ...INVENTED, support: "unsupported" });
  expect(proposed.stop.cause).toBe("approval");
  for (const { caveats } of [ruled, proposed])
    expect(caveats.slice(0, 2)).toEqual([
      expect.stringContaining("97% and 4,200 are not in E1.2"),
      expect.stringContaining("refused 14 of our 212"),
    ]);
});

test("null stands for an argument that is left out", async () => {
  const agent = await agentOn(overHttp());
  const nulls = {
    constraints: null,
    budget: { max_cost_usd: null },
    wait_seconds: null,
    evidence: [{ text: "It held.", as_of: null }],
  };
  expect((await agent.toRest("convene_council", asked(models.expect().tag, nulls))).status).toBe(
    "complete",
  );
  expect((await agent.call("convene_council", { question: null })).error).toMatch(/question/);
  expect(agent.tools[0].inputSchema).toMatchObject({ type: "object", required: ["question"] });
});

test("an agent is told of a wait, and can try now", async () => {
  const { tag } = models.expect(
    (call, reply) => call.all.length === 1 && reply.send(503, {}, { "retry-after": "3600" }),
  );
  const agent = await agentOn(overHttp());
  const { council_id } = await agent.call("convene_council", asked(tag, { wait_seconds: 0 }));
  await expect
    .poll(() => agent.call("get_council", { council_id, wait_seconds: 0 }))
    .toMatchObject({
      waiting: { reason: "retry", until: expect.any(String) },
      next_step: expect.stringContaining("resume_council"),
    });
  expect((await agent.toRest("resume_council", { council_id })).status).toBe("complete");
});

test.each(["/", "home"])("a server that is started in %s reads no file", async (where) => {
  const home = folderWith({ "diary.txt": "Dear diary." });
  const agent = await agentOn(
    overStdio({ COUNCIL_URL: url, COUNCIL_API_KEY: KEY, HOME: home }, where === "/" ? "/" : home),
  );
  const { error } = await agent.call("convene_council", {
    question: "Go?",
    files: [{ path: join(home, "diary.txt") }],
  });
  expect(error).toMatch(/no project's folder.*--root/);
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
