// Which councils need their workflow started or woken.
import type { Engine } from "./sql/engine.ts";
import { isRecent } from "./sql/migrations.ts";
import type { Database } from "./sql/tables.ts";
import { IS_IN_LINE } from "./waits.ts";

export interface Due {
  id: string;
  revision: number;
  updated_at: number;
}

/** A new council is its creator's to start, or to note as waiting. */
const NEW_FOR_MS = 2000;

/** But for those that a live process has in its backlog. */
function heads(db: Database) {
  const inLine = db
    .selectFrom("waits")
    .select("council_id")
    .where(IS_IN_LINE)
    .where("lease_until", ">", Date.now());
  return db
    .selectFrom("councils")
    .select(["id", "revision", "updated_at"])
    .where("id", "not in", inLine)
    .where("created_at", "<", Date.now() - NEW_FOR_MS);
}

/** Those whose workflow has not seen their head, the moving ones first. */
export const unnoticed = (db: Database, limit: number): Promise<Due[]> =>
  heads(db)
    .whereRef("noticed", "<", "revision")
    .orderBy((by) => by("status", "=", "in_progress"), "desc")
    .orderBy("updated_at", "desc")
    .limit(limit)
    .execute();

/** Those that have work to do, or replies to land, and have shown no sign of life since `time`. */
export function quietSince(db: Database, time: number): Promise<Due[]> {
  const unclaimed = db.selectFrom("calls").select("council_id").where("revision", "is", null);
  const moving = db
    .selectFrom("councils")
    .select("id as council_id")
    .where("status", "=", "in_progress");
  return heads(db)
    .where("id", "in", moving.union(unclaimed))
    .where("updated_at", "<", time)
    .where("id", "not in", unclaimed.where("renewed_at", ">=", time))
    .execute();
}

/** Those whose review has no timer yet, or one that should have fired by `time`. */
export async function untimedReviews(db: Database, time: number, limit: number): Promise<string[]> {
  const reviews = db.selectFrom("councils").select("id").where("review_due", "is not", null);
  const late = reviews.where("review_state", "=", "timed").where("review_due", "<", time);
  const rows = await reviews
    .where("review_state", "=", "unset")
    .unionAll(late)
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

/** Has the sweep set every review's timer again. */
async function declareTimersLost(db: Database): Promise<void> {
  await db
    .updateTable("councils")
    .set({ review_state: "unset" })
    .where("review_state", "=", "timed")
    .where("review_due", "is not", null)
    .execute();
}

/** Has the sweep wake every unfinished council, as after the loss of Temporal's data. Gives their ids. */
export async function declareLost(engine: Engine, now: number): Promise<string[]> {
  const { db } = engine;
  if (isRecent(engine)) await declareTimersLost(db);
  const rows = await db
    .updateTable("councils")
    .set({ noticed: 0, updated_at: now })
    .where("status", "!=", "complete")
    .where("archived", "=", 0)
    .returning("id")
    .execute();
  return rows.map(({ id }) => id);
}
