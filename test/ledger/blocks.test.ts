import * as dagCbor from "@ipld/dag-cbor";
import Libsql from "libsql";
import { CID } from "multiformats/cid";
import { expect, test } from "vitest";
import { Batch } from "../../ledger/blocks.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { verifyStore } from "../../ledger/verify/store.ts";
import { useLedger } from "../support/ledger.ts";

const { ledger, file, begin } = await useLedger();
const apart = await useLedger();

const linksIn = (value) =>
  CID.asCID(value)
    ? [String(value)]
    : typeof value === "object" && value
      ? Object.values(value).flatMap(linksIn)
      : [];

test("no bytes have the well-known CID of no bytes", () => {
  expect(new Batch().bytes(new Uint8Array())).toBe(
    "bafkreihdwdcefgh4dqkjv67uzcmw7ojee6xedzdetojuzjevtenxquvyku",
  );
});

test("the receipts reach every stored block, each canonical and within 1 MiB, and large evidence reads back whole", async () => {
  const text = Array.from(
    { length: 30_000 },
    (_, line) => `Zeile ${line} hält, was sie verspricht.`,
  ).join("\n");
  const { council, pack } = await (
    await begin({ evidence: [{ text }], budget: { max_tokens: 1e8, max_cost_usd: null } })
  ).finish();
  expect(council.status).toBe("complete");
  expect(pack.items[0].content.bytes.toString() === text).toBe(true);

  const reached = new Set((await ledger.root(council.council_id)).receipts);
  for (const cid of reached) {
    const bytes = await ledger.blocks.find(cid);
    expect(bytes.length).toBeLessThanOrEqual(2 ** 20);
    if (CID.parse(cid).code !== dagCbor.code) continue;
    expect(Buffer.from(dagCbor.encode(dagCbor.decode(bytes))).equals(bytes)).toBe(true);
    for (const link of linksIn(dagCbor.decode(bytes))) reached.add(link);
  }
  const db = new Libsql(file);
  expect(
    new Set(
      db
        .prepare("select cid from blocks")
        .all()
        .map(({ cid }) => cid),
    ),
  ).toEqual(reached);
  // Once as it came and once as the models saw it, however many calls there were.
  expect(db.prepare("select sum(length(bytes)) size from blocks").get().size).toBeLessThan(
    2.2 * Buffer.byteLength(text),
  );
  db.close();
});

test("another process reads the same state as the one that wrote it", async () => {
  const council = await begin({ panel: { size: 3 }, require_approval: ["ruling"] });
  const written = await council.finish();
  const other = await Ledger.open(file);
  expect(await other.state(written.council.council_id)).toStrictEqual(written);
  await other.close();
});

test("a block that was changed on disk is refused", async () => {
  const batch = new Batch();
  const cid = batch.bytes(Buffer.from("As agreed."));
  await ledger.blocks.put(batch);
  const db = new Libsql(file);
  db.prepare("update blocks set bytes = ? where cid = ?").run([Buffer.from("As altered."), cid]);
  db.close();
  await expect(ledger.blocks.find(cid)).rejects.toThrow(/does not match its id/);
});

test("a check of the store counts every block, and finds damage in one that no council reaches", async () => {
  await (await apart.begin()).finish();
  const cid = new Batch().bytes(Buffer.from("As it was."));
  const db = new Libsql(apart.file);
  db.prepare("insert into blocks (cid, bytes) values (?, ?)").run(cid, Buffer.from("Changed."));
  const { count } = db.prepare("select count(*) count from blocks").get();
  db.close();
  expect(await verifyStore(apart.ledger, { keys: [apart.keys().did] })).toMatchObject({
    verdict: "faulty",
    blocks: count,
    findings: [{ finding: "block_hash", council_id: null, detail: expect.stringContaining(cid) }],
  });
});
