// A pack as blocks. The work on a large one is done in steps, so that other requests are answered meanwhile.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import {
  byId,
  passageCount,
  textBytes,
  type Content,
  type FileFacts,
  type Item,
  type Pack,
  type PackItem,
  type Span,
} from "../core/evidence/pack.ts";
import { itemBlock, packBlock, pageBlock, SPANS_A_PAGE } from "../core/record/blocks.ts";
import type { BlockReader } from "./block-reader.ts";
import {
  CHUNK_BYTES,
  chunkListSchema,
  DamagedBlock,
  isRaw,
  MOST_BYTES,
  type Batch,
} from "./blocks.ts";

/** As `batch.bytes`, a chunk at a time. */
export async function writeBytes(batch: Batch, bytes: Uint8Array, salt?: string): Promise<string> {
  if (bytes.length <= CHUNK_BYTES) return batch.bytes(bytes, salt);
  const chunks: string[] = [];
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
    chunks.push(await yieldToEventLoop(batch.bytes(bytes.subarray(at, at + CHUNK_BYTES))));
  return batch.node(chunkListSchema, { size: bytes.length, chunks, ...(salt && { salt }) });
}

export async function writeContent(
  batch: Batch,
  original: string,
  { file, text, spans }: { file: FileFacts | null; text: Uint8Array; spans: Span[] },
  salt?: string,
): Promise<Content> {
  const passages: string[] = [];
  for (let at = 0; at < spans.length; at += SPANS_A_PAGE) {
    if (at > 0) await yieldToEventLoop();
    passages.push(
      batch.node(pageBlock, { spans: spans.slice(at, at + SPANS_A_PAGE), ...(salt && { salt }) }),
    );
  }
  const links = { original, text: await writeBytes(batch, text, salt), passages };
  return {
    file,
    bytes: Buffer.from(text.buffer, text.byteOffset, text.length),
    spans,
    links,
    ...(salt && { salt }),
  };
}

/** One that a pack has already is stored, and need not be encoded again. */
function writeItem(batch: Batch, item: Item | PackItem): PackItem {
  if ("cid" in item) return item;
  const { id, label, source, as_of, git, content } = item;
  const about = { id, label, source, as_of, ...(git && { git }) };
  const cid = batch.node(itemBlock, { ...about, file: content.file, ...content.links });
  return { ...about, content, cid };
}

export function writePack(batch: Batch, wanted: Item[]): Pack {
  const items = wanted.toSorted(byId).map((item) => writeItem(batch, item));
  return { id: batch.node(packBlock, { items: items.map(({ cid }) => cid) }), items };
}

/** Many passages may carry one header, so a large one could stand for more text than memory holds. */
const MOST_HEADER_BYTES = 4096;

const isInside = ({ start, end }: Pick<Span, "start" | "end">, from: number, to: number): boolean =>
  from <= start && start < end && end <= to;

async function readItem(store: BlockReader, cid: string): Promise<PackItem> {
  const { file, original, text, passages, ...about } = await store.node(itemBlock, cid);
  const [links, { gaps }] = [{ original, text, passages }, store];
  if (gaps && [original, text].some((link) => gaps.has(link))) {
    const content: Content = { file, bytes: Buffer.alloc(0), spans: [], links, isWithheld: true };
    return { ...about, cid, content: gaps.standIn(content, "file", "links", "isWithheld") };
  }
  const bytes = await store.bytes(text);
  const { salt } = isRaw(text) ? {} : await store.node(chunkListSchema, text);
  const spans: Span[] = [];
  for (const page of passages) {
    if (spans.length > 0) await yieldToEventLoop();
    for (const span of (await store.node(pageBlock, page)).spans) {
      const inOrder = isInside(span, spans.at(-1)?.end ?? 0, bytes.length);
      const { header } = span;
      if (!inOrder || (header && !isInside(header, header.end - MOST_HEADER_BYTES, span.start))) {
        throw new DamagedBlock(page, "has a passage that is out of order, or outside its text");
      }
      spans.push(span);
    }
  }
  return { ...about, cid, content: { file, bytes, spans, links, ...(salt && { salt }) } };
}

/** Its prompts, its reply schemas and its text for searching are remembered for as long as it is, so they count too. */
const memoryOf = (pack: Pack): number =>
  500_000 +
  textBytes(pack) * 3 +
  Math.min(textBytes(pack), CHUNK_BYTES) * 5 +
  passageCount(pack) * 200;

/** Saves reading back a pack that was just written. */
export const keepPack = (store: BlockReader, pack: Pack): Promise<Pack> =>
  store.cached("packs", pack.id, () => Promise.resolve([pack, memoryOf(pack)]));

export type ReadItems = Map<string, PackItem>;

/** `read` lets one who holds several packs hold each of their items once. */
export const readPack = (
  store: BlockReader,
  id: string,
  read: ReadItems = new Map(),
): Promise<Pack> =>
  store.cached("packs", id, async () => {
    const pack: Pack = { id, items: [] };
    let size = 0;
    for (const cid of (await store.node(packBlock, id)).items) {
      if (size > CHUNK_BYTES) await yieldToEventLoop();
      const item = read.get(cid) ?? (await readItem(store, cid));
      read.set(cid, item);
      pack.items.push(item);
      size += item.content.bytes.length;
      if (size > MOST_BYTES) throw new DamagedBlock(id, "is larger than a pack can be");
    }
    return [pack, memoryOf(pack)];
  });
