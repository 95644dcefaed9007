// Stage 1: every block that the root reaches is there, and is what its id says.
import * as dagCbor from "@ipld/dag-cbor";
import { CID } from "multiformats/cid";
import { itemBlock, packBlock } from "../../core/record/blocks.ts";
import { found, type Finding } from "../../core/record/findings.ts";
import type { Gaps } from "../../core/record/gaps.ts";
import { BlockReader, type BlockSource } from "../block-reader.ts";
import { isRaw, linksIn, matches } from "../blocks.ts";
import { depthFirst, type Rooted } from "../bundle.ts";

const [MOST_BYTES, MOST_DEPTH] = [8 * 1024 * 1024, 64];

function withinBounds(value: unknown, depth = 1): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "bigint";
  if (value instanceof Uint8Array || value instanceof CID) return true;
  return (
    depth <= MOST_DEPTH && Object.values(value).every((inner) => withinBounds(inner, depth + 1))
  );
}

/** The decoder is lenient, so a block is canonical only if it encodes back to the same bytes. */
function canonicalLinks(bytes: Uint8Array): string[] | null {
  if (bytes.length > MOST_BYTES) return null;
  try {
    const value: unknown = dagCbor.decode(bytes);
    return withinBounds(value) && Buffer.compare(dagCbor.encode(value), bytes) === 0
      ? linksIn(value)
      : null;
  } catch {
    return null;
  }
}

export function checkBlock(cid: string, bytes: Uint8Array | null): [Finding[], links: string[]] {
  if (!bytes) return [[found("block_missing", `Block ${cid} is missing.`)], []];
  if (!matches(cid, bytes))
    return [[found("block_hash", `Block ${cid} does not match its id.`)], []];
  const links = isRaw(cid) ? [] : canonicalLinks(bytes);
  return links
    ? [[], links]
    : [[found("block_form", `Block ${cid} is not canonical DAG-CBOR.`)], []];
}

/** Such as " It is part of the item E2 (plan.md).", if the block is evidence. Its parents have passed their checks. */
async function ownerOf(
  cid: string,
  parents: Map<string, string>,
  source: BlockSource,
): Promise<string> {
  const reader = new BlockReader(source);
  for (let [child, id] = [cid, parents.get(cid)]; id; [child, id] = [id, parents.get(id)]) {
    const item = await reader.node(itemBlock, id).catch(() => null);
    if (item)
      return ` It is part of the item ${item.id}${item.file ? ` (${item.file.name})` : ""}.`;
    const pack = await reader.node(packBlock, id).catch(() => null);
    if (pack)
      return ` It describes item ${pack.items.indexOf(child) + 1} of the ${pack.items.length} in a pack.`;
  }
  return "";
}

/** Naming an owner reads a chain of blocks, which a forged bundle could make long for every finding. */
const MOST_NAMED = 20;

export interface BlockChecks {
  findings: Finding[];
  /** The blocks that those are on. */
  failed: Set<string>;
  /** The findings on blocks whose id is of our kind, and is not their hash. */
  altered: Finding[];
  order: string[];
}

export async function checkBlocks({ root, source }: Rooted, gaps?: Gaps): Promise<BlockChecks> {
  const checks: BlockChecks = { findings: [], failed: new Set(), altered: [], order: [] };
  const parents = new Map<string, string>();
  for await (const [cid, finding] of depthFirst<[string, Finding | undefined]>(
    root,
    async (id) => {
      const [[problem], links] = checkBlock(id, await source(id));
      for (const link of links) if (!parents.has(link)) parents.set(link, id);
      return [[id, problem], links];
    },
    gaps,
  )) {
    checks.order.push(cid);
    if (!finding) continue;
    if (checks.failed.size < MOST_NAMED) finding.detail += await ownerOf(cid, parents, source);
    checks.findings.push(finding);
    checks.failed.add(cid);
    if (finding.finding === "block_hash" && /^baf[ky]rei/.test(cid)) checks.altered.push(finding);
  }
  return checks;
}
