import { createHash } from "node:crypto";
import { join } from "node:path";
import Libsql from "libsql";
import { CID } from "multiformats/cid";
import { describe, expect, test } from "vitest";
import { manifestView } from "../../core/contract/responses.ts";
import { gate } from "../support/model-server.ts";
import { personas, smallRequest } from "../support/requests.ts";
import { useService } from "../support/service.ts";

const { send, convene, block, dataDir } = await useService();

const create = (body, headers) => send("POST", "/v1/councils", body, headers);
const draft = (fields) => smallRequest({ start: false, ...fields });

function storedRows() {
  const db = new Libsql(join(dataDir, "ledger.db"));
  const counts = ["blocks", "councils", "revisions", "commands"].map(
    (table) => db.prepare(`select count(*) n from ${table}`).get().n,
  );
  db.close();
  return counts;
}

describe("bad input names its cause and stores nothing", () => {
  const lensTwice = [...personas(2), { ...personas(1)[0], lens: " COST " }];

  test.each([
    ["/question", { question: " \n" }, /must not be empty/],
    ["/question", { question: "\u200b" }, /must not be empty/],
    ["/question", { question: undefined }, /is required/],
    ["/question", { question: "q".repeat(20_001) }, /limit of 20,000 characters/],
    ["/question", { question: "half \ud83d" }, /lone surrogate/],
    ["/panel/personas", { panel: { personas: personas(2) } }, /from 3 to 7/],
    ["/panel/personas", { panel: { personas: personas(8) } }, /from 3 to 7/],
    ["/panel/size", { panel: { size: 8 } }, /from 3 to 7/],
    ["/panel/size", { panel: { size: 4, personas: personas(3) } }, /number of personas/],
    ["/panel/personas/2/lens", { panel: { personas: lensTwice } }, /repeats/],
    ["/budget/max_tokens", { budget: { max_tokens: -1 } }, /negative/],
    ["/budget/max_cost_usd", { budget: { max_cost_usd: "1" } }, /number/],
    ["/budget/max~1calls", { budget: { "max/calls": 1 } }, /unknown field/],
    ["/colour", { colour: "red" }, /unknown field/],
    [
      "/evidence/1/id",
      {
        evidence: [
          { id: "A", text: "a" },
          { id: "A", text: "b" },
        ],
      },
      /repeats/,
    ],
    ["/evidence/0/id", { evidence: [{ id: "E1.2", text: "a" }] }, /ASCII word/],
    ["/evidence/0/id", { evidence: [{ id: "brief", text: "a" }] }, /cites the brief/],
    [
      "/evidence/0/as_of",
      { evidence: [{ as_of: "2026-02-30", text: "a" }] },
      /must be a real date/,
    ],
    [
      "/evidence/0/label",
      { evidence: [{ label: "rumour", text: "a" }] },
      /one of fact, assumption/,
    ],
    [
      "/evidence",
      { evidence: Array.from({ length: 1001 }, () => ({ text: "a" })) },
      /limit of 1,000 items/,
    ],
    ["/options", { options: ["Only this"] }, /two or more/],
    ["/options/1", { options: ["Go", "go "] }, /repeats/],
    ["/options/1", { options: ["Go", "Other"] }, /may always answer/],
    ["/protocol", { protocol: "duel" }, /evidence/],
    ["/models/seats/0", { models: { seats: ["mock:"] } }, /no provider serves/],
    ["/follows", { follows: "bafynothing" }, /not the manifest_id/],
    ["/include_previous_verdict", { include_previous_verdict: true }, /needs "follows"/],
  ])("%s, case %#", async (pointer, fields, detail) => {
    const before = storedRows();
    const { status, headers, body } = await create(smallRequest(fields), {
      "idempotency-key": "unused",
    });
    expect([status, headers.get("content-type")]).toEqual([
      422,
      expect.stringContaining("application/problem+json"),
    ]);
    expect(body.errors).toMatchObject([{ pointer, detail: expect.stringMatching(detail) }]);
    expect(storedRows()).toEqual(before);
  });

  test.each([
    ["malformed JSON", '{"question": ', {}, 400, /not valid JSON/],
    ["another encoding", Buffer.from('{"question":"caf\xe9?"}', "latin1"), {}, 400, /UTF-8/],
    ["a body that is no object", "[]", {}, 422, /expected object/],
    [
      "a form",
      "question=Go",
      { "content-type": "application/x-www-form-urlencoded" },
      415,
      /application\/json/,
    ],
    [
      "an oversized body",
      JSON.stringify({ question: "q".repeat(11e6) }),
      {},
      413,
      /limit of 10 MB/,
    ],
  ])("%s", async (_, body, headers, status, detail) => {
    const before = storedRows();
    expect(await create(body, headers)).toMatchObject({
      status,
      body: { status, detail: expect.stringMatching(detail) },
    });
    expect(storedRows()).toEqual(before);
  });

  test("every bad field at once", async () => {
    const { body } = await create({ question: "", budget: { max_rounds: 1.5 }, extra: 1 });
    expect(new Set(body.errors.map(({ pointer }) => pointer))).toEqual(
      new Set(["/question", "/budget/max_rounds", "/extra"]),
    );
  });

  test("any command on a complete council", async () => {
    const council = await convene();
    await council.rest();
    const before = storedRows();
    for (const [path, body] of [
      ["/resume"],
      ["/start"],
      ["/pause"],
      ["/archive"],
      ["/evidence", { evidence: [{ text: "Late." }] }],
    ]) {
      expect(await council.post(path, body)).toMatchObject({
        status: 409,
        body: { allowed: [], detail: expect.stringMatching(/is complete.*follows/) },
      });
    }
    expect(storedRows()).toEqual(before);
  });

  test.each([
    ["/v1/councils/nobody", 404],
    ["/v1/councils/a%00b/revisions", 404],
    ["/v1/councils/%zz", 400],
    ["/v1/councils?status=happy", 422],
    ["/v1/councils?cursor=x", 422],
    ["/v1/blocks/nonsense", 400],
    ["/v1/blocks/bafkreihdwdcefgh4dqkjv67uzcmw7ojee6xedzdetojuzjevtenxquvyku", 404],
    ["/v2", 404],
  ])("GET %s", async (path, status) => {
    expect(await send("GET", path)).toMatchObject({ status, body: { status } });
  });

  test("a wait that is no number", async () => {
    const { council_id } = (await create(draft())).body;
    expect((await send("GET", `/v1/councils/${council_id}?wait=soon`)).status).toBe(422);
  });
});

