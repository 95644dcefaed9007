// Deletes the blocks that one council gives up, and that no other of its workspace reaches.
import * as dagCbor from "@ipld/dag-cbor";
import { erasuresIn } from "../core/record/annex.ts";
import { Gaps } from "../core/record/gaps.ts";
import { newBlockCache } from "./block-reader.ts";
import type { BlockStore } from "./block-store.ts";
import { DamagedBlock, isRaw, linksIn } from "./blocks.ts";
import { Reader } from "./reader.ts";
import type { Engine } from "./sql/engine.ts";
import { isRecent } from "./sql/migrations.ts";
import { atomically, run } from "./sql/store.ts";
import type { Database } from "./sql/tables.ts";

const AT_ONCE = 500;

/** Adds to `marked` all that `roots` reach. It does not go below a block that is marked already. */
async function mark(
  blocks: BlockStore,
  roots: string[],
  marked: Set<string>,
  { gaps, isLenient }: { gaps?: Gaps; isLenient?: boolean } = {},
): Promise<void> {
  async function linksOf(cid: string): Promise<string[]> {
    if (gaps?.has(cid) || marked.size === marked.add(cid).size || isRaw(cid)) return [];
    return blocks.get(cid).then(
      (bytes) => linksIn(dagCbor.decode(bytes)),
      (error: unknown) => (isLenient && error instanceof DamagedBlock ? [] : Promise.reject(error)),
    );
  }
  for (const ahead = [...roots]; ahead.length > 0;) {
    for (const link of (await Promise.all(ahead.splice(-AT_ONCE).map(linksOf))).flat())
      ahead.push(link);
  }
}

/** Those of some councils. A receipt reaches its revision and all before it. */
async function rootsOf(engine: Engine, db: Database, ids: string[]): Promise<string[]> {
  const roots: string[] = [];
  for (let at = 0; at < ids.length; at += AT_ONCE) {
    const some = ids.slice(at, at + AT_ONCE);
    const stored = db
      .selectFrom("revisions")
      .select("receipt_id as cid")
      .where("council_id", "in", some)
      .unionAll(
        db
          .selectFrom("calls")
          .select("call_id as cid")
          .where("council_id", "in", some)
          .where("revision", "is", null),
      );
    const entries = db
      .selectFrom("annex")
      .select("entry_id as cid")
      .where("council_id", "in", some);
    for (const { cid } of await (isRecent(engine) ? stored.unionAll(entries) : stored).execute())
      roots.push(cid);
  }
  return roots;
}

/** All the blocks that one council has now. With `isLenient`, as far as they can be read. */
export async function blocksOf(
  engine: Engine,
  db: Database,
  workspace: string,
  id: string,
  isLenient = false,
): Promise<Set<string>> {
  const [{ blocks, annexes }, own] = [
    new Reader(engine, db, newBlockCache(), workspace),
    new Set<string>(),
  ];
  const entries = await annexes
    .of(id)
    .catch((error: unknown) =>
      isLenient && error instanceof DamagedBlock ? [] : Promise.reject(error),
    );
  await mark(blocks, await rootsOf(engine, db, [id]), own, {
    gaps: Gaps.of(erasuresIn(entries)),
    isLenient,
  });
  return own;
}

/**
 * Deletes those of the blocks that `candidates` gives which no council but `id` reaches. The long walk bars no
 * writer; only what they have added meanwhile is walked under the lock.
 */
export async function collect(
  engine: Engine,
  { workspace, id }: { workspace: string; id?: string },
  candidates: (db: Database, blocks: BlockStore) => Promise<Iterable<string>>,
): Promise<number> {
  const kept = new Set<string>();
  /** One that has had an erasure reaches less below a block than another does, so it is walked by itself. */
  async function walk(
    db: Database,
    before: string[],
  ): Promise<{ blocks: BlockStore; whole: string[]; erased: string[] }> {
    const reader = new Reader(engine, db, newBlockCache(), workspace);
    const rows = isRecent(engine)
      ? await db.selectFrom("councils").select("id").where("erasures", "is not", null).execute()
      : [];
    const others = new Set((await reader.councilIds()).filter((other) => other !== id));
    const erased = rows.map((row) => row.id).filter((other) => others.delete(other));
    // What was kept for a council that has since been purged, or had an erasure, may now be no one's.
    if (before.some((other) => !others.has(other))) kept.clear();
    await mark(reader.blocks, await rootsOf(engine, db, [...others]), kept);
    return { blocks: reader.blocks, whole: [...others], erased };
  }
  const { whole } = await atomically(engine, "snapshot", (db) => walk(db, []));
  const count = await atomically(engine, "everything", async (db) => {
    const { blocks, erased } = await walk(db, whole);
    const garbage = new Set([...(await candidates(db, blocks))].filter((cid) => !kept.has(cid)));
    for (const other of erased)
      for (const cid of await blocksOf(engine, db, workspace, other)) garbage.delete(cid);
    await blocks.delete([...garbage]);
    return garbage.size;
  });
  await run(engine.db, engine.scrub);
  return count;
}
