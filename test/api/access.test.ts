import { readFileSync } from "node:fs";
import { get } from "node:http";
import { describe, expect, test } from "vitest";
import { hashOfKey } from "../../ledger/api-keys.ts";
import { startService } from "../../service/start.ts";
import { clientOf } from "../support/client.ts";
import { council as run } from "../support/command.ts";
import { smallRequest } from "../support/requests.ts";
import { useService } from "../support/service.ts";

const ROLES = {
  reader: ["read"],
  runner: ["run"],
  approver: ["approve"],
  boss: ["run", "approve"],
  chief: ["run", "approve"],
};
const secretOf = (name) => `secret-of-${name}`;
const as = (name) => ({ authorization: `Bearer ${secretOf(name)}` });

const locked = await useService({
  env: { COUNCIL_FORBID_SELF_APPROVAL: "true", COUNCIL_RATE_LIMIT: "0" },
  providers: (base_url) => ({ unpriced: { base_url } }),
  config: {
    api_keys: Object.entries(ROLES).map(([name, roles]) => ({
      name,
      roles,
      sha256: hashOfKey(secretOf(name)),
    })),
    budget_ceiling: { max_cost_usd: 2, max_model_calls: 40 },
  },
});
const [runner, boss] = ["runner", "boss"].map((name) =>
  clientOf(() => locked.url, locked.models, secretOf(name)),
);

const statusAt = (url, headers) =>
  new Promise((resolve) =>
    get(`${url}/v1/councils`, { headers }, (response) => resolve(response.resume().statusCode)),
  );

test("every route but the five public ones needs a key, and every one that changes anything more than read", async () => {
  const { paths } = (await locked.send("GET", "/openapi.json")).body;
  const open = [];
  for (const [pattern, methods] of Object.entries(paths)) {
    for (const method of Object.keys(methods).map((one) => one.toUpperCase())) {
      const status = async (headers) =>
        (await locked.send(method, pattern.replaceAll(/\{\w+\}/g, "1"), undefined, headers)).status;
      if ((await status({})) !== 401 || (await status(as("stranger"))) !== 401) open.push(pattern);
      expect([method, pattern, (await status(as("reader"))) === 403]).toEqual([
        method,
        pattern,
        method !== "GET",
      ]);
    }
  }
  expect(open.toSorted((a, b) => a.localeCompare(b))).toEqual([
    "/docs",
    "/healthz",
    "/openapi.json",
    "/readyz",
    "/v1/keys",
  ]);
  expect((await locked.send("HEAD", "/v1/blocks/1")).status).toBe(401);
  expect(await statusAt(locked.url, { ...as("reader"), host: "council.example" })).toBe(200);
});

test("the key's name is the actor, whatever is claimed, and idempotency keys are each caller's own", async () => {
  const create = (name) =>
    locked.send("POST", "/v1/councils", smallRequest({ start: false }), {
      ...as(name),
      "idempotency-key": "k",
      "council-actor": "ceo",
    });
  const [first, again, other] = [
    await create("runner"),
    await create("runner"),
    await create("boss"),
  ].map(({ body }) => body);
  expect([first.cause.actor, other.cause.actor, again.council_id]).toEqual([
    "runner",
    "boss",
    first.council_id,
  ]);
});

