import { advance } from "../core/advance.ts";
import type { Position } from "../workflows/messages.ts";
import type { Dependencies } from "./dependencies.ts";

/** Reads the head under the council's lock, so a repeat finds its revisions made and makes no more. */
export function advanceCouncil({ ledger, timings }: Dependencies, id: string): Promise<Position> {
  return ledger.transact(id, async (transaction) => {
    const state = await transaction.state(id);
    for (;;) {
      const now = Date.now();
      const next = advance(state, { now, backOffMs: timings.backOffMs });
      if ("turns" in next) {
        await transaction.notice(state.council);
        const { status, revision, archived } = state.council;
        return { status, revision, archived, turns: next.turns };
      }
      state.council = await transaction.commit(state.council, next.commit, now);
    }
  });
}
