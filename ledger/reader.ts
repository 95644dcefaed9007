import { sql } from "kysely";
import { invalidField, Refusal } from "../core/base/refusal.ts";
import type { Pack } from "../core/evidence/pack.ts";
import { receiptBlock, type Receipt, type Root } from "../core/record/blocks.ts";
import type { Journalled, Manifest, State, Status } from "../core/record/council.ts";
import { Annexes } from "./annex.ts";
import type { BlockCache } from "./block-reader.ts";
import { BlockStore } from "./block-store.ts";
import { Journal } from "./journal.ts";
import { readManifest } from "./manifests.ts";
import { Outbox } from "./outbox.ts";
import { Paces } from "./paces.ts";
import { readPack } from "./packs.ts";
import { Relations } from "./relations.ts";
import { Search } from "./search.ts";
import type { Engine } from "./sql/engine.ts";
import { hasAnnexes } from "./sql/migrations.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

export interface Listing {
  status?: Status[];
  /** Of hexadecimal digits and hyphens. */
  idPrefix?: string;
  reference?: string;
  follows?: string;
  /** Of any of its revisions. */
  manifestId?: string;
  text?: string;
  /** Those whose review has fallen due by this time. */
  dueBy?: number;
  archived: boolean;
  /** The id of the last council on the page before. */
  after?: string;
  limit: number;
}

/** Everything that can be read from the ledger, inside a transaction or outside one. */
export class Reader {
  protected readonly db: Database;
  readonly blocks: BlockStore;
  readonly journal: Journal;
  readonly outbox: Outbox;
  readonly paces: Paces;
  readonly annexes: Annexes;
  readonly relations: Relations;
  readonly search: Search;

  constructor(engine: Engine, db: Database, cache: BlockCache) {
    this.db = db;
    this.blocks = new BlockStore(db, cache);
    this.journal = new Journal(db, this.blocks);
    this.outbox = new Outbox(db);
    this.paces = new Paces(db);
    this.annexes = new Annexes(hasAnnexes(engine) ? db : null, this.blocks);
    this.relations = new Relations(db, this.blocks);
    this.search = new Search(db, engine);
  }

