// To anyone outside its workspace, a council does not exist.
import { randomUUID } from "node:crypto";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, test } from "vitest";
import { hashOfKey } from "../../ledger/api-keys.ts";
import { purgeCouncil, purgeOrphans } from "../../ledger/purge.ts";
import { agentOn } from "../support/agent.ts";
import { clientOf } from "../support/client.ts";
import { council as command } from "../support/command.ts";
import { readCar } from "../support/forge.ts";
import { smallRequest } from "../support/requests.ts";
import { useService } from "../support/service.ts";
import { CouncilClient } from "../../client/client.ts";

const roles = ["run", "approve"];
const KEYS = {
  lawyer: { roles, workspace: "legal" },
  seller: { roles, workspace: "sales" },
  released: { roles },
  builder: { roles, workspace: "works" },
  both: { workspaces: { legal: ["read"], works: ["run"] } },
};
const { url, models, ledger, variables } = await useService({
  config: {
    api_keys: Object.entries(KEYS).map(([name, key]) => ({
      name,
      sha256: hashOfKey(name),
      ...key,
    })),
  },
});
const as = (name) => clientOf(() => url, models, name);

const SECRET = "zeppelin";
const privileged = {
  question: `Do we settle the ${SECRET} claim?`,
  reference: SECRET,
  evidence: [{ text: `The ${SECRET} was at fault.` }],
};

/** One that is complete, judged and due, and one that awaits approval. */
async function councilsOf(owner) {
  const [done, open] = [
    await as(owner).convene(privileged),
    await as(owner).convene({ ...privileged, require_approval: ["ruling"] }),
  ];
  const heads = [await done.rest(), await open.rest()];
  await done.post("/annex", { kind: "outcome", result: "right", note: SECRET });
  await done.post("/annex", { kind: "review", review_at: "2020-01-01" });
  return { done, open, heads };
}

describe.each([
  ["lawyer", "seller"],
  ["released", "seller"],
])("what %s has, as %s sees it", async (owner, outsider) => {
  const { done, open, heads } = await councilsOf(owner);
  const { send } = as(outsider);
  const traces = new RegExp(
    [SECRET, done.id, open.id, ...heads.map(({ manifest_id }) => manifest_id)].join("|"),
  );

  const { paths } = (await send("GET", "/openapi.json")).body;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => ({ method: method.toUpperCase(), path })),
  );
  const naming = routes.filter(({ path }) => path.includes("{"));
  const own = heads.map(({ council_id: id, evidence_pack_id: cid }) => ({ id, cid }));

  async function ask({ method, path }, params, who = send) {
    const filled = path.replaceAll(
      /\{(\w+)\}/g,
      (_, name) => ({ n: 1, citation: "E1", approval_id: "A1", ...params })[name],
    );
    const { status, body } = await who(
      method,
      filled.replace(/withholding$/, "$&?withhold=E1"),
      method === "GET" ? undefined : {},
    );
    return { status, body };
  }

  test("every route that names something answers as for an unknown id, and changes nothing", async () => {
    expect(naming.length).toBeGreaterThan(20);
    for (const route of naming) {
      const unknown = await ask(route, {
        id: randomUUID(),
        cid: "bafkreihdwdcefgh4dqkjv67uzcmw7ojee6xedzdetojuzjevtenxquvyku",
      });
      expect(unknown.status, route.path).toBe(404);
      for (const params of own) expect(await ask(route, params), route.path).toEqual(unknown);
    }
    for (const route of naming.filter(({ method }) => method === "GET"))
      expect((await ask(route, own[0], as(owner).send)).status, route.path).toBe(200);
    expect([(await done.get()).revision, (await open.get()).revision]).toEqual(
      heads.map(({ revision }) => revision),
    );
  });

  test("no other route shows a trace of it", async () => {
    for (const route of routes.filter((one) => !naming.includes(one)))
      expect(JSON.stringify(await ask(route)), route.path).not.toMatch(traces);
  });

  test("every tool does the same", async () => {
    const requestInit = { headers: { authorization: `Bearer ${outsider}` } };
    const { tools, call } = await agentOn(
      new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }),
    );
    const filled = { text: "Hello.", kind: "note" };
    for (const { name, inputSchema } of tools) {
      const field = ["council_id", "follows"].find((one) => inputSchema.properties?.[one]);
      const required = Object.fromEntries(
        (inputSchema.required ?? []).map((one) => [one, filled[one]]),
      );
      const ask = (id) => call(name, field ? { ...required, [field]: id } : {});
      const unknown = await ask(randomUUID());
      expect(JSON.stringify(unknown), name).not.toMatch(traces);
      if (!field) continue;
      expect(unknown.error, name).toContain("no council with that id");
      for (const id of [done.id, open.id, done.id.slice(0, 8)])
        expect(await ask(id), name).toEqual(unknown);
    }
  });

  test("no list, search, look-alike, follow-up, block or figure finds it", async () => {
    const [{ manifest_id }] = heads;
    const queries = [
      `q=${SECRET}`,
      `q=${done.id}`,
      `id_prefix=${done.id.slice(0, 8)}`,
      `reference=${SECRET}`,
      "due=true",
      `manifest_id=${manifest_id}`,
    ];
    for (const query of queries) {
      const found = async (who) =>
        (await as(who).send("GET", `/v1/councils?${query}`)).body.items.length;
      expect([await found(outsider), (await found(owner)) > 0], query).toEqual([0, true]);
    }
    expect((await send("GET", `/v1/councils?cursor=${done.id}`)).status).toBe(422);
    const same = smallRequest({ ...privileged, question: done.question });
    expect((await send("POST", "/v1/estimates", same)).body).toMatchObject({
      similar: [],
      notices: [],
    });
    expect((await as(owner).send("POST", "/v1/estimates", same)).body).toMatchObject({
      similar: [{}],
      notices: [expect.stringContaining("earlier council")],
    });
    expect(
      (await send("POST", "/v1/councils", { question: "Then?", follows: manifest_id })).body.detail,
    ).toContain("not the manifest_id of any council");
    for (const { cid } of readCar((await done.send("GET", "/bundle")).bytes).blocks)
      expect((await send("GET", `/v1/blocks/${String(cid)}`)).status).toBe(404);
    expect((await send("GET", "/v1/track-record")).body.decisions).toBe(0);
    expect((await send("GET", "/v1/spend")).body.months).toEqual([]);
    const counted = /^council_(model_calls_total|councils)\{.*\} [1-9]/m;
    expect((await send("GET", "/metrics")).body).not.toMatch(counted);
    expect((await as(owner).send("GET", "/metrics")).body).toMatch(counted);
    expect(
      (await send("GET", "/v1/councils", undefined, { "council-workspace": heads[0].workspace }))
        .status,
    ).toBe(404);
  });
});

