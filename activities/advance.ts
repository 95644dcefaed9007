import { advance } from "../core/engine/advance.ts";
import { withSearches } from "../core/engine/look-ups/retrieval.ts";
import { isLarge } from "../core/evidence/pack.ts";
import type { Position } from "../workflows/messages.ts";
import type { Dependencies } from "./dependencies.ts";

/** Reads the head under the council's lock, so a repeat finds its revisions made and makes no more. */
export async function advanceCouncil(
  { ledger, timings }: Dependencies,
  id: string,
): Promise<Position> {
  const { backOffMs } = timings;
  // A large pack is read and searched first, so that the lock is not held meanwhile.
  const pack = await ledger.pack(await ledger.head(id));
  if (isLarge(pack)) await withSearches(await ledger.state(id));
  const position = await ledger.transact(id, async (transaction) => {
    const state = await withSearches(await transaction.state(id));
    for (;;) {
      const now = Date.now();
      const next = advance(state, { now, backOffMs });
      if ("turns" in next) {
        await transaction.notice(state.council);
        const { status, revision, archived } = state.council;
        return { status, revision, archived, turns: next.turns };
      }
      state.council = await transaction.commit(state.council, next.commit, now);
    }
  });
  if (position.status === "complete" && !isLarge(pack)) ledger.blocks.forgetPack(pack.id);
  return position;
}
