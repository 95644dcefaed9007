// Which other councils of a workspace hold an item.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { erasuresIn } from "../../core/record/annex.ts";
import { packBlock, type ManifestBlock } from "../../core/record/blocks.ts";
import { anyManifest } from "../formats.ts";
import type { Reader } from "../reader.ts";
import { isSameItem } from "./plan.ts";
import { itemAt, type ItemBlock } from "./survey.ts";
import { Gaps } from "../../core/record/gaps.ts";

/** In any revision. It reads every manifest of the workspace, since an item is erased too seldom to keep an index for. */
export async function holdersOf(
  ledger: Reader,
  but: string,
  versions: ItemBlock[],
): Promise<string[]> {
  async function holds(id: string): Promise<boolean> {
    const gaps = Gaps.of(erasuresIn(await ledger.annexes.of(id)));
    const [packs, blocks] = [new Set<string>(), ledger.blocks.without(gaps)];
    for (let cid: string | null = (await ledger.root(id)).head; cid !== null;) {
      const manifest: ManifestBlock = await blocks.node(anyManifest, cid);
      packs.add(manifest.evidence_pack_id);
      cid = manifest.parent_manifest_id;
    }
    for (const pack of packs) {
      const items = await Promise.all(
        (await blocks.node(packBlock, pack)).items.map((cid) => itemAt(blocks, cid)),
      );
      if (
        items.some((item) => !gaps?.has(item.text) && versions.some((one) => isSameItem(one, item)))
      )
        return true;
    }
    return false;
  }
  const holders: string[] = [];
  // SQLite answers at once, so without a pause this would hold up every request.
  for (const id of await ledger.councilIds())
    if (id !== but && (await yieldToEventLoop(id).then(holds))) holders.push(id);
  return holders;
}
