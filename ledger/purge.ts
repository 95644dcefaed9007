// Deletes a council, and the blocks that no other council of its workspace reaches.
import * as dagCbor from "@ipld/dag-cbor";
import { Refusal } from "../core/base/refusal.ts";
import { DEFAULT_WORKSPACE } from "../core/record/council.ts";
import { newBlockCache } from "./block-reader.ts";
import type { BlockStore } from "./block-store.ts";
import { DamagedBlock, isRaw, linksIn } from "./blocks.ts";
import { noSuchCouncil, Reader } from "./reader.ts";
import type { Engine } from "./sql/engine.ts";
import { isRecent } from "./sql/migrations.ts";
import { atomically, run } from "./sql/store.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";
import { workspaceOf, workspacesIn } from "./workspaces.ts";

const AT_ONCE = 500;

/** Adds to `marked` all that `roots` reach. It does not go below a block that is marked already. */
async function mark(
  blocks: BlockStore,
  roots: string[],
  marked: Set<string>,
  lenient = false,
): Promise<void> {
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

/**
 * Deletes those of the blocks that `candidates` gives which no council but `id` reaches. The long walk bars no
 * writer; only what they have added meanwhile is walked under the lock.
 */
async function collect(
  engine: Engine,
  { workspace, id }: { workspace: string; id?: string },
  candidates: (db: Database, blocks: BlockStore) => Promise<Iterable<string>>,
): Promise<number> {
  const kept = new Set<string>();
  async function walk(db: Database, before: string[]): Promise<[BlockStore, string[]]> {
    const reader = new Reader(engine, db, newBlockCache(), workspace);
    const others = new Set((await reader.councilIds()).filter((other) => other !== id));
    // What was kept for a council that has been purged since may now be no one's.
    if (before.some((other) => !others.has(other))) kept.clear();
    await mark(reader.blocks, await rootsOf(engine, db, [...others]), kept);
    return [reader.blocks, [...others]];
  }
  const [, walked] = await atomically(engine, "snapshot", (db) => walk(db, []));
  const count = await atomically(engine, "everything", async (db) => {
    const [blocks] = await walk(db, walked);
    const garbage = [...(await candidates(db, blocks))].filter((cid) => !kept.has(cid));
    await blocks.delete(garbage);
    return garbage.length;
  });
  await run(engine.db, engine.scrub);
  return count;
}

async function requireStill(db: Database, id: string): Promise<void> {
  const row = await db.selectFrom("councils").selectAll().where("id", "=", id).executeTakeFirst();
  if (!row) throw noSuchCouncil();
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
  const workspace = (await workspaceOf(engine, id)) ?? DEFAULT_WORKSPACE;
  return collect(engine, { workspace, id }, async (db, blocks) => {
    await requireStill(db, id);
    const own = new Set<string>();
    // A damaged council can be purged too.
    await mark(blocks, await rootsOf(engine, db, [id]), own, true);
    const newer = isRecent(engine) ? (["annex", "words"] as const) : [];
    for (const table of [
      "revisions",
      "calls",
      "commands",
      "callbacks",
      "deliveries",
      ...newer,
    ] as const)
      await db.deleteFrom(table).where("council_id", "=", id).execute();
    if (isRecent(engine))
      await db.updateTable("spending").set({ open: 0 }).where("council_id", "=", id).execute();
    await db.deleteFrom("councils").where("id", "=", id).execute();
    return own;
  });
}

/** A large upload is stored ahead of its command, which may then fail and leave it to no council. */
export async function purgeOrphans(engine: Engine): Promise<number> {
  let count = 0;
  for (const workspace of await workspacesIn(engine)) {
    count += await collect(engine, { workspace }, async (_, blocks) => {
      const all: string[] = [];
      for await (const cid of blocks.ids()) all.push(cid);
      return all;
    });
  }
  return count;
}
