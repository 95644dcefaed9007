// What every store must do. `fresh` gives the address of an empty one.
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Batch } from "../../ledger/blocks.ts";
import { declareLost, quietSince, unnoticed } from "../../ledger/due.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { purgeCouncil, purgeOrphans } from "../../ledger/purge.ts";
import { reindex } from "../../ledger/reindex.ts";
import { copyStore } from "../../ledger/sql/copy.ts";
import { MIGRATIONS } from "../../ledger/sql/migrations.ts";
import { openStore, run } from "../../ledger/sql/store.ts";
import { PRIMARY_KEYS } from "../../ledger/sql/tables.ts";
import { verifyStore } from "../../ledger/verify/store.ts";
import { run as runScript } from "./command.ts";
import { CAUSE } from "./drafts.ts";
import { scratchFolder } from "./files.ts";
import { useLedger } from "./ledger.ts";
import { gate } from "./model-server.ts";
import { auditLog } from "../../ledger/log/audit.ts";

/** The tables that keep something of a purged council. */
const OUTLASTING = ["spending", "log", "log_nodes"];

async function contentsOf({ db }, ...but) {
  const tables = Object.entries(PRIMARY_KEYS)
    .filter(([table]) => !but.includes(table))
    .map(async ([table, key]) => {
      const rows = await run(db, `select * from ${table} order by ${key.join()}`);
      const plain = (row) =>
        row.bytes ? { ...row, bytes: Buffer.from(row.bytes).toString("base64") } : row;
      return [table, rows.map(plain)];
    });
  return Object.fromEntries(await Promise.all(tables));
}

async function opened(address, migrations) {
  const engine = await openStore(address, { migrations, upgrade: true });
  onTestFinished(() => engine.db.destroy());
  return engine;
}