  #manifests(rows: { manifest_id: string }[]): Promise<Manifest[]> {
    return Promise.all(rows.map((row) => readManifest(this.blocks, row.manifest_id)));
  }

  async head(id: string): Promise<Manifest> {
    const query = this.db
      .selectFrom("councils")
      .select("manifest_id")
      .where("id", "=", forIndex(id));
    const [head] = await this.#manifests(await query.execute());
    if (!head) throw new Refusal("not_found", "There is no council with that id.");
    return head;
  }

  async manifest(manifestId: string): Promise<Manifest | null> {
    const query = this.db.selectFrom("revisions").select("manifest_id");
    const rows = await query.where("manifest_id", "=", forIndex(manifestId)).execute();
    return (await this.#manifests(rows))[0] ?? null;
  }

  pack(manifest: Pick<Manifest, "evidence_pack_id">): Promise<Pack> {
    return readPack(this.blocks, manifest.evidence_pack_id);
  }

  async journalled(id: string): Promise<Journalled<Manifest>> {
    const council = await this.head(id);
    return { council, calls: await this.journal.calls(council) };
  }

  async state(id: string): Promise<State<Manifest>> {
    const { council, calls } = await this.journalled(id);
    return { council, pack: await this.pack(council), calls };
  }

  /** Oldest first. */
  async revisions(
    id: string,
    { from, limit }: { from: number; limit: number },
  ): Promise<Manifest[]> {
    await this.head(id);
    const rows = await this.db
      .selectFrom("revisions")
      .select("manifest_id")
      .where("council_id", "=", id)
      .where("revision", ">=", from)
      .orderBy("revision")
      .limit(limit)
      .execute();
    return this.#manifests(rows);
  }

  async revision(id: string, number: number): Promise<Manifest> {
    const [manifest] = await this.revisions(id, { from: number, limit: 1 });
    if (manifest?.revision !== number)
      throw new Refusal("not_found", `The council has no revision ${number}.`);
    return manifest;
  }

  /** The head, unless a revision is named. */
  asOf(id: string, revision?: number): Promise<Manifest> {
    return revision ? this.revision(id, revision) : this.head(id);
  }

  /** The head and every receipt, read in one statement so that they are of one moment. */
  async root(id: string): Promise<Root> {
    // First, since an annex has entries only once the head is final.
    const annex = await this.annexes.ids(id);
    const rows = await this.db
      .selectFrom("revisions")
      .leftJoin("councils", "councils.id", "revisions.council_id")
      .select(["councils.manifest_id as head", "revisions.manifest_id", "receipt_id"])
      .where("council_id", "=", forIndex(id))
      .orderBy("revisions.revision")
      .execute();
    const last = rows.at(-1);
    if (!last) throw new Refusal("not_found", "There is no council with that id.");
    return {
      head: last.head ?? last.manifest_id,
      receipts: rows.map((row) => row.receipt_id),
      annex,
    };
  }

  /** Archived ones too. */
  async councilIds(): Promise<string[]> {
    const rows = await this.db
      .selectFrom("revisions")
      .select("council_id as id")
      .union(this.db.selectFrom("councils").select("id"))
      .execute();
    return rows.map(({ id }) => id);
  }

  /** Newest first, and abridged: without the turns. */
  async list({
    status,
    idPrefix,
    reference,
    follows,
    manifestId,
    dueBy,
    text,
    archived,
    after,
    limit,
  }: Listing): Promise<Manifest[]> {
    let query = this.db.selectFrom("councils").where("archived", "=", Number(archived));
    if (status) query = query.where("status", "in", status);
    if (idPrefix) query = query.where("id", "like", `${idPrefix}%`);
    if (reference) query = query.where("reference", "=", forIndex(reference));
    if (dueBy !== undefined)
      query = query
        .where("review_state", "in", ["unset", "timed", "told"])
        .where("review_due", "<=", dueBy);
    if (follows) query = query.where("follows", "=", forIndex(follows));
    if (manifestId) {
      const owner = this.db.selectFrom("revisions").select("council_id");
      query = query.where("id", "in", owner.where("manifest_id", "=", forIndex(manifestId)));
    }
    for (const condition of await this.search.matching(text ?? "")) query = query.where(condition);
    if (after) {
      const known = this.db.selectFrom("councils").select("id").where("id", "=", forIndex(after));
      if (!(await known.executeTakeFirst()))
        throw invalidField("/cursor", "is not a cursor of this list");
      const last = sql`select created_at, id from councils where id = ${forIndex(after)}`;
      query = query.where(sql<boolean>`(created_at, id) < (${last})`);
    }
    const ordered = query.orderBy("created_at", "desc").orderBy("id", "desc");
    const rows = await ordered.select("manifest_id").limit(limit).execute();
    return Promise.all(rows.map((row) => readManifest(this.blocks, row.manifest_id, "abridged")));
  }

  /** How many councils have each status, archived ones apart. */
  census(): Promise<{ status: Status; archived: number; count: number }[]> {
    return this.db
      .selectFrom("councils")
      .select((select) => ["status", "archived", select.fn.countAll<number>().as("count")])
      .groupBy(["status", "archived"])
      .execute();
  }

  async receipt(id: string, revision: number): Promise<Receipt> {
    const query = this.db.selectFrom("revisions").select("receipt_id");
    const row = await query
      .where((where) => where.and({ council_id: id, revision }))
      .executeTakeFirstOrThrow();
    return this.blocks.node(receiptBlock, row.receipt_id);
  }

  /** The result of the command that a caller sent under this key before. */
  async recall(command: CommandKey): Promise<Manifest | null> {
    const row = await this.db
      .selectFrom("commands")
      .select(["fingerprint", "council_id", "manifest_id"])
      .where((where) => where.and({ caller: command.caller, key: command.key }))
      .executeTakeFirst();
    if (row && row.fingerprint !== command.fingerprint) {
      const message =
        "This Idempotency-Key was already used for a different request. Send a new key.";
      throw new Refusal("key_reused", message, { council_id: row.council_id });
    }
    return row ? readManifest(this.blocks, row.manifest_id) : null;
  }
}

export interface CommandKey {
  caller: string;
  key: string;
  /** A hash of the request, to tell a repeat from another use of the key. */
  fingerprint: string;
}
