import { EventEmitter, once } from "node:events";
import type { Change, Manifest } from "../core/council.ts";
import { brokenInvariants } from "../core/invariants.ts";
import { newBlockCache, type BlockCache } from "./block-reader.ts";
import { Batch } from "./blocks.ts";
import { openDatabase, type Database } from "./database.ts";
import { receiptBlock } from "./format.ts";
import { writeManifest } from "./manifests.ts";
import { forIndex, forSearch, Reader, type CommandKey } from "./reader.ts";
import { receiptFor, type SigningKey } from "./receipts.ts";

type Signer = () => SigningKey;

const READ_ONLY: Signer = () => {
  throw new Error("This ledger was opened with no signing key");
};

/** A transaction that holds one council's lock: what it reads is the head until it ends. */
export class Transaction extends Reader {
  revised = false;
  readonly #signer: Signer;

  constructor(db: Database, cache: BlockCache, signer: Signer) {
    super(db, cache);
    this.#signer = signer;
  }

  /** The one way that a revision comes to be. */
  async commit(
    parent: Manifest | null,
    { council, cause }: Change,
    now: number,
  ): Promise<Manifest> {
    const id = council.council_id;
    const broken = brokenInvariants({
      parent,
      child: council,
      calls: await this.journal.calls(id),
    });
    if (broken.length > 0)
      throw new Error(`Council ${id} would break: ${broken.map(({ rule }) => rule).join("; ")}`);

    const revision = (parent?.revision ?? 0) + 1;
    const batch = new Batch();
    const manifest = writeManifest(batch, {
      ...council,
      cause,
      revision,
      parent_manifest_id: parent?.manifest_id ?? null,
      created_at: Math.max(now, parent?.created_at ?? 0),
      calls: await this.journal.claimFor(id, revision),
    });
    const { manifest_id, status, brief, setup } = manifest;
    const receipt_id = batch.node(receiptBlock, receiptFor(manifest, this.#signer()));
    await this.blocks.put(batch);
    // Its primary key is what keeps a chain from forking, whatever the parent that was given.
    await this.db
      .insertInto("revisions")
      .values({ council_id: id, revision, manifest_id, receipt_id })
      .execute();
    const index = {
      manifest_id,
      revision,
      status,
      archived: Number(manifest.archived),
      reference: setup.reference && forIndex(setup.reference),
      search: forSearch([brief.question, ...brief.options, setup.reference ?? ""].join("\n")),
    };
    await this.db
      .insertInto("councils")
      .values({ ...index, id, created_at: now, noticed: 0 })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(index))
      .execute();
    this.revised = true;
    return manifest;
  }

  async remember(command: CommandKey, { manifest_id }: Manifest): Promise<void> {
    await this.db
      .insertInto("commands")
      .values({ ...command, manifest_id })
      .execute();
  }

  /** Tells the sweep that the workflow has seen this revision. */
  async notice({ council_id, revision }: Manifest): Promise<void> {
    await this.db
      .updateTable("councils")
      .set({ noticed: revision })
      .where("id", "=", council_id)
      .execute();
  }
}

export class Ledger extends Reader {
  readonly #cache: BlockCache;
  readonly #revisions = new EventEmitter().setMaxListeners(0);

  readonly #signer: Signer;

  private constructor(db: Database, cache: BlockCache, signer: Signer) {
    super(db, cache);
    this.#signer = signer;
    this.#cache = cache;
  }

  static async open(file: string, signer = READ_ONLY): Promise<Ledger> {
    return new Ledger(await openDatabase(file), newBlockCache(), signer);
  }

  /** Runs `work` alone on its council. If it throws, nothing is stored. */
  async transact<T>(councilId: string, work: (transaction: Transaction) => Promise<T>): Promise<T> {
    const { result, revised } = await this.db.transaction().execute(async (db) => {
      // A write that changes nothing, made first, takes the lock before anything is read.
      await db
        .updateTable("councils")
        .set((row) => ({ noticed: row.ref("noticed") }))
        .where("id", "=", forIndex(councilId))
        .execute();
      const transaction = new Transaction(db, this.#cache, this.#signer);
      return { result: await work(transaction), revised: transaction.revised };
    });
    if (revised) this.#revisions.emit(councilId);
    return result;
  }

  /** Resolves when this process commits a revision of the council, or when `signal` fires. */
  async nextRevision(councilId: string, signal: AbortSignal): Promise<void> {
    await once(this.#revisions, councilId, { signal }).catch(() => undefined);
  }

  async check(): Promise<void> {
    await this.db.selectFrom("councils").select("id").limit(1).execute();
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
