import { expect, test } from "vitest";
import { useLedger } from "../support/ledger.ts";
import { gate } from "../support/model-server.ts";
import { expectSoon } from "../support/soon.ts";

const { ledger, begin } = await useLedger();

const TURN = "round-1-seat-1";

/** The same ledger, with some of its methods replaced. */
const ledgerWith = (methods) => ({
  of: async () => ledgerWith(methods),
  workspace: ledger.workspace,
  starterOf: (id) => ledger.starterOf(id),
  head: (id) => ledger.head(id),
  journalled: (id) => ledger.journalled(id),
  pack: (manifest) => ledger.pack(manifest),
  stalls: ledger.stalls,
  paces: ledger.paces,
  waits: ledger.waits,
  watch: ledger.watch,
  transact: (id, work) => ledger.transact(id, work),
  revisions: (id, page) => ledger.revisions(id, page),
  journal: ledger.journal,
  ...methods,
});

test("a repeated activity uses the stored reply, and a repeated advance commits nothing", async () => {
  const council = await begin();
  for (const turn of (await council.advance()).turns) {
    await council.take(turn);
    await council.take(turn);
  }
  expect(council.requests).toHaveLength(3);
  expect(await council.advance()).toEqual(await council.advance());
});

test("attempts that overlap send one request between them", async () => {
  const held = gate();
  const council = await begin({}, () => held.opened);
  const racing = [council.take(TURN), council.take(TURN)];
  await expectSoon(() => council.requests.length).toBe(1);
  const late = council.take(TURN);
  expect((await council.advance()).turns).toEqual([TURN]);
  held.open();
  await Promise.all([...racing, late]);
  expect(council.requests).toHaveLength(1);
});

test("a reply is stored once the ledger is back, and is not asked for again", async () => {
  let outages = 0;
  const council = await begin({}, () => (outages = 2));
  const transact = (id, work) =>
    outages-- > 0 ? Promise.reject(new Error("Away")) : ledger.transact(id, work);
  await council.take(TURN, { ledger: ledgerWith({ transact }) });
  expect(outages).toBeLessThan(0);
  expect((await ledger.state(council.id)).calls).toMatchObject([{ outcome: "answered" }]);
  expect(council.requests).toHaveLength(1);
});

test("a call whose lease runs out is charged in full and tried again, and its late reply changes nothing", async () => {
  const held = gate();
  const council = await begin({}, (call) => call.try === 1 && held.opened);
  const silent = {
    ledger: ledgerWith({ journal: { renew: async () => undefined } }),
    timings: { backOffMs: 1, leaseMs: 40 },
  };
  const stalled = council.take(TURN, silent);
  await expectSoon(() => council.requests.length).toBe(1);
  await council.take(TURN);
  const { calls } = await ledger.state(council.id);
  expect(calls).toMatchObject([
    { outcome: "lost", estimated: true, charged: calls[0].reserved },
    { outcome: "answered" },
  ]);

  held.open();
  await stalled;
  expect((await ledger.state(council.id)).calls).toEqual(calls);
});

test("a reply that comes after its loss, but before the next try leaves, is used", async () => {
  const held = gate();
  const council = await begin({}, () => held.opened);
  const stalled = council.take(TURN, {
    ledger: ledgerWith({ journal: { renew: async () => undefined } }),
    timings: { backOffMs: 1, leaseMs: 40 },
  });
  await expectSoon(() => council.requests.length).toBe(1);

  // The second attempt's first transaction gives the call up, and its second is the reservation.
  let transactions = 0;
  async function transact(id, work) {
    if (++transactions === 2) await Promise.all([held.open(), stalled]);
    return ledger.transact(id, work);
  }
  await council.take(TURN, { ledger: ledgerWith({ transact }) });
  expect(transactions).toBe(2);
  expect((await ledger.state(council.id)).calls).toMatchObject([{ outcome: "answered" }]);
  expect(council.requests).toHaveLength(1);
});
