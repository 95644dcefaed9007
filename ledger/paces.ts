// The one view that all workers have of each provider's limit.
import { unpaced, type Pace } from "../core/engine/pace.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

export class Paces {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async of(lane: string): Promise<Pace> {
    const query = this.#db.selectFrom("paces").selectAll().where("lane", "=", forIndex(lane));
    return { ...((await query.executeTakeFirst()) ?? unpaced(lane)), lane };
  }

  heldAt(time: number): Promise<Pace[]> {
    return this.#db.selectFrom("paces").selectAll().where("held_until", ">", time).execute();
  }

  /** Under a lock on its provider. */
  async put({ lane, ...pace }: Pace): Promise<void> {
    await this.#db
      .insertInto("paces")
      .values({ ...pace, lane: forIndex(lane) })
      .onConflict((conflict) => conflict.column("lane").doUpdateSet(pace))
      .execute();
  }
}
