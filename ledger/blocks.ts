import { createHash } from "node:crypto";
import * as dagCbor from "@ipld/dag-cbor";
import { CID } from "multiformats/cid";
import * as raw from "multiformats/codecs/raw";
import * as Digest from "multiformats/hashes/digest";
import { sha256 } from "multiformats/hashes/sha2";
import { z } from "zod";

const CHUNK_BYTES = 1024 * 1024;

/** A real link in a block, and a string everywhere else. */
export const link = z.codec(
  z.custom<CID>((value) => CID.asCID(value) !== null, "must be a link"),
  z.string(),
  { decode: (cid) => cid.toString(), encode: (text) => CID.parse(text) },
);

export const chunkListSchema = z.strictObject({ size: z.int(), chunks: z.array(link) });

function cidOf(codec: number, bytes: Uint8Array): string {
  const digest = Digest.create(sha256.code, createHash("sha256").update(bytes).digest());
  return CID.createV1(codec, digest).toString();
}

export const isRaw = (cid: string): boolean => CID.parse(cid).code === raw.code;

export class DamagedBlock extends Error {
  constructor(cid: string, what: string) {
    super(`The ledger's block ${cid} ${what}. Restore the store from a backup.`);
  }
}

export function checkHash(cid: string, bytes: Uint8Array): void {
  if (cidOf(CID.parse(cid).code, bytes) !== cid)
    throw new DamagedBlock(cid, "does not match its id");
}

export const decodeBlock = <T>(schema: z.ZodType<T>, bytes: Uint8Array): T =>
  schema.parse(dagCbor.decode(bytes));

/** Blocks that are yet to be stored. */
export class Batch {
  readonly blocks = new Map<string, Uint8Array>();
  /** What the structured blocks were made from, which saves decoding them straight back. */
  readonly values = new Map<string, object>();

  #add(codec: number, bytes: Uint8Array): string {
    const cid = cidOf(codec, bytes);
    this.blocks.set(cid, bytes);
    return cid;
  }

  /** The schema checks the value on its way in, so that nothing unreadable is ever stored. */
  node<T extends object>(schema: z.ZodType<T>, value: T): string {
    const cid = this.#add(dagCbor.code, dagCbor.encode(z.encode(schema, value)));
    this.values.set(cid, value);
    return cid;
  }

  /** One raw block, or for more than 1 MiB a list of them. */
  bytes(bytes: Uint8Array): string {
    if (bytes.length <= CHUNK_BYTES) return this.#add(raw.code, bytes);
    const chunks = Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) }, (_, index) =>
      this.#add(raw.code, bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES)),
    );
    return this.node(chunkListSchema, { size: bytes.length, chunks });
  }
}
