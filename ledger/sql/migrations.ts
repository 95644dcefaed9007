// A store's version is the number of these that it has had. Add to the end, and never change one that is released.
// The release before may still be running when one is applied, so it must leave that release's queries working.
import type { Engine } from "./engine.ts";

export type Migration = (types: Engine["types"]) => string[];

export const MIGRATIONS: Migration[] = [
  ({ text, bytes }) => [
    `create table blocks (cid ${text} primary key, bytes ${bytes} not null)`,

    `create table councils (
      id ${text} primary key, created_at bigint not null, updated_at bigint not null,
      manifest_id ${text} not null, revision integer not null, status ${text} not null,
      archived integer not null, noticed integer not null, reference ${text}, search ${text} not null)`,
    "create index councils_by_age on councils (created_at, id)",
    "create index councils_by_status on councils (status, created_at, id)",
    "create index councils_by_reference on councils (reference)",
    "create index councils_unnoticed on councils (id) where noticed < revision",

    `create table revisions (
      council_id ${text} not null, revision integer not null,
      manifest_id ${text} not null unique, receipt_id ${text} not null,
      constraint one_chain primary key (council_id, revision))`,

    `create table calls (
      council_id ${text} not null, epoch integer not null, turn ${text} not null, try integer not null,
      call_id ${text} not null, lease_until bigint, renewed_at bigint not null, revision integer,
      constraint one_call_a_try primary key (council_id, epoch, turn, try))`,
    "create index calls_unclaimed on calls (council_id) where revision is null",

    `create table commands (
      caller ${text} not null, key ${text} not null, fingerprint ${text} not null,
      council_id ${text} not null, manifest_id ${text} not null,
      constraint one_result_a_key primary key (caller, key))`,

    `create table callbacks (council_id ${text} primary key, url ${text} not null, site ${text} not null)`,

    `create table deliveries (
      council_id ${text} not null, revision integer not null, state ${text} not null,
      tries integer not null, due_at bigint, last_result ${text},
      primary key (council_id, revision))`,
    "create index deliveries_due on deliveries (due_at) where due_at is not null",

    `create table api_keys (
      sha256 ${text} primary key, name ${text} not null, roles ${text} not null,
      created_at bigint not null, revoked_at bigint)`,

    `create table signers (did ${text} primary key)`,
  ],

  // It also keeps the first release from starting on a store that may hold format 2, which it would call damaged.
  ({ text }) => [
    `alter table councils add column stall ${text}`,
    "alter table councils add column stalled_at bigint",
  ],

  ({ text }) => [
    `create table paces (
      lane ${text} primary key, gap_ms double precision not null, next_at bigint not null,
      held_since bigint not null, held_until bigint not null, sent integer not null,
      strikes integer not null, refused_since bigint not null)`,

    `create table waits (
      council_id ${text} not null, turn ${text} not null, worker ${text} not null, lane ${text} not null,
      reason ${text} not null, model ${text} not null, since bigint not null, until bigint,
      changed_at bigint not null, lease_until bigint not null,
      primary key (council_id, turn))`,
  ],

  ({ text }) => [
    `alter table councils add column follows ${text}`,
    "alter table councils add column indexed integer not null default 0",
    "create index councils_following on councils (follows) where follows is not null",
    "create index councils_unindexed on councils (id) where indexed < revision",
  ],
];

/** Commands that do not upgrade a store, such as `verify --store` and `backup`, work on one as old as this. */
export const OLDEST_USABLE = 1;
