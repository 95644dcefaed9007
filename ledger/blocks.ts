import { createHash } from "node:crypto";
import * as dagCbor from "@ipld/dag-cbor";
import { CID } from "multiformats/cid";
import * as raw from "multiformats/codecs/raw";
import * as Digest from "multiformats/hashes/digest";
import { sha256 } from "multiformats/hashes/sha2";
import { z } from "zod";
import { link, textOfLink } from "../core/base/link.ts";
import { fieldErrors, parseOptions } from "../core/base/refusal.ts";

export const CHUNK_BYTES = 1024 * 1024;

/** Chunks may repeat, so a small block could otherwise stand for more bytes than memory holds. */
export const MOST_BYTES = 256 * CHUNK_BYTES;

export const chunkListSchema = z
  .strictObject({
    size: z.int().nonnegative().max(MOST_BYTES),
    chunks: z.array(link),
    salt: z.string().optional(),
  })
  .refine(
    ({ size, chunks }) => chunks.length === Math.ceil(size / CHUNK_BYTES),
    "has the wrong number of chunks",
  );

function cidOf(codec: number, bytes: Uint8Array): string {
  const digest = Digest.create(sha256.code, createHash("sha256").update(bytes).digest());
  return textOfLink(CID.createV1(codec, digest));
}

/** Every raw CID of ours starts so in base32. */
export const isRaw = (cid: string): boolean => cid.startsWith("bafkrei");

export class DamagedBlock extends Error {
  readonly cid: string;
  readonly what: string;

  constructor(cid: string, what: string) {
    super(
      `The ledger's block ${cid} ${what}. Run \`council verify --store\`, and restore a backup.`,
    );
    this.cid = cid;
    this.what = what;
  }
}

/** One that a record says is left out, where nothing can stand in for it. */
export class WithheldBlock extends DamagedBlock {
  constructor(cid: string) {
    super(cid, "is withheld, and is of a kind that cannot be");
  }
}

/** Unreadable, as a damaged block is, but with another remedy. */
export class NewerBlock extends DamagedBlock {
  constructor(cid: string, format: string) {
    super(cid, `is of the format ${format}`);
    this.message = `The council is of the format ${format}, which is newer than this release knows. Upgrade Council.`;
  }
}

export const matches = (cid: string, bytes: Uint8Array): boolean =>
  cidOf(isRaw(cid) ? raw.code : dagCbor.code, bytes) === cid;

export function decodeBlock<T>(schema: z.ZodType<T>, cid: string, bytes: Uint8Array): T {
  if (isRaw(cid)) throw new DamagedBlock(cid, "is raw, where DAG-CBOR belongs");
  const { data, error } = schema.safeParse(dagCbor.decode(bytes), parseOptions);
  if (!error) return data;
  const [first] = fieldErrors(error);
  throw new DamagedBlock(
    cid,
    `does not fit its schema at ${first?.pointer || "/"} (${first?.detail})`,
  );
}

/** A value that no block can hold. Trying again cannot help. */
export class UnstorableValue extends Error {}

function encodeBlock<T>(schema: z.ZodType<T>, value: T): Uint8Array {
  try {
    return dagCbor.encode(z.encode(schema, value));
  } catch (error) {
    const [first] = error instanceof z.ZodError ? fieldErrors(error) : [];
    const why = first ? `${first.pointer || "/"}: ${first.detail}` : (error as Error).message;
    throw new UnstorableValue(`The record's format cannot hold a value (${why}).`);
  }
}

/** In the order in which they are encoded. */
export function linksIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return [];
  return value instanceof CID ? [textOfLink(value)] : Object.values(value).flatMap(linksIn);
}

/** A block's value, and the schema that it is known to fit. */
export interface Checked {
  schema: z.ZodType;
  value: object;
}

/** Blocks that are yet to be stored. */
export class Batch {
  readonly blocks = new Map<string, Uint8Array>();
  /** What the structured blocks were made from, which saves decoding them straight back. */
  readonly values = new Map<string, Checked>();

  /** Storing it takes long enough to hold up other work. */
  get isLarge(): boolean {
    return [...this.blocks.values()].reduce((sum, { length }) => sum + length, 0) > 200_000;
  }

  #add(codec: number, bytes: Uint8Array): string {
    const cid = cidOf(codec, bytes);
    this.blocks.set(cid, bytes);
    return cid;
  }

  /** The schema checks the value on its way in, so that nothing unreadable is ever stored. */
  node<T extends object>(schema: z.ZodType<T>, value: T): string {
    const cid = this.#add(dagCbor.code, encodeBlock(schema, value));
    // An earlier format's codec may leave fields out, so its block does not read back as it was given.
    if (!(schema instanceof z.ZodCodec)) this.values.set(cid, { schema, value });
    return cid;
  }

  /** One raw block, or for more than 1 MiB a list of them. With a salt it is always a list, whose id then tells nothing of them. */
  bytes(bytes: Uint8Array, salt?: string): string {
    if (bytes.length <= CHUNK_BYTES && !salt) return this.#add(raw.code, bytes);
    const chunks = Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) }, (_, index) =>
      this.#add(raw.code, bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES)),
    );
    return this.node(chunkListSchema, { size: bytes.length, chunks, ...(salt && { salt }) });
  }
}
