import { describe, expect, test } from "vitest";
import { OPTIONS } from "../support/requests.ts";
import { ruling } from "../support/scripts.ts";
import { useService } from "../support/service.ts";

const { convene, conveneIn, send, handle } = await useService();
const [MOVE, , STAY] = OPTIONS;

async function decided(fields, script) {
  const council = await convene(fields, script);
  return { ...council, head: await council.rest() };
}
const listed = async (query) =>
  (await send("GET", `/v1/councils?${query}`)).body.items.map(({ council_id }) => council_id);

test.each([1, 2])(
  "a council of format %i takes an annex, keeps its manifest_id, and its bundle is sound",
  async (format) => {
    const council = await conveneIn(format);
    const { manifest_id } = await council.rest();
    const entries = [
      { kind: "outcome", result: "right" },
      { kind: "review", review_at: "2100-01-01T09:00+01:00" },
      { kind: "outcome", result: "mixed", note: "It was slower than planned." },
    ];
    for (const entry of entries) await council.post("/annex", entry, { "council-actor": "dana" });
    expect(await council.get("/annex")).toMatchObject({
      items: entries.map(({ kind }) => ({ kind, actor: "unverified:dana" })),
      outcome: "mixed",
      review_at: "2100-01-01T08:00:00.000Z",
      superseded_by: null,
      followed_by: [],
    });
    expect(await council.get()).toMatchObject({
      manifest_id,
      standing: { outcome: "mixed", due: false },
    });
    expect(await council.get("/verify")).toMatchObject({
      verdict: "sound",
      summary: { manifest_id, annex: [{}, {}, {}] },
    });
    expect(await council.get("/report")).toContain("It was slower than planned.");
  },
);

test("what cannot go in an annex is refused with the cause, and a repeat adds nothing", async () => {
  const [draft, done] = [
    await convene({ start: false }),
    await decided({}, ruling({ option: MOVE })),
  ];
  expect((await draft.post("/annex", { kind: "note", note: "Early." })).status).toBe(409);
  for (const [entry, cause] of [
    [{ kind: "superseded", by: draft.id }, /outcome, review or note/],
    [{ kind: "review", review_at: "2027-02-30" }, /must be a date/],
    [{ kind: "review", review_at: "2027-03-01T09:00" }, /with its zone/],
    [{ kind: "outcome", result: "wrong", right_option: MOVE }, /not chosen/],
  ])
    expect((await done.post("/annex", entry)).body.detail).toMatch(cause);
  for (const times of [1, 2]) {
    const { body } = await done.post(
      "/annex",
      { kind: "note", note: "Once." },
      { "idempotency-key": "note" },
    );
    expect(body.items, `time ${times}`).toHaveLength(1);
  }
});

test("a decision is due until it gets an outcome, a later review or a successor", async () => {
  const all = await Promise.all([1, 2, 3, 4].map(() => decided({ review_at: "2020-01-01" })));
  expect(new Set(await listed("due=true"))).toEqual(new Set(all.map(({ id }) => id)));
  await all[0].post("/annex", { kind: "outcome", result: "right" });
  await all[1].post("/annex", { kind: "review", review_at: "2100-01-01" });
  await handle((await all[2].post("/reopen")).body.council_id).rest();
  await all[3].post("/annex", { kind: "note", note: "Nobody has looked yet." });
  expect(await listed("due=true")).toEqual([all[3].id]);
});

