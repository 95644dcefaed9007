// Fills in what the councils that an earlier release wrote are found by. It can be cut short, and run by several at once.
import { Refusal } from "../core/base/refusal.ts";
import { DamagedBlock } from "./blocks.ts";
import type { Ledger } from "./ledger.ts";

const PAGE = 200;

export async function reindex(ledger: Ledger): Promise<void> {
  async function one({ id }: { id: string }): Promise<void> {
    try {
      const own = await ledger.of(id);
      const head = await own.head(id, "abridged");
      await own.transact(id, (transaction) => transaction.reindex(head));
    } catch (error) {
      // The service still starts, and the verifier names the damage. Or it was purged meanwhile.
      if (!(error instanceof DamagedBlock || error instanceof Refusal)) throw error;
    }
  }
  for (let after: string | undefined = ""; after !== undefined;) {
    const rows: { id: string }[] = await ledger.engine.db
      .selectFrom("councils")
      .select("id")
      .whereRef("indexed", "<", "revision")
      .where("id", ">", after)
      .orderBy("id")
      .limit(PAGE)
      .execute();
    await Promise.all(rows.map(one));
    after = rows.length < PAGE ? undefined : rows.at(-1)?.id;
  }
}
