import { sql, type AliasedExpression, type Expression, type SqlBool } from "kysely";
import { invalidField, Refusal } from "../core/base/refusal.ts";
import type { Pack } from "../core/evidence/pack.ts";
import { BARE_ROOT, receiptBlock, type Receipt, type Root } from "../core/record/blocks.ts";
import {
  DEFAULT_WORKSPACE,
  type Journalled,
  type Manifest,
  type State,
  type Status,
} from "../core/record/council.ts";
import { erasuresIn } from "../core/record/annex.ts";
import { Gaps } from "../core/record/gaps.ts";
import { Annexes } from "./annex.ts";
import type { BlockCache } from "./block-reader.ts";
import { BlockStore } from "./block-store.ts";
import { Journal } from "./journal.ts";
import { readManifest } from "./manifests.ts";
import { Outbox } from "./outbox.ts";
import { Paces } from "./paces.ts";
import { readPack } from "./packs.ts";
import { Relations, type Councils } from "./relations.ts";
import { Search } from "./search.ts";
import { Spending } from "./spending.ts";
import type { Engine } from "./sql/engine.ts";
import { isRecent } from "./sql/migrations.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

export const noSuchCouncil = (): Refusal =>
  new Refusal("not_found", "There is no council with that id.");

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

/** All that one workspace can read from the ledger, inside a transaction or outside one. Another's councils and blocks are not there. */
export class Reader {
  protected readonly db: Database;
  readonly workspace: string;
  readonly blocks: BlockStore;
  readonly spending: Spending;
  readonly journal: Journal;
  readonly outbox: Outbox;
  readonly paces: Paces;
  readonly annexes: Annexes;
  readonly relations: Relations;
  readonly search: Search;

  readonly #isOwn: Expression<SqlBool>;
  readonly #erasures: AliasedExpression<number | null, "erasures">;

  constructor(engine: Engine, db: Database, cache: BlockCache, workspace: string) {
    this.db = db;
    this.workspace = workspace;
    this.#isOwn = isRecent(engine) ? sql`councils.workspace = ${workspace}` : sql`1 = 1`;
    this.#erasures = sql
      .raw<number | null>(isRecent(engine) ? "councils.erasures" : "null")
      .as("erasures");
    this.blocks = new BlockStore(db, cache, workspace);
    this.spending = new Spending(db, workspace);
    this.journal = new Journal(db, this.blocks, this.spending);
    this.outbox = new Outbox(db);
    this.paces = new Paces(db);
    this.annexes = new Annexes(isRecent(engine) ? db : null, this.blocks);
    this.relations = new Relations(() => this.#councils(), this.blocks);
    this.search = new Search(db, engine, workspace);
  }

  #councils(): Councils {
    return this.db.selectFrom("councils").where(this.#isOwn);
  }

  /** Every manifest is read through here, so that none shows what was erased from its council. */
  async #read(
    { id, manifest_id, erasures }: { id: string; manifest_id: string; erasures: number | null },
    form?: "abridged",
  ): Promise<Manifest> {
    const gaps = erasures ? Gaps.of(erasuresIn(await this.annexes.of(id))) : undefined;
    return readManifest(this.blocks.without(gaps), manifest_id, form);
  }

  async head(id: string, form?: "abridged"): Promise<Manifest> {
    const row = await this.#councils()
      .select(["id", "manifest_id", this.#erasures])
      .where("id", "=", forIndex(id))
      .executeTakeFirst();
    if (!row) throw noSuchCouncil();
    return this.#read(row, form);
  }

  async manifest(manifestId: string): Promise<Manifest | null> {
    const row = await this.#councils()
      .innerJoin("revisions", "council_id", "id")
      .select(["id", "revisions.manifest_id", this.#erasures])
      .where("revisions.manifest_id", "=", forIndex(manifestId))
      .executeTakeFirst();
    return row ? this.#read(row) : null;
  }

  pack({ evidence_pack_id, gaps }: Pick<Manifest, "evidence_pack_id" | "gaps">): Promise<Pack> {
    return readPack(this.blocks.without(gaps), evidence_pack_id);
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
    const blocks = this.blocks.without((await this.head(id)).gaps);
    const rows = await this.db
      .selectFrom("revisions")
      .select("manifest_id")
      .where("council_id", "=", id)
      .where("revision", ">=", from)
      .orderBy("revision")
      .limit(limit)
      .execute();
    return Promise.all(rows.map((row) => readManifest(blocks, row.manifest_id)));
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
      .where((where) => where.or([this.#isOwn, where("councils.id", "is", null)]))
      .orderBy("revisions.revision")
      .execute();
    const last = rows.at(-1);
    if (!last) throw noSuchCouncil();
    return {
      ...BARE_ROOT,
      head: last.head ?? last.manifest_id,
      receipts: rows.map((row) => row.receipt_id),
      annex,
    };
  }

  /** Archived ones too. The default workspace has any whose own row is gone, so that the verifier finds that. */
  async councilIds(): Promise<string[]> {
    const own = this.#councils().select("id");
    const lost = this.db
      .selectFrom("revisions")
      .select("council_id as id")
      .where("council_id", "not in", this.db.selectFrom("councils").select("id"));
    const rows = await (this.workspace === DEFAULT_WORKSPACE ? own.union(lost) : own).execute();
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
    let query = this.#councils().where("archived", "=", Number(archived));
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
      const known = this.#councils().select("id").where("id", "=", forIndex(after));
      if (!(await known.executeTakeFirst()))
        throw invalidField("/cursor", "is not a cursor of this list");
      const last = sql`select created_at, id from councils where id = ${forIndex(after)}`;
      query = query.where(sql<boolean>`(created_at, id) < (${last})`);
    }
    const ordered = query.orderBy("created_at", "desc").orderBy("id", "desc");
    const rows = await ordered.select(["id", "manifest_id", this.#erasures]).limit(limit).execute();
    return Promise.all(rows.map((row) => this.#read(row, "abridged")));
  }

  /** How many councils have each status, archived ones apart. */
  census(): Promise<{ status: Status; archived: number; count: number }[]> {
    return this.#councils()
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
      const message = row.fingerprint
        ? "This Idempotency-Key was already used for a different request. Send a new key."
        : "This Idempotency-Key was used for a council that has had an item erased since, so the request cannot be compared. Read that council, and do not send the item again.";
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