describe("it takes approve, and another than the council's own author, to", () => {
  const split = (call, reply) =>
    call.kind === "vote" &&
    reply.answer({ vote: { skeptic: "PRO", pragmatist: "CON", critic: "ABSTAIN" }[call.seat] });
  const gap = (call, reply) =>
    call.kind === "synthesis" && call.try === 1 && reply.answer({ next_step: "ask_for_evidence" });
  const gated = { require_approval: ["budget"], budget: { max_model_calls: 2 } };

  test.each([
    [
      "approve a proposal",
      { require_approval: ["ruling"] },
      null,
      "POST",
      "/approvals/A1",
      { decision: "approve" },
    ],
    ["accept a risk", {}, gap, "POST", "/resume", { accept_risk: true }],
    [
      "accept a deadlock",
      { protocol: "vote" },
      split,
      "POST",
      "/resume",
      { accept_risk: true, note: "So be it." },
    ],
    [
      "grant an extra attempt",
      { protocol: "vote", budget: { max_attempts: 1 } },
      split,
      "POST",
      "/resume",
      { budget: { max_attempts: 2 }, note: "One more." },
    ],
    [
      "raise a budget that requires it",
      gated,
      null,
      "POST",
      "/resume",
      { budget: { max_model_calls: 7 } },
    ],
    [
      "raise such a draft's budget",
      { ...gated, start: false },
      null,
      "PATCH",
      "",
      { budget: { max_model_calls: 7 } },
    ],
    [
      "drop a draft's approval",
      { ...gated, start: false },
      null,
      "PATCH",
      "",
      { require_approval: [] },
    ],
    [
      "make a vote of a draft with many attempts",
      { start: false, budget: { max_attempts: 9 } },
      null,
      "PATCH",
      "",
      { protocol: "vote" },
    ],
  ])("%s", async (_, fields, script, method, path, body) => {
    const council = await boss.convene(fields, script);
    const { manifest_id } = await council.rest();
    const [unfit, own] = [
      await council.send(method, path, body, as("runner")),
      await council.send(method, path, body),
    ];
    expect([unfit.status, unfit.body.needed_role]).toEqual([403, "approve"]);
    expect([own.status, own.body.detail]).toEqual([403, expect.stringContaining("one's own")]);
    expect((await council.get()).manifest_id).toBe(manifest_id);
    const actor = method === "PATCH" ? "chief" : "approver";
    expect((await council.send(method, path, body, as(actor))).body.cause.actor).toBe(actor);
    await council.rest();
  });

  test("create a vote with extra attempts", async () => {
    const { status, body } = await runner.send(
      "POST",
      "/v1/councils",
      smallRequest({ protocol: "vote", budget: { max_attempts: 4 } }),
    );
    expect([status, body.detail]).toEqual([403, expect.stringContaining("extra attempt")]);
  });
});

test("starting a draft makes it one's own, one's own may be denied, and an approver cannot run", async () => {
  const council = await runner.convene({
    require_approval: ["ruling"],
    budget: { max_model_calls: 2 },
    start: false,
  });
  await council.command("/start", {}, as("boss"));
  const raise = { budget: { max_model_calls: 20 } };
  expect((await council.post("/resume", raise, as("approver"))).body.needed_role).toBe("run");
  await council.command("/resume", raise);
  const decide = async (decision, name) =>
    (await council.post("/approvals/A1", { decision }, as(name))).status;
  expect([
    await decide("approve", "boss"),
    await decide("deny", "runner"),
    await decide("deny", "boss"),
  ]).toEqual([403, 403, 200]);
});

test.each([
  ["/evidence", { evidence: [{ text: "Another." }] }],
  ["/resume", { question: "Should the boss get a raise?", budget: { max_model_calls: 30 } }],
])("a council is also the own of one who changes what it is asked, by %s", async (path, body) => {
  const council = await runner.convene({
    require_approval: ["ruling"],
    budget: { max_model_calls: 2 },
  });
  await council.rest();
  const { status } = await council.command(path, body, as("boss"));
  if (status === "exhausted") await council.command("/resume", { budget: { max_model_calls: 30 } });
  expect((await council.post("/approvals/A1", { decision: "approve" }, as("boss"))).status).toBe(
    403,
  );
});

test("a stop at the ceiling says who can lift it", async () => {
  const council = await runner.convene(
    { protocol: "panel", panel: { full: true } },
    (call, reply) => call.try === 1 && reply.say("No."),
  );
  const { exhaustion, next } = await council.rest();
  expect(exhaustion.message).toContain("budget_ceiling.max_model_calls");
  expect(exhaustion.ceiling).toBe(40);
  expect((await council.post("/resume", next[0].body)).body.detail).toContain("ceiling of 40");
});

