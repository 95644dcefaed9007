// Each test kills a real process with SIGKILL in one exact window, on PostgreSQL unless it says otherwise.
import { afterAll, expect, test } from "vitest";
import { expectSoundChain } from "../support/chain.ts";
import { deployment, sharedTemporal } from "../support/deployment.ts";
import { gate, startModelServer } from "../support/model-server.ts";
import { usePostgres } from "../support/postgres.ts";
import { smallRequest } from "../support/requests.ts";
import { filesThatTell, repeatingMemo, WITH_MEMO } from "../support/memo.ts";
import { expectSoon } from "../support/soon.ts";

const postgres = await usePostgres();
const models = await startModelServer();
afterAll(models.close);

const deployed = async () =>
  deployment(models, { ...sharedTemporal(), COUNCIL_DATABASE_URL: await postgres.database() });

const crashAt = (window) => ({
  CRASH_AT: window,
  NODE_OPTIONS: `--import=${new URL("../support/crash-at.js", import.meta.url).href}`,
});

async function expectKilled({ child, ended }) {
  await ended;
  expect(child.signalCode).toBe("SIGKILL");
}

async function expectSound(council) {
  expect((await council.rest()).status).toBe("complete");
  expectSoundChain(await council.revisions());
  expect(await council.get("/verify")).toMatchObject({ verdict: "sound" });
}

test.each([
  [
    "after the reservation",
    "nothing was sent, and the call is charged in full",
    "in_progress",
    1,
    ["lost", "answered"],
  ],
  [
    "after the reply",
    "only that call is sent again, and both are charged",
    "in_progress",
    2,
    ["lost", "answered"],
  ],
  [
    "before the commit",
    "the stored reply is committed, and not requested again",
    "in_progress",
    1,
    ["answered"],
  ],
  ["after the commit", "the revision is not written twice", "complete", 1, ["answered"]],
])("a worker that dies %s: %s", async (window, _, statusThen, requests, outcomes) => {
  const { start, convene } = await deployed();
  const [, worker] = await Promise.all([start("api"), start("worker", crashAt(window))]);
  const council = await convene();
  await expectKilled(worker);
  expect((await council.get()).status).toBe(statusThen);

  await start("worker");
  await expectSound(council);
  const calls = (await council.calls()).filter(({ turn }) => turn === "synthesis-1");
  expect(calls.map(({ outcome }) => outcome)).toEqual(outcomes);
  expect(calls[0].estimated).toBe(outcomes[0] === "lost");
  expect([council.of("synthesis").length, council.requests.length]).toEqual([
    requests,
    6 + requests,
  ]);
  expect((await council.revisions()).filter(({ ruling }) => ruling)).toHaveLength(1);
});

test("an API that dies between storing a council and starting its workflow orphans nothing, and a retry makes no second", async () => {
  const { start, send, handle } = await deployed();
  const api = await start("api", crashAt("before the workflow starts"));
  const { tag, requests } = models.expect();
  const create = () =>
    send("POST", "/v1/councils", smallRequest({ question: `Go? ${tag}` }), {
      "idempotency-key": "once",
    });
  await expect(create()).rejects.toThrow("fetch failed");
  await expectKilled(api);

  await start("worker");
  await expectSoon(() => requests.length).toBe(7);
  await start("api");
  await expectSound(handle((await create()).body.council_id));
  expect((await send("GET", "/v1/councils")).body.items).toHaveLength(1);
  expect(requests).toHaveLength(7);
});

test("an API that dies between committing a resume and telling the workflow loses nothing", async () => {
  const { start, convene } = await deployed();
  const [first] = await Promise.all([start("api"), start("worker")]);
  const council = await convene({ budget: { max_model_calls: 2 } });
  await council.rest();
  first.child.kill();
  const api = await start("api", crashAt("before the workflow is told"));
  await expect(council.post("/resume", { budget: { max_model_calls: 7 } })).rejects.toThrow(
    "fetch failed",
  );
  await expectKilled(api);
  await expectSoon(() => council.requests.length).toBe(7);
  await start("api");
  await expectSound(council);
});

test("SIGTERM drains a worker, another takes over, and no call is repeated", async () => {
  const { start, convene } = await deployed();
  const [, first] = await Promise.all([start("api"), start("worker")]);
  const held = gate();
  const council = await convene({}, () => held.opened);
  await expectSoon(() => council.requests.length).toBe(3);
  await start("worker");
  first.child.kill("SIGTERM");
  await first.says(/Waiting for the replies in flight/);
  held.open();
  expect((await first.ended).code).toBe(0);
  await expectSound(council);
  expect([council.requests.length, (await council.get()).spend.model_calls]).toEqual([7, 7]);
});

test("while PostgreSQL is down requests get 503, and replies that come meanwhile are kept", async () => {
  const { start, convene, send } = await deployed();
  await start("serve");
  const held = gate();
  const council = await convene({}, () => held.opened);
  await expectSoon(() => council.requests.length).toBe(3);
  await postgres.kill();
  held.open();
  for (const answer of [
    await council.send("GET", ""),
    await council.post("/pause"),
    await send("GET", "/readyz"),
  ])
    expect([answer.status, answer.body.detail]).toEqual([503, expect.stringContaining("ledger")]);
  expect((await send("GET", "/healthz")).status).toBe(200);
  await postgres.start();
  await expectSound(council);
  expect(council.requests).toHaveLength(7);
});

test.each([
  ["with the blocks deleted", "sound", true],
  ["before the file is rewritten", "intact", false],
])(
  "on SQLite, an erasure that is killed %s leaves a record that is %s",
  async (window, verdict, isKept) => {
    const { start, convene, dataDir } = deployment(models, sharedTemporal());
    const service = await start("serve", crashAt(window));
    const council = await convene({ evidence: WITH_MEMO }, repeatingMemo);
    await council.rest();
    await council.post("/erasures", { item: "E2", reason: "On request" }).catch(() => undefined);
    await expectKilled(service);

    await start("api");
    expect(await council.get("/verify")).toMatchObject({ verdict, findings: [] });
    expect(filesThatTell(dataDir).length > 0).toBe(isKept);
  },
);
