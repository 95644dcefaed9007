import { brokenInvariants } from "../core/engine/invariants.ts";
import { receiptBlock } from "../core/record/blocks.ts";
import type { Change, Manifest } from "../core/record/council.ts";
import type { BlockCache } from "./block-reader.ts";
import { Batch } from "./blocks.ts";
import { writeManifest } from "./manifests.ts";
import { Reader, type CommandKey } from "./reader.ts";
import { receiptFor, type SigningKey } from "./receipts.ts";
import { foundBy } from "./search.ts";
import type { Engine } from "./sql/engine.ts";
import { run } from "./sql/store.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

export type Signer = () => SigningKey;

/** A transaction that holds one council's lock: what it reads is the head until it ends. */
export class Transaction extends Reader {
  readonly committed: Manifest[] = [];
  readonly #engine: Engine;
  readonly #signer: Signer;

  constructor(engine: Engine, db: Database, cache: BlockCache, signer: Signer) {
    super(db, cache);
    this.#engine = engine;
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
      calls: await this.journal.calls(council),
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
    const { manifest_id, status, setup } = manifest;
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
      updated_at: manifest.created_at,
      archived: Number(manifest.archived),
      reference: setup.reference && forIndex(setup.reference),
      ...foundBy(manifest),
    };
    await this.db
      .insertInto("councils")
      .values({ ...index, id, created_at: now, noticed: 0 })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(index))
      .execute();
    await this.outbox.noteRevision(parent, manifest);
    this.committed.push(manifest);
    return manifest;
  }

  /** Locks the key too, since two creates under one key are of different councils. */
  override async recall(command: CommandKey): Promise<Manifest | null> {
    await run(this.db, this.#engine.lock(`${command.caller} ${command.key}`));
    return super.recall(command);
  }

  async remember(command: CommandKey, { council_id, manifest_id }: Manifest): Promise<void> {
    await this.db
      .insertInto("commands")
      .values({ ...command, council_id, manifest_id })
      .execute();
  }

  /** Ends a stall whichever worker noted it, since that one may be dead. One that goes on is noted again. */
  async clearStall(id: string): Promise<void> {
    await this.db
      .updateTable("councils")
      .set({ stall: null, stalled_at: null })
      .where("id", "=", id)
      .where("stall", "is not", null)
      .execute();
  }

  /** Tells the sweep that the workflow has seen this revision, and so is not stalled. */
  async notice({ council_id, revision }: Manifest): Promise<void> {
    await this.db
      .updateTable("councils")
      .set({ noticed: revision, stall: null, stalled_at: null })
      .where("id", "=", council_id)
      .where((row) => row("noticed", "<", revision).or("stall", "is not", null))
      .execute();
  }
}
