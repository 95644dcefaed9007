// Deletes a council, and the blocks that no other council reaches.
import * as dagCbor from "@ipld/dag-cbor";
import { Refusal } from "../core/base/refusal.ts";
import { newBlockCache } from "./block-reader.ts";
import { BlockStore } from "./block-store.ts";
import { DamagedBlock, isRaw, linksIn } from "./blocks.ts";
import type { Engine } from "./sql/engine.ts";
import { hasAnnexes } from "./sql/migrations.ts";
import { atomically, run } from "./sql/store.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

const AT_ONCE = 500;

/** Adds to `marked` all that `roots` reach. It does not go below a block that is marked already. */
async function mark(
  db: Database,
  roots: string[],
  marked: Set<string>,
  lenient = false,
): Promise<void> {
  const blocks = new BlockStore(db, newBlockCache());
  async function linksOf(cid: string): Promise<string[]> {
    if (marked.size === marked.add(cid).size || isRaw(cid)) return [];
    return blocks.get(cid).then(
      (bytes) => linksIn(dagCbor.decode(bytes)),
      (error: unknown) => (lenient && error instanceof DamagedBlock ? [] : Promise.reject(error)),
    );
  }
  for (const ahead = [...roots]; ahead.length > 0;) {
    for (const link of (await Promise.all(ahead.splice(-AT_ONCE).map(linksOf))).flat())
      ahead.push(link);
  }
}

/** A receipt reaches its revision and all before it. */
async function rootsOf(
  engine: Engine,
  db: Database,
  is: "=" | "!=",
  id: string,
): Promise<string[]> {
  const entries = hasAnnexes(engine)
    ? await db.selectFrom("annex").select("entry_id as cid").where("council_id", is, id).execute()
    : [];
  const rows = await db
    .selectFrom("revisions")
    .select("receipt_id as cid")
    .where("council_id", is, id)
    .unionAll(
      db
        .selectFrom("calls")
        .select("call_id as cid")
        .where("council_id", is, id)
        .where("revision", "is", null),
    )
    .execute();
  return [...rows, ...entries].map(({ cid }) => cid);
}

const councilsIn = async (db: Database): Promise<string[]> =>
  (await db.selectFrom("councils").select("id").execute()).map(({ id }) => id);

/**
 * Deletes those of the blocks that `candidates` gives which no council but `id` reaches. The long walk bars no
 * writer; only what they have added meanwhile is walked under the lock.
 */
async function collect(
  engine: Engine,
  id: string,
  candidates: (db: Database) => Promise<Iterable<string>>,
): Promise<number> {
  const kept = new Set<string>();
  const walked = await atomically(engine, "snapshot", async (db) => {
    await mark(db, await rootsOf(engine, db, "!=", id), kept);
    return councilsIn(db);
  });
  const count = await atomically(engine, "everything", async (db) => {
    // What was kept for a council that has been purged since may now be no one's.
    const left = new Set(await councilsIn(db));
    if (walked.some((other) => !left.has(other))) kept.clear();
    await mark(db, await rootsOf(engine, db, "!=", id), kept);
    const garbage = [...(await candidates(db))].filter((cid) => !kept.has(cid));
    for (let at = 0; at < garbage.length; at += AT_ONCE)
      await db
        .deleteFrom("blocks")
        .where("cid", "in", garbage.slice(at, at + AT_ONCE))
        .execute();
    return garbage.length;
  });
  await run(engine.db, engine.scrub);
  return count;
}

async function requireStill(db: Database, id: string): Promise<void> {
  const row = await db.selectFrom("councils").selectAll().where("id", "=", id).executeTakeFirst();
  if (!row) throw new Refusal("not_found", "There is no council with that id.");
  // A stalled council may be past pausing, and past giving up a dead worker's calls: each takes a write.
  const open = db
    .selectFrom("calls")
    .select("try")
    .where("lease_until", ">", row.stall ? Date.now() : 0);
  const isMoving = row.status === "in_progress" && !row.stall;
  if (isMoving || (await open.where("council_id", "=", id).executeTakeFirst()))
    throw new Refusal(
      "not_allowed",
      "The council is at work. Pause it, and let its calls in flight end.",
    );
}

/** Gives how many blocks it deleted. */
export async function purgeCouncil(engine: Engine, councilId: string): Promise<number> {
  const id = forIndex(councilId);
  await requireStill(engine.db, id);
  return collect(engine, id, async (db) => {
    await requireStill(db, id);
    const own = new Set<string>();
    // A damaged council can be purged too.
    await mark(db, await rootsOf(engine, db, "=", id), own, true);
    const newer = hasAnnexes(engine) ? (["annex", "words"] as const) : [];
    for (const table of [
      "revisions",
      "calls",
      "commands",
      "callbacks",
      "deliveries",
      ...newer,
    ] as const)
      await db.deleteFrom(table).where("council_id", "=", id).execute();
    await db.deleteFrom("councils").where("id", "=", id).execute();
    return own;
  });
}

/** A large upload is stored ahead of its command, which may then fail and leave it to no council. */
export const purgeOrphans = (engine: Engine): Promise<number> =>
  collect(engine, "", async (db) =>
    (await db.selectFrom("blocks").select("cid").execute()).map(({ cid }) => cid),
  );
