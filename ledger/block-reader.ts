// Reads blocks from anywhere: a database, a bundle, or a service.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { z } from "zod";
import type { Gaps } from "../core/record/gaps.ts";
import {
  CHUNK_BYTES,
  chunkListSchema,
  DamagedBlock,
  decodeBlock,
  isRaw,
  matches,
  WithheldBlock,
  type Checked,
} from "./blocks.ts";

/** A block's bytes as they are kept, unchecked. */
export type BlockSource = (cid: string) => Promise<Uint8Array | null>;

/**
 * What was made of a block, by its CID. Blocks never change, so nothing here goes stale. Packs are
 * kept apart: they need much room, which the blocks of ended councils would otherwise fill.
 */
export type BlockCache = Record<CacheName, LRUCache<string, object>>;
type CacheName = "blocks" | "packs";

export const newBlockCache = (): BlockCache => ({
  blocks: new LRUCache({ maxSize: 40_000_000 }),
  packs: new LRUCache({ maxSize: 256_000_000 }),
});

export class BlockReader {
  readonly unchecked: BlockSource;
  readonly gaps: Gaps | undefined;
  readonly #cache: BlockCache;

  constructor(source: BlockSource, cache: BlockCache = newBlockCache(), gaps?: Gaps) {
    this.gaps = gaps;
    this.unchecked = source;
    this.#cache = cache;
  }

  /** For one council. It has a cache of its own, since another council may have what this one lacks. */
  without(gaps: Gaps | undefined): BlockReader {
    return gaps ? new BlockReader(this.unchecked, newBlockCache(), gaps) : this;
  }

  /** The exact bytes, checked against their id. */
  async find(cid: string): Promise<Uint8Array | null> {
    if (this.gaps?.has(cid)) throw new WithheldBlock(cid);
    const bytes = await this.unchecked(cid);
    if (bytes && !matches(cid, bytes)) throw new DamagedBlock(cid, "does not match its id");
    return bytes;
  }

  async get(cid: string): Promise<Uint8Array> {
    const bytes = await this.find(cid);
    if (!bytes) throw new DamagedBlock(cid, "is missing");
    return bytes;
  }

  /** An entry counts for at most half of its cache, so that even the largest pack is read only once. */
  protected remember(key: string, value: object, size: number, name: CacheName = "blocks"): void {
    const cache = this.#cache[name];
    cache.set(key, value, { size: Math.min(size + 500, cache.maxSize / 2) });
  }

  /** Lets go of its prompts and reply schemas too, which are most of its memory. */
  forgetPack(id: string): void {
    this.#cache.packs.delete(id);
  }

  /** `make` also gives about how many bytes of memory its value holds on to. */
  async cached<T extends object>(
    name: CacheName,
    key: string,
    make: () => Promise<[T, number]>,
  ): Promise<T> {
    const known = this.#cache[name].get(key);
    if (known) return known as T;
    const [value, size] = await make();
    this.remember(key, value, size, name);
    return value;
  }

  async node<T extends object>(schema: z.ZodType<T>, cid: string): Promise<T> {
    const recalled = (): T | undefined => {
      const known = this.#cache.blocks.get(cid) as Checked | undefined;
      // A forged record may link one block as two different things.
      return known?.schema === schema ? (known.value as T) : undefined;
    };
    const known = recalled();
    if (known) return known;
    const bytes = await this.get(cid);
    // Manifests that are read together share many of their blocks.
    const meanwhile = recalled();
    if (meanwhile) return meanwhile;
    const value = decodeBlock(schema, cid, bytes);
    this.remember(cid, { schema, value } satisfies Checked, bytes.length * 4);
    return value;
  }

  async bytes(cid: string): Promise<Buffer> {
    if (isRaw(cid)) return Buffer.from(await this.get(cid));
    const { size, chunks } = await this.node(chunkListSchema, cid);
    const whole = Buffer.alloc(size);
    for (const [index, id] of chunks.entries()) {
      const [chunk, at] = [await this.get(id), index * CHUNK_BYTES];
      if (!isRaw(id) || chunk.length !== Math.min(CHUNK_BYTES, size - at)) {
        throw new DamagedBlock(cid, "lists a chunk of the wrong size or kind");
      }
      whole.set(chunk, at);
      await yieldToEventLoop();
    }
    return whole;
  }
}
