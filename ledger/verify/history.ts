// Stage 2: reads a whole council, each block through its schema.
import { z } from "zod";
import type { History, RecordedCall } from "../../core/audit/history.ts";
import { formatOf } from "../../core/engine/versions.ts";
import type { Pack } from "../../core/evidence/pack.ts";
import { itemPartIn } from "../../core/protocols/shared/parts.ts";
import { WITHHELD } from "../../core/record/gaps.ts";
import type { BlockReader } from "../block-reader.ts";
import { DamagedBlock, MOST_BYTES } from "../blocks.ts";
import { readChain, readSubmission } from "../manifests.ts";
import { readPack, type ReadItems } from "../packs.ts";

/** Many calls share their texts, so each is decoded once. One that is as `expected` is not kept twice. */
function textReader(store: BlockReader): (cid: string, expected?: string) => Promise<string> {
  const texts = new Map<string, string>();
  let size = 0;
  return async (cid, expected) => {
    let text = texts.get(cid);
    if (text !== undefined) return text;
    const bytes = await store.bytes(cid);
    text =
      expected !== undefined && bytes.equals(Buffer.from(expected)) ? expected : bytes.toString();
    size += text.length;
    if (size > 4 * MOST_BYTES)
      throw new DamagedBlock(cid, "takes the requests past what can be checked");
    texts.set(cid, text);
    return text;
  };
}

const anyObject = z.looseObject({});

function schemaIn(cid: string, text: string): RecordedCall["schema"] {
  try {
    return anyObject.parse(JSON.parse(text));
  } catch {
    throw new DamagedBlock(cid, "is not a JSON Schema");
  }
}

export async function readHistory(store: BlockReader, head: string): Promise<History> {
  const [revisions, { gaps }] = [await readChain(store, head), store];
  const packs = new Map<string, Pack>();
  const read: ReadItems = new Map();
  async function packNamed(id: string): Promise<Pack> {
    const pack = packs.get(id) ?? (await readPack(store, id, read));
    packs.set(id, pack);
    return pack;
  }
  const textOf = textReader(store);
  const calls = new Map<string, RecordedCall>();

  for (const manifest of revisions) {
    const { calls: ids, revision, evidence_pack_id } = manifest;
    const format = formatOf(manifest);
    const itemPart = itemPartIn(format.material);
    await packNamed(evidence_pack_id);
    for (const id of ids) {
      if (calls.has(id)) throw new DamagedBlock(id, "is linked as a call more than once");
      if (gaps?.has(id)) {
        calls.set(
          id,
          gaps.standIn({ id, linked_in: revision, try: 0 } as RecordedCall, "id", "linked_in"),
        );
        continue;
      }
      const block = await store.node(format.blocks.call, id);
      const request = await store.node(format.blocks.request, block.request);
      const items = new Map(
        (await packNamed(block.evidence_pack_id)).items.map((item) => [item.cid, item]),
      );
      const parts = [];
      for (const part of request.parts) {
        if (gaps?.has(part.text)) {
          parts.push(gaps.standIn({ ...part, text: WITHHELD }, "role", "kind", "source"));
          continue;
        }
        const item = revisions[block.revision - 1]?.index
          ? undefined
          : items.get(part.source ?? "");
        parts.push({ ...part, text: await textOf(part.text, item && itemPart(item).text) });
      }
      calls.set(id, {
        ...block,
        id,
        lease_until: null,
        submission:
          block.submission === null ? null : await readSubmission(store, format, block.submission),
        linked_in: revision,
        parts,
        schema: gaps?.has(request.schema)
          ? gaps.standIn({})
          : schemaIn(request.schema, await textOf(request.schema)),
      });
    }
  }
  return { revisions, calls: [...calls.values()].toSorted((a, b) => a.try - b.try), packs, gaps };
}
