// Fills in what the councils that an earlier release wrote are found by. It can be cut short, and run by several at once.
import type { BlockReader } from "./block-reader.ts";
import { DamagedBlock } from "./blocks.ts";
import { readManifest } from "./manifests.ts";
import { foundBy } from "./search.ts";
import type { Engine } from "./sql/engine.ts";
import { atomically } from "./sql/store.ts";

const PAGE = 500;

export async function reindex(engine: Engine, blocks: BlockReader): Promise<void> {
  for (let after: string | undefined = ""; after !== undefined;) {
    const rows: { id: string; manifest_id: string }[] = await engine.db
      .selectFrom("councils")
      .select(["id", "manifest_id"])
      .whereRef("indexed", "<", "revision")
      .where("id", ">", after)
      .orderBy("id")
      .limit(PAGE)
      .execute();
    if (rows.length === 0) return;
    const heads = await Promise.all(
      rows.map(({ manifest_id }) =>
        readManifest(blocks, manifest_id, "abridged").catch((error: unknown) => {
          // It keeps the words that it had, and the service still starts.
          if (error instanceof DamagedBlock) return [];
          throw error;
        }),
      ),
    );
    await atomically(engine, "everything", async (db) => {
      for (const head of heads.flat()) {
        await db
          .updateTable("councils")
          .set(foundBy(head))
          .where((row) => row.and({ id: head.council_id, revision: head.revision }))
          .execute();
      }
    });
    after = rows.at(-1)?.id;
  }
}
