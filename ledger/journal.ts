// The call journal: a call is written down, at its worst case, before its request leaves.
import { digestOf, utf8 } from "../core/base/text.ts";
import { formatOf } from "../core/engine/versions.ts";
import type { Call, CallFacts, Ending, Part, SubmissionFacts } from "../core/record/call.ts";
import type { Council } from "../core/record/council.ts";
import type { BlockStore } from "./block-store.ts";
import { Batch, DamagedBlock } from "./blocks.ts";
import { readSubmission } from "./manifests.ts";
import type { Spending } from "./spending.ts";
import type { Database } from "./sql/tables.ts";

export type CallKey = Pick<CallFacts, "council_id" | "epoch" | "turn" | "try">;

/** A council, and the format in which its calls are stored. */
type Owner = Pick<Council, "council_id" | "format">;

export interface Settlement extends Partial<Ending> {
  ended_at: number;
  submission?: SubmissionFacts;
}

export class Journal {
  readonly #db: Database;
  readonly #store: BlockStore;
  readonly #spending: Spending;

  constructor(db: Database, store: BlockStore, spending: Spending) {
    this.#spending = spending;
    this.#db = db;
    this.#store = store;
  }

  #row({ council_id, epoch, turn, try: number }: CallKey) {
    return this.#db
      .updateTable("calls")
      .where((where) => where.and({ council_id, epoch, turn, try: number }));
  }

  /** Every call of a council, each turn's in the order of its tries. */
  async calls(council: Owner): Promise<Call[]> {
    for (let missed = ""; ;) {
      try {
        return await this.#calls(council);
      } catch (error) {
        // Outside a transaction, a call may settle between the reading of its row and of its block.
        if (!(error instanceof DamagedBlock) || error.cid === missed) throw error;
        missed = error.cid;
      }
    }
  }

  /** The ids of the calls that no revision links yet. */
  async unclaimed(councilId: string): Promise<string[]> {
    const query = this.#db.selectFrom("calls").select("call_id").where("revision", "is", null);
    return (await query.where("council_id", "=", councilId).execute()).map((row) => row.call_id);
  }

  async #calls(council: Owner): Promise<Call[]> {
    const format = formatOf(council);
    const rows = await this.#db
      .selectFrom("calls")
      .select(["call_id", "lease_until", "renewed_at"])
      .where("council_id", "=", council.council_id)
      .orderBy("epoch")
      .orderBy("turn")
      .orderBy("try")
      .execute();
    return Promise.all(
      rows.map(async ({ call_id: id, lease_until, renewed_at }) => {
        const block = await this.#store.node(format.blocks.call, id);
        const submission = block.submission
          ? await readSubmission(this.#store, format, block.submission)
          : null;
        const ended_at = lease_until === null ? block.ended_at : renewed_at;
        return { ...block, id, submission, lease_until, ended_at };
      }),
    );
  }

  async open(
    council: Owner,
    facts: CallFacts,
    sent: { parts: Part[]; schema: object; envelope?: object; seal: string },
    leaseUntil: number,
  ): Promise<void> {
    const { blocks } = formatOf(council);
    const batch = new Batch();
    // Each has a salt of its own, so that one which stays tells nothing of one that is withheld.
    const saltFor = ({ kind, text }: Part): string | undefined =>
      sent.seal && (kind === "evidence" || kind === "look_up")
        ? digestOf(sent.seal + text)
        : undefined;
    const request = batch.node(blocks.request, {
      parts: sent.parts.map((part) => ({
        ...part,
        text: batch.bytes(utf8(part.text), saltFor(part)),
      })),
      schema: batch.bytes(utf8(JSON.stringify(sent.schema))),
      envelope: sent.envelope ? batch.bytes(utf8(JSON.stringify(sent.envelope))) : null,
    });
    const call_id = batch.node(blocks.call, { ...facts, request, submission: null });
    await this.#store.put(batch);
    const { council_id, epoch, turn, try: number, started_at } = facts;
    await this.#db
      .insertInto("calls")
      .values({
        council_id,
        epoch,
        turn,
        try: number,
        call_id,
        lease_until: leaseUntil,
        renewed_at: started_at,
      })
      .execute();
    await this.#spending.count({ ...facts, isOpen: true });
  }

  async renew(key: CallKey, now: number, leaseUntil: number): Promise<void> {
    await this.#row(key)
      .where("lease_until", "is not", null)
      .set({ renewed_at: now, lease_until: leaseUntil })
      .execute();
  }

  /**
   * Closes an open call. A call that was given up as lost may still be settled by its own worker,
   * until a revision or a later try has relied on the loss. Returns whether it was stored.
   */
  async settle(
    council: Owner,
    key: CallKey,
    { submission, ...ending }: Settlement,
  ): Promise<boolean> {
    const { blocks } = formatOf(council);
    const { council_id, epoch, turn } = key;
    const row = await this.#db
      .selectFrom("calls")
      .select(["try", "call_id", "revision", "lease_until"])
      .where((where) => where.and({ council_id, epoch, turn }))
      .orderBy("try", "desc")
      .executeTakeFirstOrThrow();
    const earlier = await this.#store.node(blocks.call, row.call_id);
    if (row.try !== key.try || row.revision !== null || earlier.outcome !== "lost") return false;

    const batch = new Batch();
    const call_id = batch.node(blocks.call, {
      ...earlier,
      ...ending,
      submission: submission ? batch.node(blocks.submission, submission) : null,
    });
    // Nothing links the earlier record, and it is this call's alone.
    await this.#store.delete([row.call_id]);
    await this.#store.put(batch);
    await this.#row(key).set({ call_id, lease_until: null }).execute();
    await this.#spending.count(
      { ...earlier, ...ending, isOpen: false },
      { ...earlier, isOpen: row.lease_until !== null },
    );
    return true;
  }

  /** Gives a revision the calls that were settled since its parent. */
  async claimFor(councilId: string, revision: number): Promise<string[]> {
    const rows = await this.#db
      .updateTable("calls")
      .set({ revision })
      .where("council_id", "=", councilId)
      .where("revision", "is", null)
      .where("lease_until", "is", null)
      .returning("call_id")
      .execute();
    return rows.map((row) => row.call_id).toSorted();
  }
}
