// Tells those who wait on a council that it has changed: at once for this process's changes, and for
// another's by one query for all of them. That needs nothing of the database, and misses nothing in an outage.
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

const LOOK_AGAIN_MS = 100;

/** It changes with each revision, as each call opens and settles, and as a stall or a wait begins and ends. */
const PULSE = sql<number>`coalesce(stalled_at, 0) + revision + (
  select 2 * count(*) - count(lease_until) from calls where council_id = councils.id) + (
  select coalesce(sum(changed_at % 1000003 + 7), 0) from waits where council_id = councils.id)`;

/** Keeps an id apart from the emitter's own events, such as "error". */
const EVENT = "council ";

export class Watch {
  readonly #db: Database;
  readonly #waiting = new EventEmitter().setMaxListeners(0);
  #looking = false;

  constructor(db: Database) {
    this.#db = db;
  }

  #councils(): string[] {
    const names = this.#waiting.eventNames().map(String);
    return names.flatMap((name) => (name.startsWith(EVENT) ? name.slice(EVENT.length) : []));
  }

  async #look(): Promise<void> {
    this.#looking = true;
    let seen = new Map<string, number>();
    for (;;) {
      await sleep(LOOK_AGAIN_MS, undefined, { ref: false });
      const ids = this.#councils();
      if (ids.length === 0) break;
      const query = this.#db.selectFrom("councils").select(["id", PULSE.as("pulse")]);
      const rows = await query
        .where("id", "in", ids)
        .execute()
        .catch(() => null);
      if (!rows) continue;
      const now = new Map(rows.map(({ id, pulse }) => [id, pulse]));
      for (const id of ids) if (!now.has(id) || now.get(id) !== seen.get(id)) this.changed(id);
      seen = now;
    }
    this.#looking = false;
  }

  changed(councilId: string): void {
    this.#waiting.emit(EVENT + councilId);
  }

  /** Resolves when the council may have changed, or `signal` fires. Call it before reading, so as to miss nothing. */
  async next(councilId: string, signal: AbortSignal): Promise<void> {
    const change = once(this.#waiting, EVENT + forIndex(councilId), { signal });
    if (!this.#looking) void this.#look();
    await change.catch(() => undefined);
  }
}
