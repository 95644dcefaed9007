import {
  byId,
  sameContent,
  type Item,
  type Pack,
  type PackItem,
  type Passage,
} from "../core/evidence.ts";
import { splitPassages, type Span } from "../core/passages.ts";
import type { BlockReader } from "./block-reader.ts";
import { DamagedBlock, MOST_BYTES, type Batch } from "./blocks.ts";
import { itemBlock, packBlock, pageBlock, SPANS_A_PAGE } from "./format.ts";

/** Its words are decoded when they are asked for, so that a pack is in memory only once. */
class StoredPassage implements Passage {
  readonly id: string;
  readonly locator: string;
  readonly #span: Span;
  readonly #bytes: Buffer;

  constructor(id: string, span: Span, bytes: Buffer) {
    this.id = id;
    this.locator = span.locator;
    this.#span = span;
    this.#bytes = bytes;
  }

  get text(): string {
    return this.#bytes.toString("utf8", this.#span.start, this.#span.end);
  }
}

function packItem(cid: string, about: Omit<Item, "text">, bytes: Buffer, spans: Span[]): PackItem {
  const { id, label, source, as_of } = about;
  const passages = spans.map((span, index) => new StoredPassage(`${id}.${index + 1}`, span, bytes));
  return {
    cid,
    id,
    label,
    source,
    as_of,
    passages,
    get text() {
      return bytes.toString();
    },
  };
}

function writeItem(batch: Batch, { id, label, source, as_of, text }: Item): PackItem {
  const about = { id, label, source, as_of };
  const bytes = Buffer.from(text);
  const stored = batch.bytes(bytes);
  const spans = splitPassages(text);
  const passages = Array.from({ length: Math.ceil(spans.length / SPANS_A_PAGE) }, (_, page) =>
    batch.node(pageBlock, { spans: spans.slice(page * SPANS_A_PAGE, (page + 1) * SPANS_A_PAGE) }),
  );
  const cid = batch.node(itemBlock, { ...about, original: stored, text: stored, passages });
  return packItem(cid, about, bytes, spans);
}

/** An item that `current` already has keeps its block, however a later release would split it. */
export function writePack(batch: Batch, wanted: Item[], current: PackItem[] = []): Pack {
  const items = wanted
    .toSorted(byId)
    .map(
      (item) =>
        current.find((known) => known.id === item.id && sameContent(known, item)) ??
        writeItem(batch, item),
    );
  return { id: batch.node(packBlock, { items: items.map(({ cid }) => cid) }), items };
}

async function readItem(store: BlockReader, cid: string): Promise<[PackItem, bytes: number]> {
  const block = await store.node(itemBlock, cid);
  const bytes = await store.bytes(block.text);
  const spans: Span[] = [];
  for (const page of block.passages) {
    for (const span of (await store.node(pageBlock, page)).spans) {
      if (
        span.start < (spans.at(-1)?.end ?? 0) ||
        span.end <= span.start ||
        span.end > bytes.length
      ) {
        throw new DamagedBlock(page, "has a passage that is out of order, or outside its text");
      }
      spans.push(span);
    }
  }
  return [packItem(cid, block, bytes, spans), bytes.length];
}

export type ReadItems = Map<string, [PackItem, bytes: number]>;

/** Prompts, keywords and reply schemas are remembered for as long as their pack is, so they count too. */
const SCHEMA_BYTES = 500_000;

/** `read` lets one who holds several packs hold each of their items once. */
export const readPack = (
  store: BlockReader,
  id: string,
  read: ReadItems = new Map(),
): Promise<Pack> =>
  store.cached(`pack ${id}`, async () => {
    const items: PackItem[] = [];
    let size = 0;
    for (const cid of (await store.node(packBlock, id)).items) {
      const [item, bytes] = read.get(cid) ?? (await readItem(store, cid));
      read.set(cid, [item, bytes]);
      items.push(item);
      size += bytes;
      if (size > MOST_BYTES) throw new DamagedBlock(id, "is larger than a pack can be");
    }
    return [{ id, items }, size * 8 + SCHEMA_BYTES];
  });
