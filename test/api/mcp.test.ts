// The official client, against `council mcp` and against /mcp.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, test } from "vitest";
import { hashOfKey } from "../../ledger/api-keys.ts";
import { agentOn, asked, overStdio } from "../support/agent.ts";
import { clientOf } from "../support/client.ts";
import { folderWith } from "../support/files.ts";
import { gate } from "../support/model-server.ts";
import { claiming, INVENTED, wantingEvidence } from "../support/scripts.ts";
import { useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const KEY = "key-of-ada";
const { url, models } = await useService({
  config: { api_keys: [{ name: "ada", roles: ["run", "approve"], sha256: hashOfKey(KEY) }] },
});
const person = clientOf(() => url, models, KEY);

const overHttp = (headers = { authorization: `Bearer ${KEY}` }) =>
  new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit: { headers } });

describe.each([
  ["stdio", () => overStdio({ COUNCIL_URL: url, COUNCIL_API_KEY: KEY })],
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

test("the skill names each tool, and no other", async () => {
  const { tools } = await agentOn(overHttp());
  const named = readFileSync("skills/council/SKILL.md", "utf8").match(
    /(?<=`)(?!next_step|council_id|in_progress|web_url|rule_again)[a-z]+_\w+(?=`)/g,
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
  expect(agent.tools[0].inputSchema).toMatchObject({
    type: "object",
    properties: { question: { type: "string" } },
  });
});

test("an agent is told of a wait, and can try now", async () => {
  const { tag } = models.expect(
    (call, reply) => call.all.length === 1 && reply.send(503, {}, { "retry-after": "3600" }),
  );
  const agent = await agentOn(overHttp());
  const { council_id } = await agent.call("convene_council", asked(tag, { wait_seconds: 0 }));
  await expectSoon(() => agent.call("get_council", { council_id, wait_seconds: 0 })).toMatchObject({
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

test("an agent comments, records an outcome, finds the decision by it, and reopens it", async () => {
  const { call, toRest } = await agentOn(overHttp());
  const { tag } = models.expect();
  const { items } = JSON.parse(await call("list_templates", {}));
  expect(items.map(({ name }) => name)).toContain("release-gate");
  const { council_id } = await toRest(
    "convene_council",
    asked(tag, { budget: { max_model_calls: 2 } }),
  );
  await call("comment_on_council", { council_id, text: "Mind the freeze." });
  const ruled = await toRest("resume_council", { council_id, budget: { max_model_calls: 30 } });
  expect(ruled.comments).toMatchObject([{ actor: "ada", answer: expect.stringMatching(/\w/) }]);

  expect((await call("add_to_annex", { council_id, kind: "outcome" })).error).toContain("/result");
  await call("add_to_annex", {
    council_id,
    kind: "outcome",
    result: "wrong",
    note: "A zeppelin fell on it.",
  });
  const next = await toRest("reopen_council", { council_id, evidence: [{ text: "It fell." }] });
  expect(next.what_changed).toMatch(/^The choice/);
  expect(JSON.parse(await call("search_councils", { query: "zeppelin" })).items).toMatchObject([
    {
      council_id,
      state: "Superseded",
      decision: ruled.ruling.decision,
      standing: { superseded_by: next.council_id },
    },
  ]);
  expect((await call("get_council", { council_id })).next_step).toContain("no longer stands");
  expect(JSON.parse(await call("get_track_record", {}))).toMatchObject({
    decisions: 1,
    too_few: true,
  });
});
