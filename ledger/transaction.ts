import { sql } from "kysely";
import { Refusal } from "../core/base/refusal.ts";
import { brokenInvariants } from "../core/engine/invariants.ts";
import { erasuresIn, type Addition } from "../core/record/annex.ts";
import { receiptBlock } from "../core/record/blocks.ts";
import { SERVICE, type Change, type Manifest } from "../core/record/council.ts";
import { NEWEST_FORMAT } from "../core/record/format.ts";
import { inOneField } from "../core/record/people.ts";
import type { BlockCache } from "./block-reader.ts";
import { Batch, DamagedBlock } from "./blocks.ts";
import { writeManifest } from "./manifests.ts";
import { Reader, type CommandKey } from "./reader.ts";
import { receiptFor, type SigningKey } from "./receipts.ts";
import { putStanding, relationsOf } from "./rows.ts";
import type { Engine } from "./sql/engine.ts";
import { run } from "./sql/store.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

export type Signer = () => SigningKey;

const starterIn = ({ actor, identity }: Manifest["cause"]): string =>
  forIndex(inOneField({ actor, identity, at: 0, note: null }).actor);

/** A transaction that holds one council's lock: what it reads is the head until it ends. */
export class Transaction extends Reader {
  readonly committed: Manifest[] = [];
  readonly #engine: Engine;
  readonly #signer: Signer;

