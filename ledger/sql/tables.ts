import type { Kysely } from "kysely";
import type { Pace } from "../../core/engine/pace.ts";
import type { Result } from "../../core/record/annex.ts";
import type { Status } from "../../core/record/council.ts";
import type { Waiting } from "../../core/record/delays.ts";
import type { Spent } from "../../core/reports/spending.ts";

/** `blocks` is the record. The other tables index it, and hold what is no part of it. */
export interface Tables {
  store_version: { version: number };
  /** Outside the default workspace, `cid` has the name of its workspace and a slash before it. */
  blocks: { cid: string; bytes: Uint8Array };
  councils: {
    id: string;
    workspace: string;
    started_by: string | null;
    /** How many its annex has, if any. */
    erasures: number | null;
    created_at: number;
    /** When the head was committed, or its workflow was last declared lost. */
    updated_at: number;
    manifest_id: string;
    revision: number;
    status: Status;
    archived: number;
    reference: string | null;
    /** An earlier release searches by it, and this one leaves it empty. */
    search: string;
    /** The manifest that it follows; and the council that it is to replace, unless it is archived. */
    follows: string | null;
    supersedes: string | null;
    /** A digest of its question, and its pack's id. */
    asked: string | null;
    pack: string | null;
    /** What its annex comes to. */
    outcome: Result | null;
    superseded_by: string | null;
    review_at: string | null;
    review_due: number | null;
    /** Whether a workflow has a timer for `review_due`, and whether that has fired. */
    review_state: "unset" | "timed" | "told" | null;
    /** The revision that those and its words are from. An earlier release leaves it behind. */
    indexed: number;
    /** The last revision that the council's workflow has seen. */
    noticed: number;
    /** Why its work keeps failing, and since when. */
    stall: string | null;
    stalled_at: number | null;
  };
  annex: { council_id: string; number: number; entry_id: string; logged: 1 | null };
  /** What a search goes by. `grams` is what the full-text index holds of it. */
  words: { council_id: string; text: string; grams: string };
  revisions: {
    council_id: string;
    revision: number;
    manifest_id: string;
    receipt_id: string;
    logged: 1 | null;
  };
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
  commands: {
    caller: string;
    key: string;
    fingerprint: string;
    council_id: string;
    manifest_id: string;
  };
  /** Out of the record, since such an address often holds a secret and a bundle goes to strangers. */
  callbacks: {
    council_id: string;
    url: string;
    site: string /** With commas between. Null is rest alone. */;
    events: string | null;
  };
  deliveries: {
    council_id: string;
    /** For a review, a number past the head's that no other has. */
    revision: number;
    event: "review_due" | null;
    state: "pending" | "delivered" | "failed";
    tries: number;
    /** Null unless it is pending. */
    due_at: number | null;
    last_result: string | null;
  };
  api_keys: {
    sha256: string;
    name: string;
    /** Those in the default workspace, which are all that an earlier release knows of. */
    roles: string;
    /** As JSON. Null for a key of the default workspace alone. */
    grants: string | null;
    created_at: number;
    revoked_at: number | null;
  };
  /** The public keys that processes were started with. It finds a wrong key file, and vouches for no key. */
  signers: { did: string };
  /** It outlasts a purge, since the money is spent. `open` is the part of `micros` that calls in flight have reserved. */
  spending: Spent & { council_id: string; workspace: string; open: number };
  /** `person` is JSON. */
  sessions: { sha256: string; person: string; expires_at: number };
  log: { position: number; council_id: string; entry: string };
  /** In base64. */
  log_nodes: { level: number; at: number; hash: string };
  checkpoints: { size: number; note: string; key: string; made_at: number };
  /** A witness's line, or an authority's response in base64, for the checkpoint of that size. */
  attestations: { party: string; size: number; kind: "cosignature" | "timestamp"; proof: string };
  /** What the store knows of itself. */
  facts: { name: string; value: string };
  paces: Pace;
  /** A row stands while its worker renews it. */
  waits: Waiting & {
    council_id: string;
    turn: string;
    worker: string;
    lane: string;
    changed_at: number;
    lease_until: number;
  };
}

export type Database = Kysely<Tables>;

/** Those that a backup holds. The rest are of the moment, or are made again. */
export type Table = Exclude<
  keyof Tables,
  "store_version" | "paces" | "waits" | "words" | "sessions"
>;

export const PRIMARY_KEYS: { [Name in Table]: (keyof Tables[Name] & string)[] } = {
  blocks: ["cid"],
  councils: ["id"],
  revisions: ["council_id", "revision"],
  annex: ["council_id", "number"],
  calls: ["council_id", "epoch", "turn", "try"],
  commands: ["caller", "key"],
  callbacks: ["council_id"],
  deliveries: ["council_id", "revision"],
  api_keys: ["sha256"],
  signers: ["did"],
  log: ["position"],
  log_nodes: ["level", "at"],
  checkpoints: ["size"],
  attestations: ["party", "size"],
  facts: ["name"],
  spending: ["council_id", "month", "model"],
};

/** Those that only a recent store has. */
export const RECENT_TABLES: Table[] = [
  "annex",
  "spending",
  "log",
  "log_nodes",
  "checkpoints",
  "attestations",
  "facts",
];
