import { advance, advanceAtRest, type Advance } from "../core/engine/advance.ts";
import { withSearches } from "../core/engine/look-ups/retrieval.ts";
import { isLarge } from "../core/evidence/pack.ts";
import type { Position } from "../workflows/messages.ts";
import { forCouncil, type Dependencies } from "./dependencies.ts";

/** Reads the head under the council's lock, so a repeat finds its revisions made and makes no more. */
export async function advanceCouncil(dependencies: Dependencies, id: string): Promise<Position> {
  const { ledger, timings } = await forCouncil(dependencies, id);
  const { backOffMs, heartbeatMs } = timings;
  // A large pack is read and searched first, so that the lock is not held meanwhile.
  const seen = await ledger.head(id);
  const pack = seen.status === "in_progress" ? await ledger.pack(seen) : null;
  if (pack && isLarge(pack)) await withSearches(await ledger.state(id));

  const position = await ledger.transact(id, async (transaction) => {
    const head = await transaction.journalled(id);
    async function step(now: number): Promise<Advance> {
      if (head.council.status !== "in_progress") return advanceAtRest(head);
      const state = await withSearches({ ...head, pack: await transaction.pack(head.council) });
      return advance(state, { now, backOffMs, holds: await transaction.paces.heldAt(now) });
    }
    for (;;) {
      const now = Date.now();
      const next = await step(now);
      if ("turns" in next) {
        await transaction.notice(head.council);
        const { status, revision, archived } = head.council;
        return { status, revision, archived, turns: next.turns, heartbeatMs };
      }
      head.council = await transaction.commit(head.council, next.commit, now);
    }
  });
  // A council may rest for months, and a small pack is soon read again.
  if (position.status !== "in_progress" && pack && !isLarge(pack))
    ledger.blocks.forgetPack(pack.id);
  return position;
}
