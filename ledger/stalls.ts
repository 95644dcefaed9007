// Word of the councils whose work keeps failing. It is kept in this process too, since the store may be what fails.
import { LRUCache } from "lru-cache";
import type { Council } from "../core/record/council.ts";
import type { Stall } from "../core/record/delays.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

/** Failing work notes its stall again at each try. Past this, another worker has taken the council over. */
const FORGET_AFTER_MS = 30_000;

export class Stalls {
  readonly #db: Database;
  readonly #changed: (councilId: string) => void;
  readonly #here = new LRUCache<string, Stall>({ max: 10_000, ttl: FORGET_AFTER_MS });

  constructor(db: Database, changed: (councilId: string) => void) {
    this.#db = db;
    this.#changed = changed;
  }

  /** It never throws: the work that it is about matters more. */
  async #store(id: string, stall: Stall | null): Promise<void> {
    await this.#db
      .updateTable("councils")
      .set({ stall: stall && forIndex(stall.message), stalled_at: stall && stall.since })
      .where("id", "=", id)
      .execute()
      .catch(() => undefined);
    this.#changed(id);
  }

  note(id: string, message: string, now: number): Promise<void> {
    const stall = { message, since: this.#here.get(id)?.since ?? now };
    this.#here.set(id, stall);
    return this.#store(id, stall);
  }

  isNoted(id: string, message: string): boolean {
    return this.#here.get(id)?.message === message;
  }

  /** Ends a stall that this process noted. Another's ends with the council's next step or call. */
  async clear(id: string): Promise<void> {
    if (this.#here.delete(id)) await this.#store(id, null);
  }

  async among(ids: string[]): Promise<Map<string, Stall>> {
    if (ids.length === 0) return new Map();
    const rows = await this.#db
      .selectFrom("councils")
      .select(["id", "stall", "stalled_at"])
      .where("id", "in", ids)
      .execute();
    return new Map(
      rows.flatMap(({ id, stall: message, stalled_at: since }) => {
        const stall = this.#here.get(id) ?? (message && { message, since: since ?? 0 });
        return stall ? [[id, stall]] : [];
      }),
    );
  }

  /** A complete council has no work left to stall. */
  async of({ council_id: id, status }: Council): Promise<Stall | null> {
    return status === "complete" ? null : ((await this.among([id])).get(id) ?? null);
  }
}
