import type { Dependencies } from "./dependencies.ts";

/** A date may be further off than a timer can be. */
const LONGEST_WAIT_MS = 365 * 24 * 3600 * 1000;

export async function checkReview(
  { ledger }: Pick<Dependencies, "ledger">,
  id: string,
): Promise<number | null> {
  const now = Date.now();
  const dueAt = await ledger.transact(id, (transaction) => transaction.tellOfReview(id, now));
  return dueAt === null ? null : Math.min(dueAt - now, LONGEST_WAIT_MS);
}
