// Stage 2: reads a whole council, each block through its schema.
import { z } from "zod";
import type { History, RecordedCall } from "../../core/audit/history.ts";
import type { Pack } from "../../core/evidence.ts";
import type { BlockReader } from "../block-reader.ts";
import { DamagedBlock, MOST_BYTES } from "../blocks.ts";
import { callBlock, requestBlock } from "../format.ts";
import { readChain, readSubmission } from "../manifests.ts";
import { readPack } from "../packs.ts";

/** Many calls share their texts, so each is decoded once. */
function textReader(store: BlockReader): (cid: string) => Promise<string> {
  const texts = new Map<string, string>();
  let size = 0;
  return async (cid) => {
    let text = texts.get(cid);
    if (text !== undefined) return text;
    text = (await store.bytes(cid)).toString();
    size += text.length;
    if (size > 4 * MOST_BYTES)
      throw new DamagedBlock(cid, "takes the requests past what can be checked");
    texts.set(cid, text);
    return text;
  };
}

function schemaIn(cid: string, text: string): RecordedCall["schema"] {
  try {
    return z.looseObject({}).parse(JSON.parse(text));
  } catch {
    throw new DamagedBlock(cid, "is not a JSON Schema");
  }
}

export async function readHistory(store: BlockReader, head: string): Promise<History> {
  const revisions = await readChain(store, head);
  const textOf = textReader(store);
  const calls: RecordedCall[] = [];
  for (const { calls: ids, revision } of revisions) {
    for (const id of ids) {
      const block = await store.node(callBlock, id);
      const request = await store.node(requestBlock, block.request);
      const parts = [];
      for (const part of request.parts) parts.push({ ...part, text: await textOf(part.text) });
      calls.push({
        ...block,
        id,
        lease_until: null,
        submission:
          block.submission === null ? null : await readSubmission(store, block.submission),
        linked_in: revision,
        parts,
        schema: schemaIn(request.schema, await textOf(request.schema)),
      });
    }
  }
  const packs = new Map<string, Pack>();
  const holders = [...revisions, ...calls];
  for (const id of new Set(holders.map((one) => one.evidence_pack_id))) {
    packs.set(id, await readPack(store, id));
  }
  return { revisions, calls, packs };
}
