import { createHash } from "node:crypto";
import { Kysely, PostgresDialect } from "kysely";
import pg from "pg";
import type { Engine, Scope } from "./engine.ts";

const CONNECTIONS = 10;

// Advisory locks, by class. Every writer shares the store's, so that a migration or a purge can bar them all.
const [STORE, COUNCIL, OTHER] = [0x636e6301, 0x636e6302, 0x636e6303];

const numberFor = (name: string): number =>
  createHash("sha256").update(name).digest().readUInt32BE() >>> 1;

function begin(scope: Scope): string {
  if (scope === "snapshot") return "begin isolation level repeatable read read only";
  const locks =
    scope === "everything"
      ? `pg_advisory_xact_lock(${STORE}, 0)`
      : `pg_advisory_xact_lock_shared(${STORE}, 0), pg_advisory_xact_lock(${COUNCIL}, ${numberFor(scope.council)})`;
  // A machine that vanishes in mid-transaction would otherwise keep its lock for hours.
  return `begin isolation level read committed; set local idle_in_transaction_session_timeout = '30s'; select ${locks}`;
}

export function openPostgres(connectionString: string): Engine {
  const types = new pg.TypeOverrides();
  // Every bigint here is a time or a count.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString,
    types,
    max: CONNECTIONS,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    application_name: "council",
  });
  // A lost connection fails its next query. Unheard, it would end the process as well.
  pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
  return {
    db: new Kysely({ dialect: new PostgresDialect({ pool }) }),
    version: 0,
    types: { text: 'text collate "C"', bytes: "bytea", fullText: "tsvector" },
    hasOneWriter: false,
    begin,
    lock: (name) => `select pg_advisory_xact_lock(${OTHER}, ${numberFor(name)})`,
    findVersionTable:
      "select 1 from pg_tables where tablename = 'store_version' and schemaname = current_schema()",
    scrub: null,
    rewrite: [],
  };
}
