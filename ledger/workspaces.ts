// What is known across workspaces. All else that reads the ledger sees one.
import { DEFAULT_WORKSPACE } from "../core/record/council.ts";
import type { Engine } from "./sql/engine.ts";
import { isRecent } from "./sql/migrations.ts";
import { forIndex } from "./sql/text.ts";

/** Null if there is no such council. */
export async function workspaceOf(engine: Engine, id: string): Promise<string | null> {
  const row = await engine.db
    .selectFrom("councils")
    .select(isRecent(engine) ? "workspace" : "id")
    .where("id", "=", forIndex(id))
    .executeTakeFirst();
  return row ? (row.workspace ?? DEFAULT_WORKSPACE) : null;
}

/** Each that has a council or a block. */
export async function workspacesIn(engine: Engine): Promise<string[]> {
  const { db } = engine;
  if (!isRecent(engine)) return [DEFAULT_WORKSPACE];
  const rows = await db.selectFrom("councils").select("workspace").distinct().execute();
  const names = new Set([DEFAULT_WORKSPACE, ...rows.map(({ workspace }) => workspace)]);
  const prefixed = db
    .selectFrom("blocks")
    .select("cid")
    .where("cid", "like", "%/%")
    .orderBy("cid")
    .limit(1);
  for (let after = ""; ;) {
    const name = (await prefixed.where("cid", ">", after).executeTakeFirst())?.cid.split("/")[0];
    if (name === undefined) return [...names];
    names.add(name);
    after = `${name}/~`;
  }
}
