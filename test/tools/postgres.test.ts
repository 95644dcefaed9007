import { expect, onTestFinished, test } from "vitest";
import { Batch } from "../../ledger/blocks.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { gate } from "../support/model-server.ts";
import { usePostgres } from "../support/postgres.ts";
import { expectOpensWhole, RELEASES } from "../support/released.ts";
import { storeSuite } from "../support/store-suite.ts";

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
