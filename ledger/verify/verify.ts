// The verifier, in the stages of docs/record.md. It needs no service and no database.
import { audit } from "../../core/audit/audit.ts";
import { unaudited } from "../../core/audit/rulings.ts";
import { summaryOf, type Summary } from "../../core/audit/summary.ts";
import { receiptBlock, type Receipt, type Root } from "../../core/record/blocks.ts";
import type { Manifest } from "../../core/record/council.ts";
import { found, foundIf, type Finding } from "../../core/record/findings.ts";
import { readAnnex } from "../annex.ts";
import { BlockReader } from "../block-reader.ts";
import { DamagedBlock } from "../blocks.ts";
import type { Rooted } from "../bundle.ts";
import { NotABundle, openBundle, type BundleFile } from "../bundle-file.ts";
import { anyLaterRoot, anyRoot, newerFormatOf } from "../formats.ts";
import { checkAnnex } from "./annex.ts";
import { checkBlocks, type BlockChecks } from "./blocks.ts";
import { checkChain, checkReceipts, checkSignatures } from "./chain.ts";
import { readHistory } from "./history.ts";
import type { Trust } from "./trust.ts";

export interface Verification {
  verdict: "sound" | "intact" | "faulty";
  findings: Finding[];
  /** What could not be checked, and why. */
  unchecked: string[];
  /** The keys that the receipts name. */
  signed_by: string[];
  /** What the record says. Null if it is too damaged to say anything. */
  summary: Summary | null;
}

export const NO_KEY = "No key was given, so anyone could have made this record.";

export function verdictOn(findings: Finding[], unchecked: string[]): Verification["verdict"] {
  if (findings.length > 0) return "faulty";
  return unchecked.length > 0 ? "intact" : "sound";
}

const unreadable = (findings: Finding[]): Verification => ({
  verdict: "faulty",
  findings,
  unchecked: [],
  signed_by: [],
  summary: null,
});

const tooNew = (format: string, checked: string): string =>
  `The record is of the format ${format}, which is newer than this release knows, so it is unchecked but for ${checked}. Upgrade Council to check it.`;

function checkHead(head: string, trust: Trust, revisions?: Manifest[]): Finding[] {
  const earlier = revisions?.find(({ manifest_id }) => manifest_id === trust.head);
  const instead = earlier
    ? `. ${trust.head} is revision ${earlier.revision} of this chain, which goes on to ${revisions?.length}.`
    : `, and ${trust.head} is not${revisions ? " in this chain" : ""}.`;
  return foundIf((trust.head ?? head) !== head, "wrong_head", `The head is ${head}${instead}`);
}

/** What could be made of a record. The verdict follows from it. */
type Checked = Omit<Verification, "verdict">;

/** The receipts that this release can read, and the format of any that it cannot. */
async function readReceipts(
  store: BlockReader,
  ids: string[],
): Promise<[Receipt[], newer: string | null]> {
  const formats = await Promise.all(ids.map((id) => newerFormatOf("receipt", store.unchecked, id)));
  const known = ids.filter((_, at) => formats[at] === null);
  return [
    await Promise.all(known.map((id) => store.node(receiptBlock, id))),
    formats.find(Boolean) ?? null,
  ];
}

