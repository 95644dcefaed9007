// Whether a store can be written. Only a write can tell, since PostgreSQL's disk may be anywhere.
import { randomBytes } from "node:crypto";
import { setFact } from "./facts.ts";
import type { Engine } from "./sql/engine.ts";
import { isRecent } from "./sql/migrations.ts";
import { atomically, FOUND_FULL } from "./sql/store.ts";

const PROBE = "a trial of room";

/** It writes about as much as a small council does, and keeps none of it. */
export async function requireRoom(engine: Engine): Promise<void> {
  if (!isRecent(engine)) return;
  for (const value of [randomBytes(100_000).toString("hex"), null])
    await atomically(engine, { council: PROBE }, (db) => setFact(db, PROBE, value));
  FOUND_FULL.delete(engine.db);
}

/** It costs nothing until a write has failed. */
export const requireRoomAgain = (engine: Engine): Promise<void> =>
  FOUND_FULL.has(engine.db) ? requireRoom(engine) : Promise.resolve();
