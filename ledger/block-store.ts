import { LRUCache } from "lru-cache";
import type { z } from "zod";
import {
  checkHash,
  chunkListSchema,
  DamagedBlock,
  decodeBlock,
  isRaw,
  type Batch,
} from "./blocks.ts";
import type { Database } from "./database.ts";

/** What was made of a block, by its CID. Blocks never change, so nothing here goes stale. */
export type BlockCache = LRUCache<string, object>;

/** An entry counts for at most half of this, so that even the largest pack is read only once. */
const CACHE_BYTES = 256_000_000;

export const newBlockCache = (): BlockCache => new LRUCache({ maxSize: CACHE_BYTES });

const ROWS_AN_INSERT = 50;

/** Reads and writes blocks through one connection or transaction. */
export class BlockStore {
  readonly #db: Database;
  readonly #cache: BlockCache;

  constructor(db: Database, cache: BlockCache) {
    this.#db = db;
    this.#cache = cache;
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
      this.#remember(cid, value, (blocks.get(cid)?.length ?? 0) * 4);
  }

  /** The exact bytes, checked against their id. */
  async find(cid: string): Promise<Uint8Array | null> {
    const query = this.#db.selectFrom("blocks").select("bytes").where("cid", "=", cid);
    const row = await query.executeTakeFirst();
    if (!row) return null;
    const bytes = new Uint8Array(row.bytes);
    checkHash(cid, bytes);
    return bytes;
  }

  async #get(cid: string): Promise<Uint8Array> {
    const bytes = await this.find(cid);
    if (!bytes) throw new DamagedBlock(cid, "is missing");
    return bytes;
  }

  #remember(key: string, value: object, size: number): void {
    this.#cache.set(key, value, { size: Math.min(size + 500, CACHE_BYTES / 2) });
  }

  /** `make` also gives about how many bytes of memory its value holds on to. */
  async cached<T extends object>(key: string, make: () => Promise<[T, number]>): Promise<T> {
    const known = this.#cache.get(key);
    if (known) return known as T;
    const [value, size] = await make();
    this.#remember(key, value, size);
    return value;
  }

  node<T extends object>(schema: z.ZodType<T>, cid: string): Promise<T> {
    return this.cached(cid, async () => {
      const bytes = await this.#get(cid);
      return [decodeBlock(schema, bytes), bytes.length * 4];
    });
  }

  async bytes(cid: string): Promise<Buffer> {
    const chunks = isRaw(cid) ? [cid] : (await this.node(chunkListSchema, cid)).chunks;
    return Buffer.concat(await Promise.all(chunks.map((chunk) => this.#get(chunk))));
  }
}
