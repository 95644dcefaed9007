import { BlockReader, type BlockCache } from "./block-reader.ts";
import type { Batch } from "./blocks.ts";
import type { Database } from "./database.ts";

const ROWS_AN_INSERT = 50;

/** Reads and writes blocks through one connection or transaction. */
export class BlockStore extends BlockReader {
  readonly #db: Database;

  constructor(db: Database, cache: BlockCache) {
    super(async (cid) => {
      const row = await db
        .selectFrom("blocks")
        .select("bytes")
        .where("cid", "=", cid)
        .executeTakeFirst();
      return row ? new Uint8Array(row.bytes) : null;
    }, cache);
    this.#db = db;
  }

  async put({ blocks, values }: Batch): Promise<void> {
    const rows = [...blocks].map(([cid, bytes]) => ({
      cid,
      bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
    }));
    for (let at = 0; at < rows.length; at += ROWS_AN_INSERT) {
      await this.#db
        .insertInto("blocks")
        .values(rows.slice(at, at + ROWS_AN_INSERT))
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
    for (const [cid, value] of values)
      this.remember(cid, value, (blocks.get(cid)?.length ?? 0) * 4);
  }

  /** The id of every block, whether or not anything links it. */
  async *ids(): AsyncGenerator<string> {
    for (let after: string | undefined = ""; after !== undefined;) {
      const query = this.#db.selectFrom("blocks").select("cid").where("cid", ">", after);
      const page: { cid: string }[] = await query.orderBy("cid").limit(1000).execute();
      for (const { cid } of page) yield cid;
      after = page.at(-1)?.cid;
    }
  }
}
