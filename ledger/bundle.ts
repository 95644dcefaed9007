// A council as one CAR file. The order is fixed, so one head gives the same bytes every time.
import * as dagCbor from "@ipld/dag-cbor";
import { varint } from "multiformats";
import { CID } from "multiformats/cid";
import { FORMATS } from "../core/engine/versions.ts";
import { erasuresIn, withheldBlock } from "../core/record/annex.ts";
import type { Root } from "../core/record/blocks.ts";
import { NEWEST_FORMAT } from "../core/record/format.ts";
import { Gaps } from "../core/record/gaps.ts";
import { readAnnex } from "./annex.ts";
import { BlockReader, type BlockSource } from "./block-reader.ts";
import { Batch, isRaw, linksIn } from "./blocks.ts";
import { anyRoot, formatNamedIn } from "./formats.ts";

/** A root block's id, and where it and all that it reaches can be read. */
export interface Rooted {
  root: string;
  source: BlockSource;
}

/**
 * A store keeps no root block, since each revision would outdate it, nor the blocks that are made for one bundle, which are in `batch`.
 * The root is of the council's own format, so a head gives the same file in every release; but only the newest has a place for more.
 */
export async function withRoot(
  store: BlockSource,
  fields: Root,
  batch = new Batch(),
): Promise<Rooted & { head: string }> {
  const { head, annex, withheld, proofs } = fields;
  const name = [annex, withheld, proofs].flat().length === 0 && (await formatNamedIn(store, head));
  const { blocks } = FORMATS.find((format) => format.name === name) ?? NEWEST_FORMAT;
  const root = batch.node(blocks.root, fields);
  return { root, head, source: async (cid) => batch.blocks.get(cid) ?? (await store(cid)) };
}

/** What a record says that it leaves out. One that is too damaged to say leaves out nothing. */
export async function gapsIn({ root, source }: Rooted): Promise<Gaps | undefined> {
  const store = new BlockReader(source);
  try {
    const { annex, withheld } = await store.node(anyRoot, root);
    const statements = await Promise.all(withheld.map((id) => store.node(withheldBlock, id)));
    return Gaps.of([...statements, ...erasuresIn(await readAnnex(store, annex))]);
  } catch {
    return undefined;
  }
}

/** Visits each block once, before what it links. `visit` gives a result and the block's links. */
export async function* depthFirst<T>(
  root: string,
  visit: (cid: string) => Promise<[T, links: string[]]>,
  gaps?: Gaps,
): AsyncGenerator<T> {
  const seen = new Set<string>();
  const ahead = [root];
  for (let cid = ahead.pop(); cid !== undefined; cid = ahead.pop()) {
    if (seen.has(cid) || gaps?.has(cid)) continue;
    seen.add(cid);
    const [result, links] = await visit(cid);
    yield result;
    for (const link of links.toReversed()) ahead.push(link);
  }
}

const lengthOf = (size: number): Uint8Array =>
  varint.encodeTo(size, new Uint8Array(varint.encodingLength(size)));

export function carHeader(root: string): Buffer {
  const header = dagCbor.encode({ roots: [CID.parse(root)], version: 1 });
  return Buffer.concat([lengthOf(header.length), header]);
}

/** What stands before a block's bytes. */
export function sectionHead(cid: string, size: number): Buffer {
  const { bytes } = CID.parse(cid);
  return Buffer.concat([lengthOf(bytes.length + size), bytes]);
}

/** Holds one block at a time. It throws at a damaged one, so a bad store never gives a whole file. */
export async function* bundleBytes(record: Rooted): AsyncGenerator<Uint8Array> {
  const { root, source } = record;
  const reader = new BlockReader(source);
  yield carHeader(root);
  yield* depthFirst(
    root,
    async (cid) => {
      const bytes = await reader.get(cid);
      const section = Buffer.concat([sectionHead(cid, bytes.length), bytes]);
      return [section, isRaw(cid) ? [] : linksIn(dagCbor.decode(bytes))];
    },
    await gapsIn(record),
  );
}
