// SQLite has one writer, and each commit waits for the disk. So the transactions that come at one moment share a commit.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Engine } from "./engine.ts";
import { atomically, run } from "./store.ts";
import type { Database } from "./tables.ts";

type Work<T> = (db: Database) => Promise<T>;

/** Undoes this work alone if it throws. Only if that cannot be done, as on a full disk, does the group fail. */
async function inSavepoint(
  db: Database,
  work: Work<unknown>,
): Promise<PromiseSettledResult<unknown>> {
  await run(db, "savepoint member");
  const [result] = await Promise.allSettled([work(db)]);
  if (result.status === "rejected")
    await run(db, "rollback to member").catch(() => Promise.reject(result.reason));
  await run(db, "release member");
  return result;
}

export class GroupCommit {
  readonly #engine: Engine;
  #forming: { members: Work<unknown>[]; done: Promise<PromiseSettledResult<unknown>[]> } | null =
    null;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async #commit(members: Work<unknown>[]): Promise<PromiseSettledResult<unknown>[]> {
    await yieldToEventLoop();
    this.#forming = null;
    return atomically(this.#engine, "everything", async (db) => {
      const results: PromiseSettledResult<unknown>[] = [];
      for (const work of members) results.push(await inSavepoint(db, work));
      return results;
    });
  }

  /** As `atomically`: it ends only once the commit is on disk, and no reader sees its work before. */
  async run<T>(work: Work<T>): Promise<T> {
    const members = this.#forming?.members ?? [];
    this.#forming ??= { members, done: this.#commit(members) };
    const place = members.push(work) - 1;
    const result = (await this.#forming.done)[place] as PromiseSettledResult<T>;
    if (result.status === "rejected") throw result.reason;
    return result.value;
  }
}
