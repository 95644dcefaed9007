// Verifies what a ledger holds, from its rows and not from any cache.
import { LRUCache } from "lru-cache";
import { found, type Finding } from "../../core/record/findings.ts";
import type { BlockSource } from "../block-reader.ts";
import { recordOf } from "../export.ts";
import type { Ledger } from "../ledger.ts";
import { auditLog, type Kept } from "../log/audit.ts";
import { checkBlock } from "./blocks.ts";
import type { Trust } from "./trust.ts";
import { NO_KEY, verdictOn, verify, type Verification } from "./verify.ts";

export interface StoreVerification extends Pick<Verification, "verdict" | "unchecked"> {
  councils: number;
  blocks: number;
  /** The councils whose purge is in the log. */
  purged: string[];
  /** A null council is for a block that is damaged, whether or not a council reaches it. */
  findings: (Finding & { council_id: string | null })[];
}

async function verifyWorkspace(
  ledger: Ledger,
  { keys }: Trust,
): Promise<Omit<StoreVerification, "verdict" | "purged">> {
  const findings: StoreVerification["findings"] = [];
  const unchecked = new Set<string>(keys.length === 0 ? [NO_KEY] : []);
  const ids = await ledger.councilIds();
  // The blocks of councils with no fault need no second look. Past this many, some get one.
  const passed = new LRUCache<string, true>({ max: 100_000 });
  for (const council_id of ids) {
    const read: string[] = [];
    const result = await recordOf(ledger, council_id).then(
      ({ source, ...record }) => {
        // A block is asked for twice: to check it, and to read it.
        const lately = new LRUCache<string, Uint8Array>({ maxSize: 16_000_000 });
        const noting: BlockSource = async (cid) => {
          const known = lately.get(cid);
          if (known) return known;
          read.push(cid);
          const bytes = await source(cid);
          if (bytes) lately.set(cid, bytes, { size: bytes.length + 200 });
          return bytes;
        };
        return verify({ ...record, source: noting }, { keys });
      },
      () => ({
        findings: [found("chain_broken", "The store's list of its revisions is gone or damaged.")],
        unchecked: [],
      }),
    );
    if (result.findings.length === 0) for (const cid of read) passed.set(cid, true);
    for (const finding of result.findings) findings.push({ ...finding, council_id });
    for (const reason of result.unchecked) unchecked.add(reason);
  }

  let blocks = 0;
  const reported = findings.map(({ detail }) => detail);
  for await (const cid of ledger.blocks.ids()) {
    if (passed.has(cid)) {
      blocks++;
      continue;
    }
    const bytes = await ledger.blocks.unchecked(cid);
    // The record of an open call is replaced when the call settles.
    if (!bytes) continue;
    blocks++;
    const [[finding]] = checkBlock(cid, bytes);
    if (finding && !reported.some((detail) => detail.startsWith(finding.detail)))
      findings.push({ ...finding, council_id: null });
  }
  return { councils: ids.length, blocks, findings, unchecked: [...unchecked] };
}

export async function verifyStore(
  ledger: Ledger,
  trust: Trust,
  kept?: Kept,
): Promise<StoreVerification> {
  const { findings: ofLog, purged } = await auditLog(ledger, kept);
  const all = {
    councils: 0,
    blocks: 0,
    findings: ofLog,
    purged,
    unchecked: [] as string[],
  };
  for (const own of await ledger.everyWorkspace()) {
    const { councils, blocks, findings, unchecked } = await verifyWorkspace(own, trust);
    all.councils += councils;
    all.blocks += blocks;
    all.findings = [...all.findings, ...findings];
    all.unchecked = [...new Set([...all.unchecked, ...unchecked])];
  }
  return { verdict: verdictOn(all.findings, all.unchecked), ...all };
}
