// Deletes a council, and the blocks that no other council of its workspace reaches.
import { Refusal } from "../core/base/refusal.ts";
import { DEFAULT_WORKSPACE } from "../core/record/council.ts";
import { blocksOf, collect } from "./garbage.ts";
import { logPurge } from "./log/tree.ts";
import { noSuchCouncil } from "./reader.ts";
import type { Engine } from "./sql/engine.ts";
import { isRecent } from "./sql/migrations.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";
import { workspaceOf, workspacesIn } from "./workspaces.ts";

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
  return collect(engine, { workspace, id }, async (db) => {
    await requireStill(db, id);
    // A damaged council can be purged too.
    const own = await blocksOf(engine, db, workspace, id, true);
    if (isRecent(engine)) await logPurge(db, id);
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
