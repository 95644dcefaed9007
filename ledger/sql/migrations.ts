// A store's version is the number of these that it has had. Add to the end, and never change one that is released.
// The release before may still be running when one is applied, so it must leave that release's queries working.
import type { Engine } from "./engine.ts";

export type Migration = (types: Engine["types"]) => string[];

const INDEX_NEW = "insert into words_index (rowid, grams) values (new.n, new.grams);";
const FORGET_OLD =
  "insert into words_index (words_index, rowid, grams) values ('delete', old.n, old.grams);";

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

  ({ text, fullText }) => [
    ...[
      "follows",
      "supersedes",
      "asked",
      "pack",
      "outcome",
      "superseded_by",
      "review_at",
      "review_state",
    ].map((column) => `alter table councils add column ${column} ${text}`),
    "alter table councils add column review_due bigint",
    "alter table councils add column indexed integer not null default 0",
    ...["follows", "supersedes", "outcome"].map(
      (column) =>
        `create index councils_by_${column} on councils (${column}) where ${column} is not null`,
    ),
    "create index councils_by_question on councils (asked, created_at)",
    "create index councils_by_review on councils (review_state, review_due) where review_due is not null",
    "create index councils_unindexed on councils (id) where indexed < revision",

    `create table annex (
      council_id ${text} not null, number integer not null, entry_id ${text} not null, logged integer,
      constraint one_annex primary key (council_id, number))`,

    `alter table councils add column workspace ${text} not null default 'default'`,
    `alter table councils add column started_by ${text}`,
    "create index councils_by_workspace on councils (workspace, created_at, id)",
    `alter table api_keys add column grants ${text}`,

    `create table spending (
      council_id ${text} not null, month ${text} not null, model ${text} not null,
      workspace ${text} not null, person ${text} not null, micros bigint not null, open bigint not null,
      tokens bigint not null, calls integer not null, unpriced integer not null,
      primary key (council_id, month, model))`,
    "create index spending_by_month on spending (workspace, month)",

    `create table sessions (sha256 ${text} primary key, person ${text} not null, expires_at bigint not null)`,

    "alter table councils add column erasures integer",
    "create index councils_erased on councils (erasures) where erasures is not null",
    "alter table revisions add column logged integer",
    "create index revisions_unlogged on revisions (council_id, revision) where logged is null",
    "create index annex_unlogged on annex (council_id, number) where logged is null",
    `create table log (position bigint primary key, council_id ${text} not null, entry ${text} not null)`,
    "create index log_by_council on log (council_id)",
    `create table log_nodes (level integer not null, at bigint not null, hash ${text} not null, primary key (level, at))`,
    `create table checkpoints (size bigint primary key, note ${text} not null, key ${text} not null, made_at bigint not null)`,
    `create table attestations (
      party ${text} not null, size bigint not null, kind ${text} not null, proof ${text} not null,
      primary key (party, size))`,
    "create index attestations_by_size on attestations (size)",
    `create table facts (name ${text} primary key, value ${text} not null)`,

    `alter table callbacks add column events ${text}`,
    `alter table deliveries add column event ${text}`,

    ...(fullText === "fts5"
      ? [
          "create table words (n integer primary key, council_id text not null unique, text text not null, grams text not null)",
          "create virtual table words_index using fts5(grams, content='words', content_rowid='n', detail=none)",
          "insert into words_index (words_index, rank) values ('secure-delete', 1)",
          `create trigger words_added after insert on words begin ${INDEX_NEW} end`,
          `create trigger words_changed after update on words begin ${FORGET_OLD} ${INDEX_NEW} end`,
          `create trigger words_deleted after delete on words begin ${FORGET_OLD} end`,
        ]
      : [
          `create table words (council_id ${text} primary key, text ${text} not null, grams tsvector not null)`,
          "create index words_index on words using gin (grams)",
        ]),
  ],
];

/** Commands that do not upgrade a store, such as `verify --store` and `backup`, work on one as old as this. */
export const OLDEST_USABLE = 1;

/** One that is older than this has no annexes, no log, no index of words, and one workspace. */
export const isRecent = ({ version }: Engine): boolean => version >= 4;
