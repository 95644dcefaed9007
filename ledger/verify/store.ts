// Verifies what a ledger holds, from its rows and not from any cache.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { found, type Finding } from "../../core/record/findings.ts";
import { withRoot, type Rooted } from "../bundle.ts";
import type { Ledger } from "../ledger.ts";
import type { Reader } from "../reader.ts";
import { checkBlock } from "./blocks.ts";
import type { Trust } from "./trust.ts";
import { NO_KEY, verdictOn, verify, type Verification } from "./verify.ts";

/** SQLite answers at once, so without a pause for each block a large council would hold up every request. */
export const recordOf = async (ledger: Reader, id: string): Promise<Rooted & { head: string }> =>
  withRoot((cid) => yieldToEventLoop(cid).then(ledger.blocks.unchecked), await ledger.root(id));

export interface StoreVerification extends Pick<Verification, "verdict" | "unchecked"> {
  councils: number;
  blocks: number;
  /** A null council is for a block that is damaged, whether or not a council reaches it. */
  findings: (Finding & { council_id: string | null })[];
}

async function verifyWorkspace(
  ledger: Reader,
  { keys }: Trust,
): Promise<Omit<StoreVerification, "verdict">> {
  const findings: StoreVerification["findings"] = [];
  const unchecked = new Set<string>(keys.length === 0 ? [NO_KEY] : []);
  const ids = await ledger.councilIds();
  for (const council_id of ids) {
    const result = await recordOf(ledger, council_id).then(
      (record) => verify(record, { keys }),
      () => ({
        findings: [found("chain_broken", "The store's list of its revisions is gone or damaged.")],
        unchecked: [],
      }),
    );
    for (const finding of result.findings) findings.push({ ...finding, council_id });
    for (const reason of result.unchecked) unchecked.add(reason);
  }

  let blocks = 0;
  const reported = findings.map(({ detail }) => detail);
  for await (const cid of ledger.blocks.ids()) {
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

export async function verifyStore(ledger: Ledger, trust: Trust): Promise<StoreVerification> {
  const all = {
    councils: 0,
    blocks: 0,
    findings: [] as StoreVerification["findings"],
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
