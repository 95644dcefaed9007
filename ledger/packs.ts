import { byId, sameContent, type Item, type Pack, type PackItem } from "../core/evidence.ts";
import { splitPassages, type Span } from "../core/passages.ts";
import type { BlockStore } from "./block-store.ts";
import type { Batch } from "./blocks.ts";
import { itemBlock, packBlock } from "./format.ts";

function packItem(cid: string, about: Omit<Item, "text">, text: Buffer, spans: Span[]): PackItem {
  const { id, label, source, as_of } = about;
  const passages = spans.map(({ start, end, locator }, index) => ({
    id: `${id}.${index + 1}`,
    locator,
    text: text.toString("utf8", start, end),
  }));
  return { cid, id, label, source, as_of, text: text.toString(), passages };
}

function writeItem(batch: Batch, { id, label, source, as_of, text }: Item): PackItem {
  const about = { id, label, source, as_of };
  const bytes = Buffer.from(text);
  const stored = batch.bytes(bytes);
  const passages = splitPassages(text);
  const cid = batch.node(itemBlock, { ...about, original: stored, text: stored, passages });
  return packItem(cid, about, bytes, passages);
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

async function readItem(store: BlockStore, cid: string): Promise<PackItem> {
  const block = await store.node(itemBlock, cid);
  return packItem(cid, block, await store.bytes(block.text), block.passages);
}

/** Prompts, keywords and reply schemas are remembered for as long as their pack is, so they count too. */
const SCHEMA_BYTES = 500_000;

export const readPack = (store: BlockStore, id: string): Promise<Pack> =>
  store.cached(`pack ${id}`, async () => {
    const block = await store.node(packBlock, id);
    const items = await Promise.all(block.items.map((cid) => readItem(store, cid)));
    return [{ id, items }, items.reduce((sum, item) => sum + item.text.length * 10, SCHEMA_BYTES)];
  });
