import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import DataLoader from "dataloader";
import { CompiledQuery } from "kysely";
import { DEFAULT_WORKSPACE } from "../core/record/council.ts";
import { BlockReader, type BlockCache, type BlockSource } from "./block-reader.ts";
import type { Batch } from "./blocks.ts";
import type { Database, Tables } from "./sql/tables.ts";

const ROWS_AN_INSERT = 200;
const BYTES_AN_INSERT = 1_100_000;

type Row = Tables["blocks"];

/** The blocks that are asked for at one moment, such as all that a manifest links, come in one query. */
function sourceOn(db: Database, prefix: string): BlockSource {
  async function fetchAll(cids: readonly string[]): Promise<(Uint8Array | null)[]> {
    const wanted = [...new Set(cids)];
    // Written out, since building so short and common a query would take longer than running it.
    const places = wanted.map((_, at) => `$${at + 1}`).join();
    const query = CompiledQuery.raw(
      `select cid, bytes from blocks where cid in (${places})`,
      wanted,
    );
    const { rows } = await db.executeQuery<Row>(query);
    const found = new Map(rows.map(({ cid, bytes }) => [cid, new Uint8Array(bytes)]));
    return cids.map((cid) => found.get(cid) ?? null);
  }
  const loader = new DataLoader(fetchAll, { cache: false, maxBatchSize: 500 });
  return (cid) => loader.load(prefix + cid);
}

/** One workspace's blocks, through one connection or transaction. Workspaces share none, so none can tell what another holds. */
export class BlockStore extends BlockReader {
  readonly #db: Database;
  readonly #prefix: string;

  constructor(db: Database, cache: BlockCache, workspace: string) {
    const prefix = workspace === DEFAULT_WORKSPACE ? "" : `${workspace}/`;
    super(sourceOn(db, prefix), cache);
    this.#prefix = prefix;
    this.#db = db;
  }

  /** Those of the blocks that are not stored yet. It asks only if that may save sending much. */
  async #unstored(blocks: Row[]): Promise<Row[]> {
    if (blocks.reduce((sum, { bytes }) => sum + bytes.length, 0) <= BYTES_AN_INSERT) return blocks;
    const stored = new Set<string>();
    for (let at = 0; at < blocks.length; at += 500) {
      const cids = blocks.slice(at, at + 500).map(({ cid }) => cid);
      const rows = await this.#db
        .selectFrom("blocks")
        .select("cid")
        .where("cid", "in", cids)
        .execute();
      for (const { cid } of rows) stored.add(cid);
    }
    return blocks.filter(({ cid }) => !stored.has(cid));
  }

  /** Outside a transaction each insert is its own, so that a large batch holds nothing up for long. */
  async put({ blocks, values }: Batch): Promise<void> {
    const rows = await this.#unstored(
      [...blocks].map(([cid, bytes]) => ({
        cid: this.#prefix + cid,
        bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
      })),
    );
    while (rows.length > 0) {
      let size = 0;
      const fitting = rows
        .slice(0, ROWS_AN_INSERT)
        .filter(({ bytes }) => (size += bytes.length) <= BYTES_AN_INSERT);
      await this.#db
        .insertInto("blocks")
        .values(rows.splice(0, Math.max(1, fitting.length)))
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      if (rows.length > 0) await yieldToEventLoop();
    }
    for (const [cid, value] of values)
      this.remember(cid, value, (blocks.get(cid)?.length ?? 0) * 4);
  }

  async delete(cids: string[]): Promise<void> {
    for (let at = 0; at < cids.length; at += 500) {
      const keys = cids.slice(at, at + 500).map((cid) => this.#prefix + cid);
      await this.#db.deleteFrom("blocks").where("cid", "in", keys).execute();
    }
  }

  /** The id of every block, whether or not anything links it. */
  async *ids(): AsyncGenerator<string> {
    const prefix = this.#prefix;
    const all = this.#db.selectFrom("blocks").select("cid").orderBy("cid").limit(1000);
    const own = prefix ? all.where("cid", "<", `${prefix}~`) : all.where("cid", "not like", "%/%");
    for (let after: string | undefined = prefix; after !== undefined;) {
      const page: { cid: string }[] = await own.where("cid", ">", after).execute();
      for (const { cid } of page) yield cid.slice(prefix.length);
      after = page.at(-1)?.cid;
    }
  }
}
