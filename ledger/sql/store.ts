// Opens a database of either kind, migrates it, and runs its transactions.
import { CompiledQuery } from "kysely";
import { isPostgres, type Engine, type Scope } from "./engine.ts";
import { codeOf, storeFault } from "./faults.ts";
import { MIGRATIONS, OLDEST_USABLE, type Migration } from "./migrations.ts";
import type { Database } from "./tables.ts";

/** Two councils that insert the same new blocks in another order can deadlock PostgreSQL. */
const DEADLOCK = "40P01";
const MOST_TRIES = 5;

export const run = async (db: Database, statement: string | null): Promise<unknown[]> =>
  statement === null ? [] : (await db.executeQuery(CompiledQuery.raw(statement))).rows;

/** Those whose disk this process has found full. */
export const FOUND_FULL = new WeakSet<Database>();

/** If `work` throws, nothing is stored. It may be run again, so it must change nothing but the database. */
export function atomically<T>(
  engine: Engine,
  scope: Scope,
  work: (db: Database) => Promise<T>,
): Promise<T> {
  return engine.db.connection().execute(async (db) => {
    for (let tries = 1; ; tries++) {
      try {
        await run(db, engine.begin(scope));
        const result = await work(db);
        await run(db, "commit");
        return result;
      } catch (error) {
        if (storeFault(error) === "full") FOUND_FULL.add(engine.db);
        // A full disk or a lost connection has ended the transaction already.
        await run(db, "rollback").catch(() => undefined);
        if (codeOf(error) !== DEADLOCK || tries === MOST_TRIES) throw error;
      }
    }
  });
}

export async function versionOf(
  engine: Engine,
  db: Database = engine.db,
  latest = MIGRATIONS.length,
): Promise<number> {
  if ((await run(db, engine.findVersionTable)).length === 0) return 0;
  const { version } = await db.selectFrom("store_version").selectAll().executeTakeFirstOrThrow();
  if (version <= latest) return version;
  throw new Error(
    `it is from a newer Council (its version is ${version}, and this release knows up to ${latest}), ` +
      "and was left untouched. Upgrade Council",
  );
}

export interface Opening {
  /** Whether a store may be made where there is none, and one from an earlier release be brought up to date. */
  create?: boolean;
  upgrade?: boolean;
  migrations?: Migration[];
  /** With no `upgrade`, a store of this version or a later one is opened as it is. */
  oldestUsable?: number;
}

/** All in one transaction that bars every other, so any number of processes may start at once. */
async function migrate(
  engine: Engine,
  {
    create = true,
    upgrade = false,
    migrations = MIGRATIONS,
    oldestUsable = OLDEST_USABLE,
  }: Opening,
): Promise<void> {
  const version = migrations.length;
  const found = await versionOf(engine, engine.db, version);
  if (found === version || (!upgrade && found >= oldestUsable)) return;
  if (found === 0 && !create) throw new Error("it is no store of Council's");
  if (found > 0 && !upgrade)
    throw new Error(
      "it is from an earlier Council. Back it up with that release, and then start this one's service, which upgrades it",
    );
  await atomically(engine, "everything", async (db) => {
    const had = await versionOf(engine, db, version);
    if (had === 0) {
      await run(db, "create table store_version (version integer not null)");
      await db.insertInto("store_version").values({ version: 0 }).execute();
    }
    for (const statement of migrations.slice(had).flatMap((one) => one(engine.types)))
      await run(db, statement);
    await db.updateTable("store_version").set({ version }).execute();
  });
}

/** `address` is a PostgreSQL URL, or the path of an SQLite file. */
export async function openStore(address: string, opening: Opening = {}): Promise<Engine> {
  const engine = isPostgres(address)
    ? (await import("./postgres.ts")).openPostgres(address)
    : (await import("./sqlite.ts")).openSqlite(address);
  try {
    await migrate(engine, opening);
    return { ...engine, version: await versionOf(engine, engine.db, opening.migrations?.length) };
  } catch (error) {
    await engine.db.destroy();
    throw error;
  }
}
