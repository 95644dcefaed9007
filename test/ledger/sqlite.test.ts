import { join } from "node:path";
import { expect, test } from "vitest";
import { openSqlite } from "../../ledger/sql/sqlite.ts";
import { run } from "../../ledger/sql/store.ts";
import { scratchFolder } from "../support/files.ts";
import { storeSuite } from "../support/store-suite.ts";

await storeSuite(() => join(scratchFolder(), "ledger.db"));

test("a commit is synced to the drive itself, on macOS too", async () => {
  const { db } = openSqlite(join(scratchFolder(), "ledger.db"));
  expect([await run(db, "pragma synchronous"), await run(db, "pragma fullfsync")]).toMatchObject([
    [{ synchronous: 2 }],
    [{ fullfsync: 1 }],
  ]);
  await db.destroy();
});
