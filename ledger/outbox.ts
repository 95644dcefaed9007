// The webhooks that are owed. One is written in the transaction that commits its revision, so none is lost.
import { isDeepStrictEqual } from "node:util";
import type { CallbackEvent } from "../core/contract/callback.ts";
import type { Manifest } from "../core/record/council.ts";
import type { Database, Tables } from "./sql/tables.ts";

export interface Callback {
  url: string;
  site: string;
  events: CallbackEvent[];
}
export type Delivery = Tables["deliveries"];

/** It has come to rest; or it rests for another reason than it did. */
function isNewRest(parent: Manifest | null, { status, blocker }: Manifest): boolean {
  if (status === "draft" || status === "in_progress") return false;
  return parent?.status !== status || !isDeepStrictEqual(parent.blocker, blocker);
}

export class Outbox {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  #row({ council_id, revision, tries }: Delivery) {
    return this.#db
      .updateTable("deliveries")
      .where((where) => where.and({ council_id, revision, tries, state: "pending" }));
  }

  async callback(councilId: string): Promise<Callback | null> {
    const row = await this.#db
      .selectFrom("callbacks")
      .selectAll()
      .where("council_id", "=", councilId)
      .executeTakeFirst();
    return row
      ? {
          url: row.url,
          site: row.site,
          events: (row.events ?? "rest").split(",") as CallbackEvent[],
        }
      : null;
  }

  async setCallback(council_id: string, callback: Callback | null): Promise<void> {
    await this.#db.deleteFrom("callbacks").where("council_id", "=", council_id).execute();
    if (callback)
      await this.#db
        .insertInto("callbacks")
        .values({ council_id, ...callback, events: callback.events.join(",") })
        .execute();
  }

  async noteRevision(parent: Manifest | null, manifest: Manifest): Promise<void> {
    const { council_id, revision, created_at } = manifest;
    if (!isNewRest(parent, manifest) || !(await this.callback(council_id))?.events.includes("rest"))
      return;
    await this.#db
      .insertInto("deliveries")
      .values({ council_id, revision, state: "pending", tries: 0, due_at: created_at })
      .execute();
  }

  async noteReview(council_id: string, number: number, now: number): Promise<void> {
    if (!(await this.callback(council_id))?.events.includes("review_due")) return;
    await this.#db
      .insertInto("deliveries")
      .values({
        council_id,
        revision: number,
        event: "review_due",
        state: "pending",
        tries: 0,
        due_at: now,
      })
      .execute();
  }

  of(councilId: string): Promise<Delivery[]> {
    const query = this.#db.selectFrom("deliveries").selectAll();
    return query.where("council_id", "=", councilId).orderBy("revision").execute();
  }

  /** Takes deliveries that are due, each for one try. One that is not settled by `until` is due again. */
  async claim(now: number, until: number, limit: number): Promise<Delivery[]> {
    const query = this.#db.selectFrom("deliveries").selectAll().where("due_at", "<=", now);
    const claimed: Delivery[] = [];
    for (const due of await query.orderBy("due_at").limit(limit).execute()) {
      const mine = this.#row(due).set({ tries: due.tries + 1, due_at: until });
      claimed.push(...(await mine.returningAll().execute()));
    }
    return claimed;
  }

  async settle(
    claimed: Delivery,
    result: Pick<Delivery, "state" | "due_at" | "last_result">,
  ): Promise<void> {
    await this.#row(claimed).set(result).execute();
  }
}
