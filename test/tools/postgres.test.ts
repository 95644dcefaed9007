import { sql } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { Batch } from "../../ledger/blocks.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { gate } from "../support/model-server.ts";
import { usePostgres } from "../support/postgres.ts";
import { expectOpensWhole, RELEASES } from "../support/released.ts";
import { storeSuite } from "../support/store-suite.ts";
import { repeatingMemo, tellsOfMemo, WITH_MEMO } from "../support/memo.ts";
import { useService } from "../support/service.ts";

const postgres = await usePostgres();

await storeSuite(postgres.database);

test("two councils that deadlock over the same new blocks are both stored", async () => {
  const ledger = await Ledger.open(await postgres.database());
  onTestFinished(() => ledger.close());
  const halfway = { a: gate(), b: gate() };
  let runs = 0;
  const write = (first, second) =>
    ledger.transact(first, async ({ blocks }) => {
      runs++;
      for (const word of [first, second]) {
        const batch = new Batch();
        batch.bytes(Buffer.from(word));
        await blocks.put(batch);
        halfway[first].open();
        await halfway[second].opened;
      }
    });
  await Promise.all([write("a", "b"), write("b", "a")]);
  expect(runs).toBe(3);
});

test.each(RELEASES)(
  "the store of release %s, restored into PostgreSQL, opens whole and its councils go on",
  async (release) => {
    await expectOpensWhole({ release, env: { COUNCIL_DATABASE_URL: await postgres.database() } });
  },
);

describe("a service", async () => {
  const { convene, ledger } = await useService({
    env: { COUNCIL_DATABASE_URL: await postgres.database() },
  });

  async function tablesThatTell() {
    const { db } = ledger.engine;
    const names = [];
    for (const { name } of await db.introspection.getTables()) {
      const { rows } = await sql`select * from ${sql.table(name)}`.execute(db);
      if (rows.flatMap(Object.values).some((value) => tellsOfMemo(String(value)))) names.push(name);
    }
    return names;
  }

  test("erases an item from every table, and proves the erasure in its log", async () => {
    const council = await convene({ evidence: WITH_MEMO }, repeatingMemo);
    await council.rest();
    expect(await tablesThatTell()).not.toEqual([]);
    expect((await council.post("/erasures", { item: "E2", reason: "On request" })).status).toBe(
      200,
    );
    expect(await tablesThatTell()).toEqual([]);
    expect((await council.send("GET", "/bundle")).bytes.includes("council-proof/1")).toBe(true);
    expect(await council.get("/verify")).toMatchObject({ findings: [], verdict: "intact" });
  });
});
