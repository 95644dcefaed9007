// A workspace's monthly limit, which each call must fit in the transaction that reserves it.
import { blockOnMonthlyLimit } from "../core/engine/advance.ts";
import type { Manifest, State } from "../core/record/council.ts";
import { roomFor } from "../core/record/workspace.ts";
import type { Transaction } from "../ledger/transaction.ts";

/** It stops the council if the call can never fit. The lock that it takes has all of the workspace's calls reserve in turn. */
export async function roomThisMonth(
  transaction: Transaction,
  state: State<Manifest>,
  { limit, needed }: { limit: number | null; needed: number },
  now: number,
): Promise<ReturnType<typeof roomFor>> {
  if (limit === null || needed === 0) return "now";
  await transaction.lock(`spending ${transaction.workspace}`);
  const month = await transaction.spending.inMonthOf(now);
  const room = roomFor(needed, month, limit);
  if (room === "none") {
    const stop = blockOnMonthlyLimit(state, { limit, needed, spent: month.micros - month.open });
    await transaction.commit(state.council, stop, now);
  }
  return room;
}
