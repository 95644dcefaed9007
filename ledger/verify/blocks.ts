// Stage 1: every block that the root reaches is there, and is what its id says.
import * as dagCbor from "@ipld/dag-cbor";
import { CID } from "multiformats/cid";
import { found, type Finding } from "../../core/record/findings.ts";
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

/** `altered` has the findings on blocks whose id is of our kind, and is not their hash. */
export async function checkBlocks({
  root,
  source,
}: Rooted): Promise<{ findings: Finding[]; altered: Finding[]; order: string[] }> {
  const findings: Finding[] = [];
  const altered: Finding[] = [];
  const order: string[] = [];
  for await (const [cid, own] of depthFirst<[string, Finding[]]>(root, async (id) => {
    const [problems, links] = checkBlock(id, await source(id));
    return [[id, problems], links];
  })) {
    order.push(cid);
    findings.push(...own);
    if (/^baf[ky]rei/.test(cid)) altered.push(...own.filter((one) => one.finding === "block_hash"));
  }
  return { findings, altered, order };
}
