import { createHmac, createPublicKey, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import * as dagCbor from "@ipld/dag-cbor";
import { CID } from "multiformats/cid";
import { afterAll, expect, test } from "vitest";
import { readKeys } from "../../ledger/keys.ts";
import { gate } from "../support/model-server.ts";
import { smallRequest } from "../support/requests.ts";
import { useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const SECRETS = [Buffer.alloc(32, 1), Buffer.alloc(24, 2)];

const hooks = new Map();
const server = createServer((request, response) => {
  const { received, answer } = hooks.get(request.url);
  void text(request).then(async (body) => {
    received.push({ headers: request.headers, body, ...JSON.parse(body) });
    response.writeHead(...((await answer(received.length)) ?? [200])).end();
  });
});
await once(server.listen(0, "127.0.0.1"), "listening");
afterAll(() => server.close().closeAllConnections());
const host = `127.0.0.1:${server.address().port}`;

function hook(answer = () => undefined) {
  const [path, received] = [`/token-${hooks.size}`, []];
  hooks.set(path, { received, answer });
  return { callback_url: `http://${host}${path}`, received };
}

const { convene, send, settings, start, logged } = await useService({
  temporal: true,
  role: "api",
  config: { webhooks: { hosts: [host] } },
  env: {
    COUNCIL_PUBLIC_URL: "https://council.example/",
    COUNCIL_WEBHOOK_SECRET: SECRETS.map((secret) => `whsec_${secret.toString("base64")}`).join(" "),
  },
});
let worker = await start("worker");

const deliveries = async (council) => (await council.get("/webhooks")).items;

test("each rest sends one signed message, with a receipt that verifies and the council's page", async () => {
  const { callback_url, received } = hook();
  const council = await convene({
    callback_url,
    budget: { max_model_calls: 2 },
    require_approval: ["ruling"],
  });
  await council.rest();
  await council.command("/resume", { budget: { max_model_calls: 9 } });
  await council.command("/approvals/A1", { decision: "deny" });
  await council.command("/resume", { answer: "Think again." });
  const head = await council.command("/approvals/A2", { decision: "approve" });
  await expectSoon(async () => (await deliveries(council)).map(({ state }) => state).join()).toBe(
    "delivered,".repeat(5).slice(0, -1),
  );
  const inOrder = received.toSorted((a, b) => a.data.revision - b.data.revision);
  expect(inOrder.map(({ type }) => type.replace("council.", ""))).toEqual([
    "exhausted",
    "blocked",
    "blocked",
    "blocked",
    "complete",
  ]);

  const { headers, body, data } = inOrder.at(-1);
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  expect(headers["webhook-signature"].split(" ")).toEqual(
    SECRETS.map((secret) => `v1,${createHmac("sha256", secret).update(signed).digest("base64")}`),
  );
  expect(data).toMatchObject({
    manifest_id: head.manifest_id,
    web_url: head.web_url,
    ruling: { option: head.ruling.option },
  });
  expect(head.web_url).toMatch(/^https:\/\/council\.example\/\w/);
  const { key, signature, ...subject } = data.receipt;
  const { did, secret } = readKeys(settings.keyFile);
  const bytes = dagCbor.encode({ ...subject, manifest_id: CID.parse(head.manifest_id) });
  expect([
    key,
    verify(null, bytes, createPublicKey(secret), Buffer.from(signature, "base64")),
  ]).toEqual([did, true]);
  expect((await council.send("GET", "/bundle")).bytes.toString() + logged.join()).not.toContain(
    "/token-",
  );
});

test("a receiver that hangs holds no council up", async () => {
  const held = gate();
  const { callback_url, received } = hook(() => held.opened);
  const council = await convene({ callback_url, budget: { max_model_calls: 2 } });
  await expectSoon(() => received.length).toBe(1);
  expect((await council.command("/resume", { budget: { max_model_calls: 7 } })).status).toBe(
    "complete",
  );
  expect((await deliveries(council))[0].state).toBe("pending");
  held.open();
});

test("a failed message is sent again under its id, by another worker too, and no redirect is followed", async () => {
  const elsewhere = hook();
  let isMended = false;
  const { callback_url, received } = hook(() =>
    isMended ? [204] : [307, { location: elsewhere.callback_url }],
  );
  const council = await convene({ callback_url });
  await expectSoon(() => received.length).toBeGreaterThan(0);
  await worker.stop();
  expect(await deliveries(council)).toMatchObject([{ state: "pending", last_result: "HTTP 307" }]);
  isMended = true;
  worker = await start("worker");
  await expectSoon(() => deliveries(council)).toMatchObject([{ state: "delivered" }]);
  expect(new Set(received.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(1);
  expect(elsewhere.received).toEqual([]);
});

test("410 ends the tries, and a draft's callback can be set and cleared", async () => {
  const { callback_url } = hook(() => [410]);
  const [set, cleared] = [
    await convene({ start: false }),
    await convene({ start: false, callback_url }),
  ];
  await set.send("PATCH", "", { callback_url });
  await cleared.send("PATCH", "", { callback_url: null });
  await Promise.all([set.command("/start"), cleared.command("/start")]);
  await expectSoon(() => deliveries(set)).toMatchObject([{ state: "failed", tries: 1 }]);
  expect(await cleared.get("/webhooks")).toEqual({ host: null, items: [] });
  expect((await set.send("PATCH", "", { callback_url: null })).status).toBe(409);
});

test("a host that has left the list since is sent nothing", async () => {
  const { callback_url, received } = hook();
  const council = await convene({ callback_url, start: false });
  const listed = settings.webhooks.hosts.splice(0);
  await council.command("/start");
  await expectSoon(async () => (await deliveries(council))[0].last_result).toMatch(
    /webhooks.hosts/,
  );
  expect(received).toEqual([]);
  settings.webhooks.hosts.push(...listed);
});

test.each([
  ["http://127.0.0.1:1/", /has not listed/],
  [`http://localhost:${server.address().port}/`, /has not listed/],
  [`http://${host}@127.0.0.1:1/`, /password/],
  [`ftp://${host}/`, /http or https/],
])("%s is refused at once", async (callback_url, words) => {
  const { body } = await send("POST", "/v1/councils", smallRequest({ callback_url, start: false }));
  expect(body.errors).toEqual([{ pointer: "/callback_url", detail: expect.stringMatching(words) }]);
});

test("a review that falls due is told once to those who asked for it, and a date that was moved is not", async () => {
  const [asked, other] = [hook(), hook()];
  const review_at = "2020-01-01";
  const [council, quiet] = await Promise.all([
    convene({
      callback_url: asked.callback_url,
      callback_events: ["review_due"],
      review_at: "2100-01-01",
    }),
    convene({ callback_url: other.callback_url, review_at }),
  ]);
  await Promise.all([council.rest(), quiet.rest()]);
  const taking = await council.post("/annex", {
    kind: "review",
    review_at,
    callback_url: other.callback_url,
  });
  expect(taking.body.detail).toContain("would take the place of another");
  await council.post("/annex", { kind: "review", review_at });
  await expectSoon(() => asked.received).toMatchObject([
    { type: "council.review_due", data: { council_id: council.id, review_at } },
  ]);
  await council.post("/annex", { kind: "note", note: "Seen." });
  const soon = new Date(Date.now() + 1500).toISOString();
  await council.post("/annex", { kind: "review", review_at: soon });
  await expectSoon(() => asked.received.map(({ data }) => data.review_at)).toEqual([
    review_at,
    soon,
  ]);
  expect((await deliveries(quiet)).map(({ event }) => event)).toEqual(["rest"]);
});
