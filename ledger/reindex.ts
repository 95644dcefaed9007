// Fills in what the councils that an earlier release wrote are found by. It can be cut short, and run by several at once.
import type { Manifest } from "../core/record/council.ts";
import { DamagedBlock } from "./blocks.ts";
import type { Ledger } from "./ledger.ts";
import { readManifest } from "./manifests.ts";

const PAGE = 200;

export async function reindex(ledger: Ledger): Promise<void> {
  async function one({ id, manifest_id }: { id: string; manifest_id: string }): Promise<void> {
    try {
      const own = await ledger.of(id);
      const head: Manifest = await readManifest(own.blocks, manifest_id, "abridged");
      await own.transact(id, (transaction) => transaction.reindex(head));
    } catch (error) {
      // The service still starts, and the verifier names the damage.
      if (!(error instanceof DamagedBlock)) throw error;
    }
  }
  for (let after: string | undefined = ""; after !== undefined;) {
    const rows: { id: string; manifest_id: string }[] = await ledger.engine.db
      .selectFrom("councils")
      .select(["id", "manifest_id"])
      .whereRef("indexed", "<", "revision")
      .where("id", ">", after)
      .orderBy("id")
      .limit(PAGE)
      .execute();
    await Promise.all(rows.map(one));
    after = rows.length < PAGE ? undefined : rows.at(-1)?.id;
  }
}