describe("creating", () => {
  test("answers 201 with the manifest, its place and its tag", async () => {
    const { status, headers, body } = await create(draft());
    expect(status).toBe(201);
    expect(headers.get("location")).toBe(`/v1/councils/${body.council_id}`);
    expect(headers.get("etag")).toBe(`"${body.manifest_id}"`);
    expect(body).toMatchObject({ status: "draft", revision: 1, spend: { model_calls: 0 } });
    expect(body.next).toEqual([
      { method: "POST", path: `/v1/councils/${body.council_id}/start`, body: {} },
    ]);
  });

  test("keeps text exactly, U+0000 and byte order marks included", async () => {
    const text = "\ufeffnul \0, 数据库 and 🙂\r\n";
    const { body } = await create(
      `\ufeff${JSON.stringify(draft({ question: text, reference: text, evidence: [{ text }] }))}`,
    );
    const { items } = (await send("GET", `/v1/councils?reference=${encodeURIComponent(text)}`))
      .body;
    expect(items).toMatchObject([
      { council_id: body.council_id, reference: text, brief: { question: text } },
    ]);
    expect(
      (await send("GET", `/v1/councils/${body.council_id}/evidence`)).body.evidence[0].text,
    ).toBe(text);
  });

  test("under one Idempotency-Key makes one council, however the repeats race", async () => {
    const headers = { "idempotency-key": "once" };
    const request = draft({ reference: "once" });
    const reordered = Object.fromEntries(Object.entries(request).toReversed());
    const answers = await Promise.all(
      [request, reordered, request].map((body) => create(body, headers)),
    );
    expect(answers.map(({ status }) => status)).toEqual([201, 201, 201]);
    expect(new Set(answers.map(({ body }) => body.manifest_id)).size).toBe(1);
    expect((await send("GET", "/v1/councils?reference=once")).body.items).toHaveLength(1);
    expect(await create(draft(), headers)).toMatchObject({
      status: 422,
      body: { code: "key_reused" },
    });
  });

  test("a repeated command gets its first result, though the council has moved on", async () => {
    const council = await convene({ start: false });
    const first = await council.post("/start", {}, { "idempotency-key": "go" });
    await council.rest();
    expect(await council.post("/start", {}, { "idempotency-key": "go" })).toMatchObject({
      status: 200,
      body: first.body,
    });
  });
});

