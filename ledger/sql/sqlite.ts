import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { Kysely, SqliteDialect, type SqliteDatabase } from "kysely";
import Libsql from "libsql";
import { LRUCache } from "lru-cache";
import type { Engine } from "./engine.ts";

type Statement = ReturnType<SqliteDatabase["prepare"]>;

/** Even a reader makes files beside the store, unless it is told that nobody is writing. With a log there, somebody may be. */
function addressOf(file: string): string {
  try {
    accessSync(dirname(file), constants.W_OK);
    return file;
  } catch {
    return existsSync(file) && !existsSync(`${file}-wal`)
      ? `${pathToFileURL(file).href}?immutable=1`
      : file;
  }
}

export function openSqlite(file: string): Engine {
  const sqlite = new Libsql(addressOf(file));
  // FULL syncs each commit, so that a paid reply outlives a power cut.
  sqlite.exec("PRAGMA busy_timeout = 5000; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
  // On macOS, a plain sync leaves the data in the drive's own cache.
  sqlite.exec("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON");
  // What a savepoint would undo stays out of temporary files, which a purge cannot wipe.
  sqlite.exec("PRAGMA temp_store = MEMORY");
  const statements = new LRUCache<string, Statement>({
    max: 500,
    memoMethod: (sql) => sqlite.prepare(sql) as Statement,
  });
  // Two first starts may meet here, and SQLite does not wait for this one lock by itself.
  for (let tries = 1; ; tries++) {
    try {
      sqlite.exec("PRAGMA journal_mode = WAL");
      break;
    } catch (error) {
      if ((error as { code?: string }).code !== "SQLITE_BUSY" || tries === 100) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
  const database = { prepare: (sql: string) => statements.memo(sql), close: () => sqlite.close() };
  return {
    db: new Kysely({ dialect: new SqliteDialect({ database }) }),
    version: 0,
    types: { text: "text", bytes: "blob", fullText: "fts5" },
    hasOneWriter: true,
    begin: (scope) => (scope === "snapshot" ? "begin" : "begin immediate"),
    lock: () => null,
    findVersionTable: "select 1 from sqlite_master where name = 'store_version'",
    scrub: "pragma wal_checkpoint(truncate)",
    // The copy that it works from holds only what stays, and may be too large for memory.
    rewrite: ["pragma temp_store = file", "vacuum", "pragma temp_store = memory"],
  };
}
