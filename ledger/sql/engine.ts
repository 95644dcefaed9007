// The little in which SQLite and PostgreSQL differ.
import type { Database } from "./tables.ts";

/** One council, which bars only its own writers; the whole store; or a snapshot, which bars no one. */
export type Scope = { council: string } | "everything" | "snapshot";

export interface Engine {
  db: Database;
  /** The migrations that it had when it was opened. */
  version: number;
  /** Column types, and the kind of full-text index. Text sorts by its bytes. */
  types: { text: string; bytes: string; fullText: "fts5" | "tsvector" };
  /** Whether a transaction that writes bars every other, whatever its scope. */
  hasOneWriter: boolean;
  /** Begins a transaction, and takes its lock. */
  begin: (scope: Scope) => string;
  /** Takes a further lock, if the transaction's own does not cover it. */
  lock: (name: string) => string | null;
  /** Gives a row if the store has been set up. */
  findVersionTable: string;
  /** Run after a purge, to wipe what it deleted. */
  scrub: string | null;
  /** Run after an erasure. They write the whole store anew, since a page that was split may keep stale bytes. */
  rewrite: string[];
}

export const isPostgres = (address: string): boolean => /^postgres(ql)?:\/\//.test(address);

/** Without a password, wherever in the address it stands. */
export const shownAddress = (address: string): string =>
  isPostgres(address) ? address.replace(/\/\/.*@/s, "//").replace(/\?.*/s, "") : address;