describe("a draft", () => {
  test("is edited field by field, and spends nothing until it is started", async () => {
    const council = await convene({ start: false, reference: "old", budget: { max_rounds: 2 } });
    const { body } = await council.send("PATCH", "", {
      reference: null,
      constraints: ["Cheap"],
      budget: { max_tokens: 99_000 },
      panel: { personas: personas(4) },
    });
    expect(body).toMatchObject({
      revision: 2,
      reference: null,
      evidence_pack_id: council.created.evidence_pack_id,
      brief: { question: council.question, constraints: ["Cheap"] },
      budget: { max_rounds: 2, max_tokens: 99_000 },
    });
    expect(council.requests).toEqual([]);
    expect((await council.send("PATCH", "", { constraints: ["Cheap"] })).body.revision).toBe(2);

    expect((await council.send("POST", "/start")).status).toBe(200);
    expect((await council.rest()).spend.model_calls).toBe(9);
    expect((await council.send("PATCH", "", { constraints: [] })).status).toBe(409);
  });

  test("cannot be resumed, and the refusal says what it can", async () => {
    const { status, body } = await (await convene({ start: false })).post("/resume");
    expect([status, body.allowed]).toEqual([409, ["edit", "start", "evidence", "archive"]]);
  });
});

describe("reading", () => {
  test("a wait answers with the head when its time is up, and when the council rests", async () => {
    const held = gate();
    const council = await convene({}, () => held.opened);
    expect((await council.get("?wait=0.05")).status).toBe("in_progress");
    const waiting = council.rest();
    held.open();
    expect((await waiting).status).toBe("complete");
  });

  test("the list filters and pages, newest first", async () => {
    const made = [];
    for (const colour of ["Red", "Green", "100% Blue"]) {
      made.push((await create(draft({ question: `Paint the Été shed ${colour}?` }))).body);
    }
    const list = async (query) => (await send("GET", `/v1/councils?${query}`)).body;
    const first = await list("q=%C3%A9t%C3%A9+PAINT&limit=2");
    const second = await list(`q=paint&limit=2&cursor=${first.next_cursor}`);
    const listed = [...first.items, ...second.items];

    expect(new Set(listed.map(({ council_id }) => council_id))).toEqual(
      new Set(made.map(({ council_id }) => council_id)),
    );
    expect(listed.map(({ created_at }) => created_at)).toEqual(
      made.map(({ created_at }) => created_at).toReversed(),
    );
    expect(second.next_cursor).toBeNull();
    expect((await list("q=%25")).items).toHaveLength(1);
    expect((await list("q=paint&status=complete")).items).toEqual([]);
  });

  test("a search goes by words as people type them, by phrases, and by the start of an id", async () => {
    const question =
      "Should the customer’s Zürich–Łódź line, at 1,000 a day (C++), move to Straße 5?";
    const { council_id } = (await create(draft({ question }))).body;
    const finds = async (q) =>
      (await send("GET", `/v1/councils?${new URLSearchParams({ q })}`)).body.items.some(
        (one) => one.council_id === council_id,
      );
    // prettier-ignore
    const found = ["zurich", "ZU\u0308RICH", "zurich-lodz", "customer's", "line,", "day, line", "1,000", "c++", "strasse", "5?",
      '"line at 1,000"', "“move to”", "'move'", '"move to', council_id.slice(0, 8), council_id.toUpperCase()];
    for (const q of found) expect(await finds(q), q).toBe(true);
    for (const q of ['"to move"', "c#", "1,001", "l_ne", "???", "zurich berlin"])
      expect(await finds(q), q).toBe(false);
  });

  test("revisions page, and each is the hash of a block that links its parent and its pack", async () => {
    const council = await convene();
    await council.rest();
    const first = await council.get("/revisions?limit=3");
    const second = await council.get(`/revisions?limit=3&cursor=${first.next_cursor}`);
    expect([first.items.length, second.items.length, second.next_cursor]).toEqual([3, 2, null]);

    for (const manifest of [...first.items, ...second.items]) {
      expect(manifestView.strict().parse(manifest)).toEqual(
        await council.get(`/revisions/${manifest.revision}`),
      );
      const { bytes, headers } = await send("GET", `/v1/blocks/${manifest.manifest_id}`);
      expect(Buffer.from(CID.parse(manifest.manifest_id).multihash.digest)).toEqual(
        createHash("sha256").update(bytes).digest(),
      );
      expect(headers.get("cache-control")).toContain("immutable");
      expect(await block(manifest.manifest_id)).toMatchObject({
        format: "council-manifest/2",
        council_id: council.id,
        revision: manifest.revision,
        status: manifest.status,
        parent_manifest_id: manifest.parent_manifest_id && CID.parse(manifest.parent_manifest_id),
        evidence_pack_id: CID.parse(manifest.evidence_pack_id),
      });
    }
    expect((await council.send("GET", "/revisions/6")).status).toBe(404);
  });

  test("a report quotes what was cited, and shows rounds only on request", async () => {
    const council = await convene({}, (call, reply) => {
      if (call.kind === "synthesis")
        reply.answer({ grounds: [{ claim: "It says so.", citation: "E1.2" }] });
    });
    const { manifest_id } = await council.rest();
    const report = await council.get("/report");
    expect(report).toContain(
      "**E1.2: Load test, line 3 (fact, 2026-11-02)**\n\n> The new service refused 14",
    );
    expect(report).toContain("**Constraints.** not stated");
    expect(report).toContain(manifest_id);
    expect(report).not.toContain("Round 1");
    expect(await council.get("/report?rounds=true")).toContain("### Round 2: critique");
  });

  test("a stopped council's report says who is missing and how to go on, and has no ruling", async () => {
    const council = await convene({ budget: { max_model_calls: 2 } });
    await council.rest();
    expect(await council.get("/report")).toMatch(
      /No ruling.*max_model_calls[^]*2 of 3 seats[^]*Missing: S\d[^]*POST \S+\/resume \{"budget"/,
    );
  });
});

test("the service reports its health, and describes itself from its schemas", async () => {
  expect((await send("GET", "/healthz")).body).toEqual({ status: "ok" });
  expect((await send("GET", "/readyz")).body).toEqual({ status: "ok" });
  const { body: document } = await send("GET", "/openapi.json");
  const { schema } = document.paths["/v1/councils"].post.requestBody.content["application/json"];
  expect(schema).toMatchObject({
    anyOf: [{ required: ["question"] }, { required: ["template"] }],
    additionalProperties: false,
    properties: { question: { maxLength: 20_000 } },
  });
  for (const [, name] of JSON.stringify(document).matchAll(/"#\/components\/schemas\/(\w+)"/g)) {
    expect(document.components.schemas).toHaveProperty(name);
  }
  expect((await send("GET", "/docs")).body).toMatch(
    /POST \/v1\/councils\/\{id\}\/resume[^]*suggested_budget/,
  );
});