/** `isWhole` is false if blocks are left out, as a newer bundle may do. */
async function checkContent(
  store: BlockReader,
  { head, receipts: ids, annex: entryIds }: Root,
  trust: Trust,
  isWhole: boolean,
): Promise<Checked> {
  const [receipts, newerReceipt] = await readReceipts(store, ids);
  const newerHead = await newerFormatOf("manifest", store.unchecked, head);
  const annex = await readAnnex(store, entryIds);
  const signed_by = [...new Set([...receipts, ...annex].map(({ key }) => key))];
  const unchecked = [
    ...(newerHead ? [tooNew(newerHead, "its blocks' hashes and its signatures")] : []),
    ...(newerReceipt ? [tooNew(newerReceipt, "what does not rest on those receipts")] : []),
  ];
  // One that cannot be read may be the receipt that seems to be missing.
  const counts = ({ finding }: Finding): boolean => !newerReceipt || finding !== "receipt_missing";
  if (newerHead || !isWhole) {
    const findings = [...checkSignatures(head, receipts, trust.keys), ...checkHead(head, trust)];
    return { findings: findings.filter(counts), unchecked, signed_by, summary: null };
  }

  const history = await readHistory(store, head);
  const { revisions } = history;
  const broken = checkChain(revisions);
  if (broken.length > 0) return unreadable(broken);
  const findings = [
    ...checkReceipts(revisions, receipts, trust.keys).filter(counts),
    ...checkHead(head, trust, revisions),
    ...revisions.slice(-1).flatMap((last) => checkAnnex(last, annex, trust.keys)),
    ...(await audit(history)),
  ];
  return {
    findings,
    unchecked: [...unchecked, ...unaudited(history)],
    signed_by,
    summary: summaryOf(history, annex),
  };
}

/**
 * A later format may leave blocks out, or lay them out otherwise. But none lets a block differ from its id, and
 * what its root says of the head and the receipts is checked as ever. So relabelling a file hides no finding.
 */
async function checkNewerBundle(
  record: Rooted,
  format: string,
  blocks: BlockChecks,
  trust: Trust,
): Promise<Checked> {
  const reason = tooNew(format, "what it shares with the formats before it");
  const store = new BlockReader(record.source);
  const root = await store.node(anyLaterRoot, record.root).catch(() => null);
  const isReadable = root && root.receipts.every((id) => !blocks.failed.has(id));
  const checked =
    blocks.altered.length === 0 && isReadable
      ? await checkContent(store, root, trust, blocks.failed.size === 0)
      : unreadable([...blocks.altered, ...(root ? checkHead(root.head, trust) : [])]);
  return { ...checked, unchecked: [reason, ...checked.unchecked] };
}

async function check(record: Rooted | BundleFile, trust: Trust): Promise<Checked> {
  const { root, source } = record;
  const blocks = await checkBlocks(record);
  const newer = !blocks.failed.has(root) && (await newerFormatOf("bundle", source, root));
  if (newer) return checkNewerBundle(record, newer, blocks, trust);
  if (blocks.findings.length > 0) return unreadable(blocks.findings);
  const difference = "differenceFrom" in record && record.differenceFrom(blocks.order);
  if (difference)
    return unreadable([
      found("bundle_format", `The file is not as it was exported. ${difference}`),
    ]);
  const store = new BlockReader(source);
  return checkContent(store, await store.node(anyRoot, root), trust, true);
}

export async function verify(record: Rooted | BundleFile, trust: Trust): Promise<Verification> {
  const checked = await check(record, trust).catch((error: unknown) => {
    if (!(error instanceof DamagedBlock)) throw error;
    return unreadable([found("block_schema", `Block ${error.cid} ${error.what}.`)]);
  });
  const { findings, signed_by, summary } = checked;
  const lacksKey = trust.keys.length === 0 && (summary !== null || findings.length === 0);
  const unchecked = [...(lacksKey ? [NO_KEY] : []), ...checked.unchecked];
  return { verdict: verdictOn(findings, unchecked), findings, unchecked, signed_by, summary };
}

/** `then` may read the bundle while it is open. It gets null for a file that is none. */
export async function verifyFile<T = Verification>(
  path: string,
  trust: Trust,
  then: (verification: Verification, bundle: BundleFile | null) => T | Promise<T> = (result) =>
    result as T,
): Promise<T> {
  let bundle: BundleFile;
  try {
    bundle = await openBundle(path);
  } catch (error) {
    if (!(error instanceof NotABundle)) throw error;
    return then(unreadable([found("bundle_format", error.message)]), null);
  }
  try {
    return await then(await verify(bundle, trust), bundle);
  } finally {
    bundle.close();
  }
}
