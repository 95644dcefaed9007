import {
  CompiledQuery,
  Kysely,
  Migrator,
  SqliteDialect,
  type Migration,
  type SqliteDatabase,
} from "kysely";
import Libsql from "libsql";
import { LRUCache } from "lru-cache";
import type { Status } from "../core/council.ts";

/** `blocks` is the record. The other tables index it, and hold the calls that are still open. */
export interface Tables {
  blocks: { cid: string; bytes: Uint8Array };
  councils: {
    id: string;
    created_at: number;
    manifest_id: string;
    revision: number;
    status: Status;
    archived: number;
    reference: string | null;
    search: string;
    /** The last revision that the council's workflow has seen. */
    noticed: number;
  };
  revisions: { council_id: string; revision: number; manifest_id: string; receipt_id: string };
  calls: {
    council_id: string;
    epoch: number;
    turn: string;
    try: number;
    /** While the call is open, this is the record that stands if its worker dies. */
    call_id: string;
    lease_until: number | null;
    renewed_at: number;
    /** The revision that links the call, once there is one. */
    revision: number | null;
  };
  commands: { caller: string; key: string; fingerprint: string; manifest_id: string };
}

export type Database = Kysely<Tables>;

const firstSchema: Migration = {
  async up({ schema }) {
    await schema
      .createTable("blocks")
      .addColumn("cid", "text", (column) => column.primaryKey())
      .addColumn("bytes", "blob", (column) => column.notNull())
      .execute();
    await schema
      .createTable("councils")
      .addColumn("id", "text", (column) => column.primaryKey())
      .addColumn("created_at", "bigint", (column) => column.notNull())
      .addColumn("manifest_id", "text", (column) => column.notNull())
      .addColumn("revision", "integer", (column) => column.notNull())
      .addColumn("status", "text", (column) => column.notNull())
      .addColumn("archived", "integer", (column) => column.notNull())
      .addColumn("noticed", "integer", (column) => column.notNull())
      .addColumn("reference", "text")
      .addColumn("search", "text", (column) => column.notNull())
      .execute();
    await schema
      .createIndex("councils_by_age")
      .on("councils")
      .columns(["created_at", "id"])
      .execute();
    await schema.createIndex("councils_by_status").on("councils").column("status").execute();
    await schema.createIndex("councils_by_reference").on("councils").column("reference").execute();
    await schema
      .createTable("revisions")
      .addColumn("council_id", "text", (column) => column.notNull())
      .addColumn("revision", "integer", (column) => column.notNull())
      .addColumn("manifest_id", "text", (column) => column.notNull().unique())
      .addColumn("receipt_id", "text", (column) => column.notNull())
      .addPrimaryKeyConstraint("one_chain", ["council_id", "revision"])
      .execute();
    await schema
      .createTable("calls")
      .addColumn("council_id", "text", (column) => column.notNull())
      .addColumn("epoch", "integer", (column) => column.notNull())
      .addColumn("turn", "text", (column) => column.notNull())
      .addColumn("try", "integer", (column) => column.notNull())
      .addColumn("call_id", "text", (column) => column.notNull())
      .addColumn("lease_until", "bigint")
      .addColumn("renewed_at", "bigint", (column) => column.notNull())
      .addColumn("revision", "integer")
      .addPrimaryKeyConstraint("one_call_a_try", ["council_id", "epoch", "turn", "try"])
      .execute();
    await schema
      .createTable("commands")
      .addColumn("caller", "text", (column) => column.notNull())
      .addColumn("key", "text", (column) => column.notNull())
      .addColumn("fingerprint", "text", (column) => column.notNull())
      .addColumn("manifest_id", "text", (column) => column.notNull())
      .addPrimaryKeyConstraint("one_result_a_key", ["caller", "key"])
      .execute();
  },
};

function openSqlite(file: string): SqliteDatabase {
  const sqlite = new Libsql(file);
  // FULL syncs each commit, so that a paid reply outlives a power cut.
  sqlite.exec("PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  const statements = new LRUCache<string, ReturnType<SqliteDatabase["prepare"]>>({
    max: 200,
    memoMethod: (sql) => sqlite.prepare(sql) as ReturnType<SqliteDatabase["prepare"]>,
  });
  return { prepare: (sql) => statements.memo(sql), close: () => sqlite.close() };
}

export async function openDatabase(file: string): Promise<Database> {
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: openSqlite(file) }) });
  // SQLite's dialect takes no lock to migrate, and two processes may start at once.
  await db.executeQuery(CompiledQuery.raw("BEGIN IMMEDIATE"));
  const provider = { getMigrations: () => Promise.resolve({ "001_first": firstSchema }) };
  const { error } = await new Migrator({ db, provider }).migrateToLatest();
  await db.executeQuery(CompiledQuery.raw(error ? "ROLLBACK" : "COMMIT"));
  if (!error) return db;
  await db.destroy();
  throw error;
}