export async function storeSuite(fresh) {
  const address = await fresh();
  const { ledger, keys, begin } = await useLedger(address);
  const verdict = async () => (await verifyStore(ledger, { keys: [keys().did] })).verdict;
  const touch = (transaction, head) =>
    transaction.commit(head, { council: { ...head, tries_since: head.revision }, cause: CAUSE }, 3);

  async function another() {
    const other = await Ledger.open(address, keys);
    onTestFinished(() => other.close());
    return other;
  }

  describe("migrations", () => {
    const later = [...MIGRATIONS, () => ["alter table councils add column later integer"]];

    test("processes that start at once on an empty database all open it", async () => {
      const empty = await fresh();
      const at = Date.now() + 2000;
      const script = `const { openStore } = await import("./dist/ledger/sql/store.js");
        await new Promise((go) => setTimeout(go, ${at} - Date.now()));
        await (await openStore(${JSON.stringify(empty)})).db.destroy();`;
      const starts = Array.from(
        { length: 4 },
        () => runScript("--input-type=module", ["-e", script]).ended,
      );
      expect(await Promise.all(starts)).toEqual(starts.map(() => ({ code: 0, output: "" })));
      expect(await run((await opened(empty)).db, "select * from store_version")).toEqual([
        { version: MIGRATIONS.length },
      ]);
    });

    test("a store from a newer version is refused, untouched", async () => {
      const newer = await fresh();
      await opened(newer);
      const engine = await opened(newer, later);
      await run(engine.db, "insert into signers values ('did:key:kept')");
      const before = await contentsOf(engine);
      await expect(openStore(newer)).rejects.toThrow(/newer Council.*untouched/);
      expect(await contentsOf(engine)).toEqual(before);
      expect(await run(engine.db, "select * from store_version")).toEqual([
        { version: later.length },
      ]);
    });

    test("only one who asks for it upgrades a store, or makes one", async () => {
      const old = await fresh();
      await expect(openStore(old, { create: false })).rejects.toThrow(/no store of Council's/);
      await opened(old);
      await expect(
        openStore(old, { migrations: later, oldestUsable: later.length }),
      ).rejects.toThrow(/earlier Council/);
      const asItIs = await openStore(old, { migrations: later });
      onTestFinished(() => asItIs.db.destroy());
      expect(await run(asItIs.db, "select * from store_version")).toEqual([
        { version: MIGRATIONS.length },
      ]);
    });

    test("one that fails leaves the store as it was", async () => {
      const old = await fresh();
      const engine = await opened(old);
      await expect(opened(old, [...later, () => ["no statement"]])).rejects.toThrow(/syntax/);
      await expect(run(engine.db, "select later from councils")).rejects.toThrow(/later/);
      await opened(old);
    });
  });

  describe("writing", () => {
    test("a council runs, with U+0000 in its words, and reads back the same elsewhere", async () => {
      const written = await (
        await begin({ reference: "a\0b", evidence: [{ text: "c\0d" }] })
      ).finish();
      const other = await another();
      expect(written.council.status).toBe("complete");
      expect(await other.state(written.council.council_id)).toStrictEqual(written);
      expect(await other.list({ reference: "a\0b", archived: false, limit: 5 })).toMatchObject([
        { ...written.council, rounds: [], controller_turns: [] },
      ]);
      await expect(other.head("\0")).rejects.toMatchObject({ kind: "not_found" });
    });

    test("a transaction that throws stores nothing", async () => {
      const { id } = await begin();
      const before = await contentsOf(ledger.engine);
      const failing = ledger.transact(id, async (transaction) => {
        await touch(transaction, await transaction.head(id));
        throw new Error("Midway");
      });
      await expect(failing).rejects.toThrow("Midway");
      expect(await contentsOf(ledger.engine)).toEqual(before);
    });

    test("writers of one council take turns, and a stale parent cannot fork its chain", async () => {
      const { id } = await begin();
      const stale = await ledger.head(id);
      const write = () =>
        ledger.transact(id, async (transaction) => touch(transaction, await transaction.head(id)));
      const made = await Promise.all(Array.from({ length: 12 }, write));
      expect(new Set(made.map(({ revision }) => revision)).size).toBe(12);
      await expect(ledger.transact(id, (transaction) => touch(transaction, stale))).rejects.toThrow(
        /unique/i,
      );
    });

    test("seats that reserve at once never pass the budget between them", async () => {
      const council = await begin({ budget: { max_model_calls: 2 } });
      expect((await council.finish()).council.status).toBe("exhausted");
      expect(council.requests).toHaveLength(2);
    });

    test("of two councils' commands under one key, one is stored and the other recalls it", async () => {
      const key = { caller: "ann", key: "once", fingerprint: "same" };
      const once = ({ id }) =>
        ledger.transact(id, async (transaction) => {
          const known = await transaction.recall(key);
          const head = await transaction.head(id);
          if (!known) await transaction.remember(key, head);
          return (known ?? head).council_id;
        });
      const [a, b] = await Promise.all([await begin(), await begin()].map(once));
      expect(a).toBe(b);
      expect(await ledger.recall({ ...key, caller: "bob" })).toBeNull();
    });

    test("bytes of several chunks read back whole", async () => {
      const [batch, bytes] = [new Batch(), Buffer.alloc(2_500_000, "0123456\0")];
      const cid = batch.bytes(bytes);
      await ledger.blocks.put(batch);
      expect((await (await another()).blocks.bytes(cid)).equals(bytes)).toBe(true);
    });
  });

  const annexed = (id, entry) =>
    ledger.transact(id, async (transaction) =>
      transaction.addToAnnex(await transaction.head(id), { actor: "ann", at: 1, ...entry }),
    );

  describe("reading", () => {
    test("a list pages through councils of one moment, and searches by literal words", async () => {
      const ids = [];
      for (const reference of ["page 50%", "page 50x", "PAGE élan"])
        ids.push((await begin({ reference })).id);
      const list = async (query) =>
        (await ledger.list({ archived: false, limit: 2, ...query })).map(
          ({ council_id }) => council_id,
        );
      const first = await list({ text: "page" });
      expect([...first, ...(await list({ text: "page", after: first[1] }))]).toEqual(
        ids.toSorted((a, b) => (a < b ? 1 : -1)),
      );
      expect([await list({ text: "50%" }), await list({ text: "ÉLAN" })]).toEqual([
        [ids[0]],
        [ids[2]],
      ]);
    });

    test("one process sees another's call open", async () => {
      const held = gate();
      const council = await begin({}, () => held.opened);
      const [{ watch }, patience] = [await another(), AbortSignal.timeout(60_000)];
      // The first look has nothing to compare with.
      await watch.next(council.id, patience);
      const changed = watch.next(council.id, patience);
      const turn = council.take("round-1-seat-1");
      await changed;
      expect(patience.aborted).toBe(false);
      held.open();
      await turn;
    });

    test("the sweep finds what was not noticed, what has gone quiet, and what was declared lost", async () => {
      const { db } = ledger.engine;
      const [moving, resting] = [await begin(), await begin({ budget: { max_model_calls: 1 } })];
      const among = async (found) =>
        [moving, resting].map(({ id }) => found.some((due) => due.id === id));
      await resting.finish();
      expect(await among(await unnoticed(db, 100))).toEqual([true, false]);
      expect(await among(await quietSince(db, 10))).toEqual([true, false]);
      await moving.take((await moving.advance()).turns[0]);
      expect(await among([...(await unnoticed(db, 100)), ...(await quietSince(db, 10))])).toEqual([
        false,
        false,
      ]);
      await declareLost(ledger.engine, 20);
      expect(await among(await unnoticed(db, 100))).toEqual([true, true]);
    });
  });

  describe("after the ruling", () => {
    const found = async (text) =>
      (await ledger.list({ text, archived: false, limit: 9 })).map(({ council_id }) => council_id);

    test("a search finds any part of a word of a ruling, a dissent or an outcome, in any script", async () => {
      const council = await begin({}, (call, reply) => {
        if (call.kind === "synthesis")
          reply.answer({
            ruling: { ...reply.valid().ruling, option: "Stay", decision: "Keep the zeppelin." },
          });
        else
          reply.answer({
            option: "Move now",
            changed: false,
            rationale: "The quagga cannot wait.",
          });
      });
      expect(await found("zeppelin")).toEqual([]);
      await council.finish();
      await annexed(council.id, {
        kind: "outcome",
        result: "wrong",
        right_option: null,
        note: "Łódź 停电 o'clock",
      });
      for (const words of ["zeppelin", "EPPEL", '"the zeppelin" quagga', "lodz", "电", "o’clock"])
        expect(await found(words), words).toEqual([council.id]);
      for (const words of [
        '"zeppelin the"',
        "zeppelin walrus",
        "zeppelin:* | !x",
        "NEAR(a b)",
        "\\",
      ])
        expect(await found(words), words).toEqual([]);
    });

    test("entries that are added at once form one chain", async () => {
      const council = await begin();
      await council.finish();
      await Promise.all(
        "abcdef".split("").map((note) => annexed(council.id, { kind: "note", note })),
      );
      expect((await ledger.annexes.of(council.id)).map(({ number }) => number)).toEqual([
        1, 2, 3, 4, 5, 6,
      ]);
      expect(await verdict()).toBe("sound");
    });
  });

  test("a webhook is claimed by one worker, and again only if that one never settles it", async () => {
    const council = await begin();
    await ledger.outbox.setCallback(council.id, {
      url: "http://127.0.0.1/",
      site: "",
      events: ["rest"],
    });
    await council.finish();
    const now = Date.now();
    const claims = await Promise.all(
      [ledger, await another()].map(({ outbox }) => outbox.claim(now, now + 9, 5)),
    );
    expect(claims.flat()).toMatchObject([{ council_id: council.id, tries: 1 }]);
    expect(await ledger.outbox.claim(now + 8, now + 20, 5)).toEqual([]);
    expect(await ledger.outbox.claim(now + 9, now + 20, 5)).toMatchObject([{ tries: 2 }]);
  });

  test("a key file that shares no key with the store's is found out, and a rotated one is not", async () => {
    expect(await ledger.registerSigner(["first"])).toEqual([]);
    expect(await ledger.registerSigner(["stranger"])).toEqual(["first"]);
    expect(await ledger.registerSigner(["second", "first"])).toEqual([]);
  });

  describe("a purge", () => {
    test("leaves the store exactly as it was before the council, shared blocks and all, but for what was spent and logged", async () => {
      await (await begin()).finish();
      const before = await contentsOf(ledger.engine, ...OUTLASTING);
      const doomed = await begin({ require_approval: ["ruling"] });
      await ledger.outbox.setCallback(doomed.id, {
        url: "http://127.0.0.1/",
        site: "",
        events: ["rest"],
      });
      const { council } = await doomed.finish();
      await ledger.transact(doomed.id, (transaction) =>
        transaction.remember({ caller: "a", key: "doomed", fingerprint: "" }, council),
      );
      const spent = await ledger.spending.all();
      expect(await purgeCouncil(ledger.engine, doomed.id)).toBeGreaterThan(20);
      expect(await ledger.spending.all()).toEqual(spent);
      expect(await auditLog(ledger)).toEqual({ findings: [], purged: [doomed.id] });
      expect(await contentsOf(ledger.engine, ...OUTLASTING)).toEqual(before);
    });

    test("keeps what a council that is created meanwhile shares, and refuses one at work", async () => {
      const evidence = [{ text: "Only these two have this." }];
      const doomed = await begin({ evidence });
      await expect(purgeCouncil(ledger.engine, doomed.id)).rejects.toThrow(/at work/);
      await doomed.finish();
      const [, heir] = await Promise.all([
        purgeCouncil(ledger.engine, doomed.id),
        begin({ evidence }),
      ]);
      expect((await (await another()).state(heir.id)).pack.items).toHaveLength(1);
    });

    test("of two councils at once takes what they alone shared", async () => {
      const before = await contentsOf(ledger.engine, ...OUTLASTING);
      const evidence = [{ text: "Both of these go." }];
      const both = [await begin({ evidence }), await begin({ evidence })];
      await Promise.all(both.map((council) => council.finish()));
      await Promise.all(both.map(({ id }) => purgeCouncil(ledger.engine, id)));
      expect(await contentsOf(ledger.engine, ...OUTLASTING)).toEqual(before);
    });

    test("of orphans takes the blocks that no council reaches, and no other", async () => {
      const batch = new Batch();
      const cid = batch.bytes(Buffer.from("Left behind."));
      await ledger.blocks.put(batch);
      await purgeOrphans(ledger.engine);
      expect([await ledger.blocks.find(cid), await verdict()]).toEqual([null, "sound"]);
    });
  });

  test("a backup restores to the same rows, and never over a store in use", async () => {
    await ledger.apiKeys.add({ name: "ann", grants: new Map([["legal", ["run"]]]) }, 1);
    const { size } = await ledger.log.checkpoint();
    await ledger.log.attest({ party: "stamps.example", size, kind: "timestamp", proof: "" });
    const target = await fresh();
    const [backup, restored] = [
      await opened(join(scratchFolder(), "backup.db")),
      await opened(target),
    ];
    await copyStore(ledger.engine, backup);
    await copyStore(backup, restored);
    // The search's index is no part of a backup, and is built again when a service starts.
    const started = await Ledger.open(target);
    await reindex(started).finally(() => started.close());
    const original = await contentsOf(ledger.engine);
    expect(Object.values(original).map((rows) => rows.length)).not.toContain(0);
    expect(await contentsOf(restored)).toEqual(original);
    await expect(copyStore(backup, restored)).rejects.toThrow(/already has councils/);
  });
}
