// Takes what a plan names out of the store for good, in one transaction with the annex's entry that says so.
import { setTimeout as sleep } from "node:timers/promises";
import { requireErasable } from "../../core/commands/annex.ts";
import type { LeftOut } from "../../core/record/annex.ts";
import type { Act } from "../../core/record/council.ts";
import { factIn, setFact } from "../facts.ts";
import { blocksOf, collect } from "../garbage.ts";
import type { Ledger } from "../ledger.ts";
import type { Engine } from "../sql/engine.ts";
import { run } from "../sql/store.ts";

const OWED = "a rewrite is owed";

/** Leaves no erased byte in an SQLite store's files. If a crash cuts it short, the next start does it. */
export async function finishErasing({ db, rewrite, scrub }: Engine): Promise<void> {
  if (!(await factIn(db, OWED))) return;
  await db.connection().execute(async (own) => {
    for (const statement of rewrite) await run(own, statement);
  });
  // A reader in another process holds it up.
  while (((await run(db, scrub))[0] as { busy?: number } | undefined)?.busy) await sleep(200);
  await setFact(db, OWED, null);
}

export async function erase(ledger: Ledger, id: string, leftOut: LeftOut, act: Act): Promise<void> {
  const { engine, workspace } = ledger;
  await collect(engine, { workspace, id }, async (db) => {
    const transaction = ledger.transactionOn(db);
    const state = await transaction.journalled(id);
    requireErasable(state);
    if (leftOut.blocks.every((cid) => state.council.gaps?.has(cid))) return [];
    const before = await blocksOf(engine, db, workspace, id);
    await transaction.erase(state.council, { ...act, kind: "erased", ...leftOut });
    await setFact(db, OWED, "yes");
    const after = await blocksOf(engine, db, workspace, id);
    return [...before].filter((cid) => !after.has(cid));
  });
  await ledger.forgetErased();
  await finishErasing(engine);
}
