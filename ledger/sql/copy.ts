// A backup, a restore and a move between SQLite and PostgreSQL are all this one copy.
import { sql } from "kysely";
import { Refusal } from "../../core/base/refusal.ts";
import type { Engine } from "./engine.ts";
import { isRecent } from "./migrations.ts";
import { atomically, versionOf } from "./store.ts";
import { PRIMARY_KEYS, RECENT_TABLES, type Database, type Table } from "./tables.ts";

/** A block may have 1 MiB. */
const ROWS_A_PAGE = 100;

type Row = Record<string, unknown>;

async function copyTable(from: Database, to: Database, table: Table): Promise<void> {
  const columns: string[] = PRIMARY_KEYS[table];
  const key = sql.join(columns.map((column) => sql.ref(column)));
  for (let after = sql``; ;) {
    const page = sql<Row>`select * from ${sql.table(table)} ${after} order by ${key} limit ${ROWS_A_PAGE}`;
    const { rows } = await page.execute(from);
    const last = rows.at(-1);
    if (!last) return;
    // SQLite gives bytes in a form that neither database takes.
    for (const row of rows)
      if (row.bytes instanceof ArrayBuffer) row.bytes = Buffer.from(row.bytes);
    await to
      .insertInto(table)
      .values(rows as never)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    after = sql`where (${key}) > (${sql.join(columns.map((column) => last[column]))})`;
  }
}

/** Copies one moment of `source`, which may be in use, into a store with no council. Gives how many it copied. */
export function copyStore(source: Engine, target: Engine): Promise<number> {
  return atomically(source, "snapshot", (from) =>
    atomically(target, "everything", async (to) => {
      const ids = (db: Database) => db.selectFrom("councils").select("id");
      if (await ids(to).limit(1).executeTakeFirst())
        throw new Refusal(
          "not_allowed",
          "The store already has councils. Restore into an empty one.",
        );
      if ((await versionOf(source, from)) > (await versionOf(target, to)))
        throw new Refusal(
          "not_allowed",
          "The store is from an earlier Council. Start this one's service once, which upgrades it.",
        );
      // A service that has run on it may have begun a log.
      for (const table of ["signers" as const, ...(isRecent(target) ? RECENT_TABLES : [])])
        await to.deleteFrom(table).execute();
      for (const table of Object.keys(PRIMARY_KEYS) as Table[])
        if (!RECENT_TABLES.includes(table) || isRecent(source)) await copyTable(from, to, table);
      if (isRecent(target)) await to.updateTable("councils").set({ indexed: 0 }).execute();
      return (await ids(to).execute()).length;
    }),
  );
}
