import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GroupCommit } from "../../ledger/sql/group.ts";
import { openStore, run } from "../../ledger/sql/store.ts";
import { scratchFolder } from "../support/files.ts";

async function opened() {
  const file = join(scratchFolder(), "ledger.db");
  const [engine, onlooker] = [await openStore(file), await openStore(file)];
  onTestFinished(() => Promise.all([engine.db.destroy(), onlooker.db.destroy()]));
  await run(engine.db, "create table notes (text text)");
  const stored = async () =>
    (await run(onlooker.db, "select text from notes")).map((row) => row.text);
  return { engine, group: new GroupCommit(engine), stored };
}

const note = (text) => (db) => run(db, `insert into notes values ('${text}')`);

test("transactions of one moment share a commit, and none ends before it", async () => {
  const { group, stored } = await opened();
  const seen = await Promise.all([group.run(note("first")).then(stored), group.run(stored)]);
  expect(seen).toEqual([["first"], []]);
  expect(await group.run(stored)).toEqual(["first"]);
});

test("one that throws stores nothing, and takes no other with it", async () => {
  const { group, stored } = await opened();
  const results = await Promise.allSettled([
    group.run(note("before")),
    group.run((db) => note("refused")(db).then(() => Promise.reject(new Error("No")))),
    group.run(note("after")),
  ]);
  expect(results.map((one) => one.reason?.message)).toEqual([undefined, "No", undefined]);
  expect(await stored()).toEqual(["before", "after"]);
});

test("when a full store ends the transaction, every member is told so", async () => {
  const { engine, group, stored } = await opened();
  await run(engine.db, "pragma max_page_count = 200");
  const results = await Promise.allSettled([
    group.run(note("before")),
    group.run((db) => run(db, "insert into notes values (zeroblob(10000000))")),
    group.run(note("after")),
  ]);
  expect(results.map((one) => one.reason?.code)).toEqual(Array(3).fill("SQLITE_FULL"));
  expect(await stored()).toEqual([]);
  await group.run(note("later"));
  expect(await stored()).toEqual(["later"]);
});
