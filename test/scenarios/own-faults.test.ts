// Errors that are Council's own, or its store's, and that last.
import { expect, onTestFinished, test, vi } from "vitest";
import { TRIES_UNTIL_LASTING } from "../../activities/failures.ts";
import { CouncilClient } from "../../client/client.ts";
import { protocolOf } from "../../core/engine/versions.ts";
import { evidence } from "../../core/protocols/evidence/index.ts";
import { purgeCouncil } from "../../ledger/purge.ts";
import { run } from "../../ledger/sql/store.ts";
import { council as command } from "../support/command.ts";
import { gate } from "../support/model-server.ts";
import { useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const { convene, conveneIn, ledger, send, start, url } = await useService();
const { db } = ledger.engine;

/** Puts `change` between the protocol and the engine, for each move, until the function that it gives is called. */
function withMoves(change, version = 2) {
  const protocol = protocolOf({ protocol: { name: "evidence", version } });
  const { deliberate } = protocol;
  const spy = vi.spyOn(protocol, "deliberate").mockImplementation(function* (inputs) {
    const script = deliberate(inputs);
    let next = script.next();
    while (!next.done) next = script.next(yield change(next.value) ?? next.value);
    return next.value;
  });
  onTestFinished(() => spy.mockRestore());
  return () => spy.mockRestore();
}

const failingAt = (kind, version) =>
  withMoves((move) => {
    if (move.kind === kind) throw new TypeError("The targets are undefined");
  }, version);

/** Has the database refuse one kind of statement for this council. */
async function refusing(statement, { id }) {
  await run(
    db,
    `create trigger refuse before ${statement} when new.council_id = '${id}' begin select raise(abort, 'the table is frozen'); end`,
  );
  const mend = () => run(db, "drop trigger if exists refuse");
  onTestFinished(mend);
  return mend;
}

async function expectWhole(council) {
  const head = await council.rest();
  expect(head).toMatchObject({ status: "complete", notices: [], spend: { model_calls: 7 } });
  expect([head.stall, council.requests.length]).toEqual([undefined, 7]);
}

test.each([
  [2, "fault"],
  [1, "paused"],
])(
  "in format %i, an error at the next step blocks as %s, with its cause and a way on",
  async (format, kind) => {
    const mend = failingAt("critique", format);
    const council = await conveneIn(format, { effort: "brief" });
    const head = await council.rest();
    expect(head).toMatchObject({
      status: "blocked",
      cause: { type: "blocked", actor: "service" },
      blocker: { kind, message: expect.stringMatching(/The targets are undefined\. .*Resume/) },
      next: [{ path: `/v1/councils/${council.id}/resume`, body: {} }],
      rounds: [{ submissions: { length: 3 } }],
    });
    expect(await council.get("/report")).toContain("The targets are undefined");
    expect((await council.post("/resume")).body).toMatchObject({
      status: 409,
      detail: expect.stringContaining("The targets are undefined"),
    });
    expect(await council.get("/verify")).toMatchObject({ verdict: "intact", findings: [] });
    mend();
    expect((await council.get("/verify")).verdict).toBe("sound");
    await council.post("/resume");
    await expectWhole(council);
  },
);

test("an error that passes stops nothing", async () => {
  let errors = 2;
  withMoves((move) => {
    if (move.kind === "critique" && errors-- > 0) throw new Error("Once in a while");
  });
  await expectWhole(await convene({ effort: "brief" }));
  expect(errors).toBeLessThan(0);
});

test("errors with a call between each two are not one that lasts", async () => {
  const journalled = ledger.journalled.bind(ledger);
  let isDue = false;
  const spy = vi.spyOn(ledger, "journalled").mockImplementation((id) => {
    if (!isDue) return journalled(id);
    isDue = false;
    return Promise.reject(new Error("Once"));
  });
  onTestFinished(() => spy.mockRestore());
  const council = await convene({}, (call, reply) => {
    if (call.kind !== "synthesis" || call.try > 6) return;
    isDue = true;
    reply.send(503, {});
  });
  expect(await council.rest()).toMatchObject({ status: "complete", spend: { model_calls: 13 } });
});

test("the stall of a worker that is gone ends with the next call", async () => {
  const [held, second] = [gate(), gate()];
  const council = await convene({}, (call, reply) =>
    call.kind === "synthesis"
      ? held.opened.then(() => (call.try === 1 ? reply.say("No.") : second.opened))
      : undefined,
  );
  await expectSoon(() => council.of("synthesis").length).toBe(1);
  await db
    .updateTable("councils")
    .set({ stall: "Another worker's.", stalled_at: 1 })
    .where("id", "=", council.id)
    .execute();
  expect((await council.get()).notices).toEqual(["Another worker's."]);
  held.open();
  await expectSoon(() => council.of("synthesis").length).toBe(2);
  expect((await council.get()).notices).toEqual([]);
  second.open();
  await council.rest();
});

test("an error in one turn blocks the council, and the replies in flight land", async () => {
  const held = gate();
  const council = await convene({ start: false }, () => held.opened);
  await run(
    db,
    `create trigger refuse before insert on calls when new.turn = 'round-1-seat-3' begin select raise(abort, 'no room for it'); end`,
  );
  onTestFinished(() => run(db, "drop trigger if exists refuse"));
  expect((await council.command("/start")).blocker).toMatchObject({
    kind: "fault",
    message: expect.stringContaining("no room for it"),
  });
  held.open();
  await expectSoon(async () => (await council.get()).rounds[0]?.submissions.length).toBe(2);
  await run(db, "drop trigger refuse");
  await council.post("/resume");
  await expectWhole(council);
});

test("a damaged pack blocks the council, and a resume names the block until it is restored", async () => {
  const held = gate();
  const council = await convene(
    { evidence: [{ text: "Only this council has this." }] },
    () => held.opened,
  );
  await expectSoon(() => council.requests.length).toBe(3);
  const cid = council.created.evidence_pack_id;
  const [row] = await db.deleteFrom("blocks").where("cid", "=", cid).returningAll().execute();
  const cached = vi.spyOn(ledger, "pack").mockImplementation(() => ledger.blocks.get(cid));
  onTestFinished(() => cached.mockRestore());
  held.open();
  expect((await council.rest()).blocker.message).toMatch(
    new RegExp(`${cid} is missing.*restore a backup`),
  );
  expect((await council.post("/resume")).body.detail).toContain(`${cid} is missing`);

  await db
    .insertInto("blocks")
    .values({ cid, bytes: Buffer.from(row.bytes) })
    .execute();
  cached.mockRestore();
  await council.post("/resume");
  await expectWhole(council);
});

test("a council whose protocol version this release lacks says so, and can be paused, archived and purged", async () => {
  const held = gate();
  const [moving, pausing] = [
    await convene({}, () => held.opened),
    await convene({}, () => held.opened),
  ];
  await expectSoon(() => moving.requests.length + pausing.requests.length).toBe(6);
  const { version } = evidence;
  evidence.version = 99;
  onTestFinished(() => void (evidence.version = version));
  expect((await pausing.post("/pause")).status).toBe(200);
  held.open();
  const lacking = `no version ${version} of the evidence protocol. Upgrade Council`;
  expect((await moving.rest()).blocker.message).toContain(lacking);
  expect((await moving.post("/resume")).body).toMatchObject({
    status: 409,
    detail: expect.stringContaining(lacking),
  });
  await expectSoon(async () => (await pausing.get()).spend.model_calls).toBe(3);
  expect((await pausing.post("/archive")).body.archived).toBe(true);
  expect(await purgeCouncil(ledger.engine, pausing.id)).toBeGreaterThan(0);

  evidence.version = version;
  await moving.post("/resume");
  await expectWhole(moving);
});

test.each([
  [
    "no revision can be committed",
    "insert on revisions",
    /cannot go on: the table is frozen\. .*by itself/,
  ],
  [
    "a reply cannot be stored",
    "update of call_id on calls",
    /paid reply cannot be stored: the table is frozen\. .*Do not kill/,
  ],
])(
  "when %s, every surface says so, and it goes on once that is mended",
  async (_, statement, words) => {
    const held = gate();
    const council = await convene({}, () => held.opened);
    await expectSoon(() => council.requests.length).toBe(3);
    const watching = command(["watch", council.id], { COUNCIL_URL: url });
    const mend = await refusing(statement, council);
    const other = new CouncilClient({ url: (await start("api")).url });
    const [stalls, types] = [[], new Set()];
    const following = (async () => {
      for await (const { type } of other.events(council.id, {
        onStall: (stall) => stalls.push(stall),
      }))
        types.add(type);
    })();
    held.open();

    const stall = { since: expect.any(String), message: expect.stringMatching(words) };
    await expectSoon(() => stalls).toEqual([stall]);
    for (const head of [
      await council.get(),
      await other.get(council.id),
      (await send("GET", "/v1/councils")).body.items[0],
    ])
      expect(head).toMatchObject({ status: "in_progress", stall, notices: [stall.message] });
    expect(await council.get("/report")).toMatch(words);
    await watching.says(words);

    await mend();
    await expectWhole(council);
    await following;
    expect(types).not.toContain("stall");
    expect((await watching.ended).code).toBe(0);
  },
);

test("a stall that is mended just after its last failed try does not block the council", async () => {
  const held = gate();
  const council = await convene({}, () => held.opened);
  const mend = await refusing("insert on revisions", council);
  held.open();
  await expectSoon(async () => (await council.get()).stall).toBeDefined();

  // Counted from a stall's being noted, the fourth failure is the one after which a council would be blocked.
  let failures = -Infinity;
  const [note, transact] = [ledger.stalls.note.bind(ledger.stalls), ledger.transact.bind(ledger)];
  const spies = [
    vi
      .spyOn(ledger.stalls, "note")
      .mockImplementation((...given) => ((failures = 0), note(...given))),
    vi.spyOn(ledger, "transact").mockImplementation((...given) =>
      transact(...given).catch(async (error) => {
        if (++failures === TRIES_UNTIL_LASTING) await mend();
        throw error;
      }),
    ),
  ];
  onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
  await expectWhole(council);
});

test("a council that is past blocking can be purged", async () => {
  const held = gate();
  const council = await convene({}, () => held.opened);
  await refusing("insert on revisions", council);
  held.open();
  await expectSoon(async () => (await council.get()).stall).toBeDefined();
  // As a worker that died would leave them.
  await db
    .updateTable("calls")
    .set({ lease_until: 1 })
    .where("council_id", "=", council.id)
    .execute();
  await purgeCouncil(ledger.engine, council.id);
  expect((await council.send("GET", "")).status).toBe(404);
});

test.each([
  ["throws", () => null.field, /Council itself failed to check the reply: TypeError/],
  ["gives what no block can hold", () => ({ share: Number.NaN }), /format cannot hold a value/],
])(
  "when the reading of a reply %s, the reply is recorded and the council says why",
  async (_, derive, words) => {
    const council = await convene({ start: false });
    withMoves((move) => {
      if (move.kind !== "synthesis") return undefined;
      const prompt = (allowance) => ({
        ...move.turn.prompt(allowance),
        // A forecast's made-up reply is let through.
        derive: (reply) => (JSON.stringify(reply).includes("The council settles") ? derive() : {}),
      });
      return { ...move, turn: { ...move.turn, prompt } };
    });
    expect((await council.command("/start")).blocker.message).toMatch(words);
    const kept = (await council.calls()).filter(({ turn }) => turn === "synthesis-1");
    expect(kept.map(({ reply }) => reply.text)).toEqual(
      council.of("synthesis").map(({ said }) => said),
    );
    expect(kept).toHaveLength(3);
  },
);