test("the same evidence in two workspaces shares no block and no provider's cache, and purging one leaves the other whole", async () => {
  const evidence = [{ text: "Only these two have this." }];
  const [first, second] = [
    await as("lawyer").convene({ evidence }),
    await as("builder").convene({ evidence }),
  ];
  const [{ evidence_pack_id }, other] = [await first.rest(), await second.rest()];
  expect(other.evidence_pack_id).toBe(evidence_pack_id);
  for (const { text } of second.requests)
    expect(text.split("Only these two")[0]).toContain("workspace is works");
  await purgeCouncil(ledger.engine, first.id);
  expect(await purgeOrphans(ledger.engine)).toBe(0);
  const statusFor = async (who) =>
    (await as(who).send("GET", `/v1/blocks/${evidence_pack_id}`)).status;
  expect([await statusFor("lawyer"), await statusFor("builder")]).toEqual([404, 200]);
  expect((await second.get("/verify")).verdict).toBe("sound");
});

test("a key in two workspaces has its own roles in each, and must say where a council goes", async () => {
  const { send, handle } = as("both");
  const create = (headers, query = "") =>
    send("POST", `/v1/councils${query}`, { question: "Go?", start: false }, headers);
  expect((await create()).body.detail).toContain("several workspaces: legal, works");
  expect((await create({ "council-workspace": "legal" })).status).toBe(403);
  expect((await create({}, "?workspace=works")).body.workspace).toBe("works");
  const theirs = handle((await as("lawyer").convene({ start: false })).id);
  expect((await theirs.get()).workspace).toBe("legal");
  expect((await theirs.post("/archive", {}, { "council-workspace": "works" })).status).toBe(403);
});

test("a key's name that is given again in another workspace recalls nothing of the first", async () => {
  const keys = (...args) => command(["keys", ...args], variables).ended;
  const ids = [];
  for (const workspace of ["legal", "works"]) {
    const { stdout } = await keys("add", "ci", "--roles", "run", "--workspace", workspace);
    const { body } = await as(stdout.trim()).send(
      "POST",
      "/v1/councils",
      { question: "Go?", start: false },
      { "idempotency-key": "once" },
    );
    expect(body.workspace).toBe(workspace);
    ids.push(body.council_id);
    await keys("revoke", "ci");
  }
  expect(new Set(ids).size).toBe(2);
});

test("a member of several finds a council in any of them by its beginning", async () => {
  const { id } = await as("builder").convene({ start: false });
  const client = new CouncilClient({ url, apiKey: "both" });
  expect(await client.resolve(id.slice(0, 8))).toBe(id);
  await expect(client.within("legal").resolve(id.slice(0, 8))).rejects.toThrow("no council");
});