test("the ceiling lowers the defaults and what a stop suggests, and no request gets past it", async () => {
  const council = await runner.convene({
    protocol: "panel",
    panel: { full: true },
    budget: { max_model_calls: 1 },
  });
  const { budget, exhaustion, next } = await council.rest();
  expect([budget.max_cost_usd, exhaustion.suggested_budget.max_model_calls > 40]).toEqual([
    2,
    true,
  ]);
  expect(next[0].body.budget.max_model_calls).toBe(40);
  for (const [path, body, words] of [
    [
      "/v1/councils",
      smallRequest({ budget: { max_cost_usd: 2.01 } }),
      /max_cost_usd.*ceiling of 2/,
    ],
    ["/v1/estimates", smallRequest({ budget: { max_model_calls: 41 } }), /ceiling of 40/],
    ["/v1/councils", smallRequest({ models: { default: "unpriced:b" } }), /known price/],
    [
      `/v1/councils/${council.id}/resume`,
      { budget: { max_model_calls: 9, max_cost_usd: null } },
      /ceiling of 2/,
    ],
  ]) {
    const { status, body: problem } = await boss.send("POST", path, body);
    expect([status, problem.detail]).toEqual([422, expect.stringMatching(words)]);
  }
});

test("each key has its own rate limit, wrong keys are counted too, and health is not", async () => {
  const { access } = locked.settings;
  const limited = await startService(
    { ...locked.settings, access: { ...access, rateLimit: 2 } },
    "api",
  );
  const { send } = clientOf(() => limited.url);
  const thrice = async (path, name) => [
    await send("GET", path, undefined, as(name)),
    await send("GET", path, undefined, as(name)),
    await send("GET", path, undefined, as(name)),
  ];
  const answers = [
    await thrice("/v1/councils", "reader"),
    await thrice("/v1/councils", "boss"),
    await thrice("/v1/councils", "stranger"),
    await thrice("/healthz", "boss"),
  ];
  await limited.stop();
  expect(answers.map((row) => row.map(({ status }) => status).join())).toEqual([
    "200,200,429",
    "200,200,429",
    "401,401,429",
    "200,200,200",
  ]);
  expect(Number(answers[0][2].headers.get("retry-after"))).toBeGreaterThan(0);
});

describe("with no keys", async () => {
  const { url, settings, variables, send, convene } = await useService({
    temporal: true,
    role: "api",
  });

  test("it will not listen beyond loopback, nor promise to tell callers apart", async () => {
    await expect(startService({ ...settings, host: "0.0.0.0" }, "api")).rejects.toThrow(
      /loopback only.*council keys add/,
    );
    const access = { ...settings.access, forbidSelfApproval: true };
    await expect(startService({ ...settings, access }, "api")).rejects.toThrow(/needs API keys/);
  });

  test.each([
    [{ host: "localhost:1" }, 200],
    [{ host: "[::1]:1", origin: "http://[::1]:1" }, 200],
    [{ host: "council.example" }, 403],
    [{ host: "127.0.0.1.council.example" }, 403],
    [{ origin: "https://council.example" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
  ])("%j gets %i", async (headers, status) => {
    expect(await statusAt(url, headers)).toBe(status);
  });

  test("the first key makes keys required at once, is stored hashed, and revoking it opens nothing", async () => {
    const draft = await convene({ start: false });
    const keys = (...args) => run(["keys", ...args], variables).ended;
    const key = /council_\S+/.exec((await keys("add", "ann", "--roles", "read")).output)[0];
    const status = async (secret) =>
      (
        await send(
          "GET",
          "/v1/councils",
          undefined,
          secret && { authorization: `Bearer ${secret}` },
        )
      ).status;
    expect([await status(), await status(key)]).toEqual([401, 200]);
    const stored = readFileSync(`${settings.database}-wal`);
    expect([stored.includes(hashOfKey(key)), stored.includes(key)]).toEqual([true, false]);
    expect(
      (await run(["show", draft.id], { COUNCIL_URL: url, COUNCIL_API_KEY: key }).ended).code,
    ).toBe(0);
    expect(await keys("add", "ann", "--roles", "run")).toMatchObject({ code: 2 });

    await keys("revoke", "ann");
    expect([await status(), await status(key)]).toEqual([401, 401]);
    expect((await keys("list")).output).toMatch(/^ann +read +revoked/);
  });
});