  constructor(engine: Engine, db: Database, cache: BlockCache, signer: Signer, workspace: string) {
    super(engine, db, cache, workspace);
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
    if (council.workspace !== this.workspace)
      throw new Error(`Council ${id} is of another workspace`);
    const calls = await this.journal.calls(council);
    const broken = brokenInvariants({ parent, child: council, calls });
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
      ...relationsOf(manifest),
      manifest_id,
      revision,
      status,
      updated_at: manifest.created_at,
      archived: Number(manifest.archived),
      reference: setup.reference && forIndex(setup.reference),
      ...(cause.type === "started" && { started_by: starterIn(cause) }),
    };
    const claims = index.supersedes !== (parent && relationsOf(parent).supersedes);
    if (index.supersedes && claims) await this.#requireUnclaimed(index.supersedes, id);
    // Words that an earlier release left behind stay marked so.
    const indexed = sql<number>`case when councils.indexed = ${revision - 1} then ${revision} else councils.indexed end`;
    await this.db
      .insertInto("councils")
      .values({
        ...index,
        id,
        workspace: this.workspace,
        created_at: now,
        noticed: 0,
        indexed: revision,
        search: "",
      })
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ ...index, indexed }))
      .execute();
    // During an upgrade, a worker of the release before may have made some of its calls, and counted none.
    if (manifest.calls.length > 0 && manifest.format !== NEWEST_FORMAT.name)
      await this.spending.recount(id, calls);
    if (status === "draft" || status === "complete" || manifest.reworded_in !== parent?.reworded_in)
      await this.search.put(manifest, []);
    if (status === "complete" && setup.review_at) await putStanding(this.db, manifest, []);
    if (status === "complete" && index.supersedes)
      await this.#supersede(index.supersedes, manifest);
    await this.outbox.noteRevision(parent, manifest);
    this.committed.push(manifest);
    return manifest;
  }

  /** A further lock, which is held to the end. */
  async lock(name: string): Promise<void> {
    await run(this.db, this.#engine.lock(name));
  }

  async #requireUnclaimed(earlier: string, id: string): Promise<void> {
    await this.lock(`annex ${earlier}`);
    const claims = this.db
      .selectFrom("councils")
      .select("id")
      .where("supersedes", "=", earlier)
      .where("id", "!=", id);
    const done = (await this.relations.standings([earlier])).get(earlier)?.superseded_by;
    const other = done ?? (await claims.executeTakeFirst())?.id;
    if (!other) return;
    const message = done
      ? `That decision is already superseded, by council ${other}. Follow that one.`
      : `Council ${other} is already set to supersede that decision. Finish it, or archive it first.`;
    throw new Refusal("not_allowed", message, { council_id: other });
  }

  /** A council that was purged meanwhile has no annex, and one that is damaged must not keep its successor from completing. */
  async #supersede(
    earlier: string,
    { council_id: by, manifest_id, created_at: at }: Manifest,
  ): Promise<void> {
    try {
      const addition = {
        kind: "superseded",
        by,
        by_manifest_id: manifest_id,
        actor: SERVICE,
        at,
        note: null,
      } as const;
      await this.addToAnnex(await this.head(earlier), addition);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof DamagedBlock)) throw error;
    }
  }

  /** The one way that an annex grows. */
  async addToAnnex(head: Manifest, addition: Addition): Promise<void> {
    await this.lock(`annex ${head.council_id}`);
    const earlier = await this.annexes.of(head.council_id);
    const entries = [
      ...earlier,
      await this.annexes.append(head, earlier, addition, this.#signer()),
    ];
    await putStanding(this.db, head, entries);
    await this.search.put(head, entries);
  }

  /** All of an erasure but the deleting of its blocks. */
  async erase(head: Manifest, erasure: Addition & { kind: "erased" }): Promise<void> {
    const { council_id: id } = head;
    await this.addToAnnex(head, erasure);
    const entries = await this.annexes.of(id);
    await this.db
      .updateTable("councils")
      .set({ erasures: erasuresIn(entries).length })
      .where("id", "=", id)
      .execute();
    const [gone, calls] = [
      new Set(erasure.blocks),
      this.db.selectFrom("calls").select("call_id").where("council_id", "=", id),
    ];
    for (const { call_id } of (await calls.execute()).filter((call) => gone.has(call.call_id)))
      await this.db
        .deleteFrom("calls")
        .where((where) => where.and({ council_id: id, call_id }))
        .execute();
    // A fingerprint would confirm a guess at its request. The key stays used, so that a repeat makes no second council.
    await this.db
      .updateTable("commands")
      .set({ fingerprint: "" })
      .where("council_id", "=", id)
      .execute();
    await this.search.put(await this.head(id), entries);
  }

  /** Does nothing if that is no longer the head. */
  async reindex(head: Manifest): Promise<void> {
    const { council_id: id, revision } = head;
    await this.lock(`annex ${id}`);
    const row = this.db.updateTable("councils").where((where) => where.and({ id, revision }));
    if (
      !(await row
        .set({ ...relationsOf(head), indexed: revision })
        .returning("id")
        .executeTakeFirst())
    )
      return;
    const entries = await this.annexes.of(id);
    if (head.status === "complete") await putStanding(this.db, head, entries);
    await this.search.put(head, entries);
    // An erasure takes calls out of the journal, and nothing off what was spent.
    if (head.gaps) return;
    await this.#recount(head).catch((error: unknown) => {
      // It can still be found, and the verifier names the damage.
      if (!(error instanceof DamagedBlock)) throw error;
    });
  }

  async #recount(head: Manifest): Promise<void> {
    const { council_id: id } = head;
    const calls = await this.journal.calls(head);
    for (let number = 2; head.status !== "draft" && number <= head.revision; number++) {
      const { cause } = await this.revision(id, number);
      if (cause.type !== "started") continue;
      await this.db
        .updateTable("councils")
        .set({ started_by: starterIn(cause) })
        .where("id", "=", id)
        .execute();
      break;
    }
    await this.spending.recount(id, calls);
  }

  /** Owes the webhook of a review that has fallen due, once. Gives when it will fall due, if it has yet to. */
  async tellOfReview(id: string, now: number): Promise<number | null> {
    await this.lock(`annex ${id}`);
    const row = await this.db
      .selectFrom("councils")
      .select(["review_due", "review_state", "revision"])
      .where("id", "=", id)
      .executeTakeFirst();
    if (!row || row.review_due === null || row.review_state === "told") return null;
    const isDue = row.review_due <= now;
    await this.db
      .updateTable("councils")
      .set({ review_state: isDue ? "told" : "timed" })
      .where("id", "=", id)
      .execute();
    if (!isDue) return row.review_due;
    await this.outbox.noteReview(id, row.revision + 1 + (await this.annexes.ids(id)).length, now);
    return null;
  }

  /** Locks the key too, since two creates under one key are of different councils. */
  override async recall(command: CommandKey): Promise<Manifest | null> {
    await this.lock(`${command.caller} ${command.key}`);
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
