// Councils that share a provider's limit, and what people are told while they wait.
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { CouncilClient } from "../../client/client.ts";
import { council as command } from "../support/command.ts";
import { startInProcess } from "../support/in-process.ts";
import { clientOf } from "../support/client.ts";
import { gate } from "../support/model-server.ts";
import { PRICE, useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const service = await useService({
  providers: (base_url) => ({
    stated: { base_url, price: PRICE, requests_per_minute: 600 },
    counted: {
      base_url,
      price: PRICE,
      reasoning_tokens: 0,
      models: { a: { tokens_per_minute: 10_000 } },
    },
    single: { base_url, price: PRICE, max_concurrent: 1 },
  }),
});
const { convene, models, settings, log, url } = service;

const LIMITED = { error: { message: "Rate limit reached" } };

/** Takes so many requests in any second, and refuses the rest. */
function allowing(most) {
  const taken = [];
  return (call, reply) => {
    if (taken.filter((at) => at > Date.now() - 1000).length >= most)
      reply.send(429, LIMITED, { "retry-after": "1" });
    else taken.push((call.at = Date.now()));
  };
}

const refusedIn = (councils) =>
  councils.flatMap(({ requests }) => requests).filter(({ status }) => status === 429);

/** Half of them are run by a second worker, which shares nothing with the first but the ledger. */
async function onTwoWorkers(count, fields, script) {
  const second = await startInProcess(settings, log);
  const other = clientOf(() => second.url, models);
  const councils = [];
  for (let at = 0; at < count; at++)
    councils.push(await (at % 2 ? other.convene : convene)(fields, script));
  const heads = await Promise.all(councils.map((one) => one.rest()));
  await second.stop();
  return { councils, heads };
}

test("councils on two workers find a provider's rate, take turns, and all finish", async () => {
  const { councils, heads } = await onTwoWorkers(
    20,
    { models: { default: "mock:busy" }, effort: "brief" },
    allowing(10),
  );
  expect(heads.map(({ status }) => status)).toEqual(Array(20).fill("complete"));
  expect(refusedIn(councils).length).toBeLessThanOrEqual((20 * 7) / 3);
  expect(heads.map(({ spend }) => spend.model_calls)).toEqual(
    councils.map(({ requests }) => requests.length),
  );
  // None waits for its first call until others have had their last.
  const timesOf = (kind) => councils.map((one) => one.of(kind).find(({ at }) => at).at);
  expect(timesOf("synthesis").toSorted((a, b) => a - b)[10]).toBeGreaterThan(
    Math.max(...timesOf("analysis")),
  );
});

test("under a stated rate, waiting costs no call", async () => {
  const fields = {
    models: { seats: ["stated:a", "stated:b"], controller: "stated:a" },
    budget: { max_model_calls: 7 },
  };
  const { councils, heads } = await onTwoWorkers(4, fields);
  expect(heads.map(({ status }) => status)).toEqual(Array(4).fill("complete"));
  const { next_at } = await service.ledger.paces.of("stated");
  expect(
    next_at - Math.min(...councils.map(({ created }) => Date.parse(created.created_at))),
  ).toBeGreaterThanOrEqual(28 * 100);
});

const waitingOf = async (council) => {
  await expectSoon(async () => (await council.get()).waiting).toBeDefined();
  return council.get();
};

test("stated tokens a minute hold the next request back, and say until when", async () => {
  const council = await convene({ models: { default: "counted:a" } });
  const { waiting } = await waitingOf(council);
  expect([waiting.reason, council.requests.length]).toEqual(["pace", 1]);
  expect(Date.parse(waiting.until)).toBeGreaterThan(Date.now() + 5000);
  await council.post("/pause");
});

describe.concurrent("after a 429 that asks for an hour", () => {
  /** One call is refused, on a model that no other test uses. */
  async function held(model, script) {
    const council = await convene(
      { panel: { size: 3 }, models: { default: `mock:${model}` } },
      script ??
        ((call, reply) =>
          call.all.length === 1 && reply.send(429, LIMITED, { "retry-after": "3600" })),
    );
    return [council, await waitingOf(council)];
  }

  test("every surface says what it waits for, and until when", async () => {
    const [council, head] = await held("shown");
    const { message, until } = head.waiting;
    expect(message).toMatch(/mock:shown/);
    expect(message).toContain(`${until.slice(0, 10)} ${until.slice(11, 19)} UTC`);
    expect(Date.parse(until) - Date.now()).toBeGreaterThan(3_400_000);
    expect([head.status, head.notices, head.next.at(1)]).toEqual([
      "in_progress",
      [message],
      { method: "POST", path: `/v1/councils/${council.id}/resume`, body: {} },
    ]);
    const { items } = (await service.send("GET", `/v1/councils?id_prefix=${council.id}`)).body;
    expect(items[0].waiting).toEqual(head.waiting);
    expect(await council.get("/report")).toContain(until.slice(11, 19));

    const told = [];
    const onWaiting = (one) => told.push(one);
    const events = Readable.from(
      new CouncilClient({ url }).events(council.id, { onWaiting }),
    ).toArray();
    await expectSoon(() => told).toEqual([head.waiting]);
    await council.post("/resume");
    await events;
  });

  test.sequential("the command line shows it, and tries now", async () => {
    const [council, { waiting }] = await held("typed");
    const watching = command(["watch", council.id], { COUNCIL_URL: url });
    await watching.says(
      new RegExp(
        `${waiting.until.slice(11, 19)} UTC.*\\n +council resume ${council.id.slice(0, 8)}\\n`,
      ),
    );
    expect((await command(["resume", council.id], { COUNCIL_URL: url }).ended).code).toBe(0);
    expect((await watching.ended).output).toContain("UTC");
  });

  test("another council waits with it, and goes on once a resume has been answered", async () => {
    const [first] = await held("together");
    const [second, head] = await held("together", () => undefined);
    expect([head.waiting.reason, second.requests.length]).toEqual(["rate_limit", 0]);
    expect((await first.command("/resume")).status).toBe("complete");
    expect(await second.rest()).toMatchObject({
      status: "complete",
      notices: [],
      spend: { model_calls: 8 },
    });
  });

  test("a council with a fallback does not wait", async () => {
    const [first] = await held("passed");
    const second = await convene({ models: { default: "mock:passed", fallback: ["mock:b"] } });
    expect((await second.rest()).status).toBe("complete");
    expect(new Set(second.requests.map(({ model }) => model))).toEqual(new Set(["b"]));
    await first.post("/pause");
  });

  test("a pause and a resume send at once", async () => {
    const [council] = await held("paused");
    expect((await council.post("/pause")).body.waiting).toBeUndefined();
    expect((await council.command("/resume")).status).toBe("complete");
  });

  test("a resume can change the model, and the record shows who did", async () => {
    const [council] = await held("changed");
    expect((await council.command("/resume", { models: { default: "mock:b" } })).status).toBe(
      "complete",
    );
    expect((await council.revisions()).slice(2, 4).map(({ cause }) => cause.type)).toEqual([
      "paused",
      "resumed",
    ]);
    expect(await council.get("/verify")).toMatchObject({ verdict: "sound" });
  });

  test("a resume that is refused again is followed by no other request", async () => {
    const [council, before] = await held("spent", (_, reply) =>
      reply.send(429, LIMITED, { "retry-after": "3600" }),
    );
    await council.post("/resume", { budget: { max_seconds: 20_000 } });
    await expectSoon(() => council.requests.length).toBe(2);
    await expectSoon(async () => (await council.get()).waiting?.until > before.waiting.until).toBe(
      true,
    );
    expect(council.requests).toHaveLength(2);
    await council.post("/pause");
  });
});

test("a wait behind max_concurrent is told, and a change of model ends it", async () => {
  const slow = gate();
  const first = await convene(
    { panel: { size: 3 }, models: { default: "single:a" } },
    () => slow.opened,
  );
  await expectSoon(() => first.requests.length).toBe(1);
  const second = await convene({ models: { default: "single:a" } });
  expect((await waitingOf(second)).waiting).toMatchObject({
    reason: "max_concurrent",
    message: expect.stringContaining("max_concurrent"),
  });
  expect((await first.post("/resume")).status).toBe(409);
  expect(
    (await second.command("/resume", { models: { default: "mock:b" } })).spend.model_calls,
  ).toBe(7);
  slow.open();
  expect((await first.rest()).status).toBe("complete");
});

test("a limit that lets nothing through is given up for all, and not by each turn's ten tries", async () => {
  const script = (call, reply) =>
    call.model === "shut" && reply.send(429, LIMITED, { "retry-after-ms": "100" });
  const councils = await Promise.all(
    [[], [], ["mock:b"]].map((fallback) =>
      convene({ models: { default: "mock:shut", fallback } }, script),
    ),
  );
  const { ledger } = service;
  await expectSoon(async () => (await ledger.paces.of("mock:shut")).strikes).toBeGreaterThan(8);
  const heads = await Promise.all(councils.map((one) => one.rest()));
  expect(heads.map(({ status }) => status)).toEqual(["blocked", "blocked", "complete"]);
  expect(heads[1].blocker.message).toMatch(/rate limit/i);
  expect(refusedIn(councils).length).toBeLessThan(45);
});