describe("supersession", () => {
  test("a reopening brings the brief, evidence, panel and reference, takes what is new, and links both ways", async () => {
    const first = await decided(
      { reference: "OPS-7", constraints: ["By March"], panel: { size: 3 } },
      (call, reply) => ruling({ option: call.text.includes("outage") ? STAY : MOVE })(call, reply),
    );
    const { body } = await first.post("/reopen", {
      evidence: [{ text: "The new service had an outage." }],
    });
    const second = handle(body.council_id);
    const { brief, personas, reference, manifest_id } = first.head;
    expect(await second.rest()).toMatchObject({
      brief,
      personas,
      reference,
      follows: manifest_id,
      supersedes: true,
    });
    expect((await second.get("/evidence")).evidence.map(({ id }) => id)).toEqual([
      "E1",
      "E2",
      "E3",
    ]);
    expect(await first.get("/annex")).toMatchObject({
      superseded_by: second.id,
      followed_by: [second.id],
    });
    expect((await first.get()).manifest_id).toBe(manifest_id);
    expect(await first.get("/report?format=adr")).toMatch(
      new RegExp(`^---\nstatus: superseded by council ${second.id}\n[^]*/councils/${second.id}`),
    );
    expect(await second.get("/report?format=adr")).toMatch(
      new RegExp(
        `status: accepted[^]*Supersedes.*${first.id}[^]*changed from "${MOVE}" to "${STAY}"`,
      ),
    );
  });

  test("of two that would supersede one, the second is refused before it spends, until the first is given up", async () => {
    const { head, get } = await decided();
    const request = {
      question: "Again?",
      follows: head.manifest_id,
      supersedes: true,
      start: false,
    };
    const create = () => send("POST", "/v1/councils", request);
    const answers = await Promise.all([create(), create()]);
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([201, 409]));
    await handle(answers[0].body.council_id).post("/archive");
    expect((await get("/annex")).superseded_by).toBeNull();
    const { council_id } = await handle((await create()).body.council_id).command("/start");
    expect((await create()).body).toMatchObject({
      council_id,
      detail: expect.stringContaining("already superseded"),
    });
    expect(
      (await send("POST", "/v1/councils", { question: "Again?", supersedes: true })).body.detail,
    ).toMatch(/needs "follows"/);
  });
});

test("an estimate shows decisions that look alike, and no others", async () => {
  const { id, post } = await decided({
    question: "Should we replace RabbitMQ with Kafka for billing events?",
  });
  await post("/annex", { kind: "outcome", result: "mixed" });
  const similar = async (question) =>
    (await send("POST", "/v1/estimates", { question })).body.similar;
  expect(await similar("Replace RabbitMQ by Kafka in billing?")).toMatchObject([
    { council_id: id, standing: { outcome: "mixed" } },
  ]);
  expect(await similar("Should we hire a second designer?")).toEqual([]);
});

test("the track record scores outcomes against confidence, says that they are too few, and exports them as cases", async () => {
  const models = { default: "mock:tracked" };
  const outcomes = [
    [0.9, { result: "right" }],
    [0.8, { result: "wrong", right_option: "stay" }],
    [0.7, { result: "mixed" }],
  ];
  const ids = [];
  for (const [confidence, outcome] of outcomes) {
    const council = await decided({ models }, ruling({ option: MOVE, confidence }));
    await council.post("/annex", { kind: "outcome", ...outcome });
    ids.push(council.id);
  }
  const group = (await send("GET", "/v1/track-record")).body.by_model.find(
    ({ name }) => name === "mock:tracked",
  );
  expect(group).toMatchObject({
    decisions: 3,
    right: 1,
    wrong: 1,
    mixed: 1,
    too_few: true,
    accuracy: 0.5,
  });
  expect(group.brier).toBeCloseTo((0.1 ** 2 + 0.8 ** 2 + 0.2 ** 2) / 3, 3);
  expect([group.brier_interval[0] < group.brier, group.brier < group.brier_interval[1]]).toEqual([
    true,
    true,
  ]);
  const cases = (await send("GET", "/v1/track-record/cases")).body
    .trim()
    .split("\n")
    .map(JSON.parse);
  expect(ids.map((id) => cases.find((one) => one.id === id)?.answer)).toEqual([
    MOVE,
    STAY,
    undefined,
  ]);
});

test("a rehearsal cannot supersede a real decision, and may follow one", async () => {
  const { post } = await decided();
  const request = { models: { default: "rehearsal" }, start: false };
  expect((await post("/reopen", request)).body.detail).toContain(
    "cannot take the place of a real decision",
  );
  expect((await post("/reopen", { ...request, supersedes: false })).status).toBe(201);
});
