// The verifier, in the stages of docs/record.md. It needs no service and no database.
import type { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import { unaudited } from "../../core/audit/rulings.ts";
import { summaryOf } from "../../core/audit/summary.ts";
import { isoTime } from "../../core/base/text.ts";
import type { verificationView } from "../../core/contract/responses.ts";
import { erasuresIn, withheldBlock, type AnnexEntry } from "../../core/record/annex.ts";
import { proofBlock, receiptBlock, type Receipt, type Root } from "../../core/record/blocks.ts";
import type { Manifest } from "../../core/record/council.ts";
import { found, foundIf, type Finding } from "../../core/record/findings.ts";
import { readAnnex } from "../annex.ts";
import { BlockReader } from "../block-reader.ts";
import { DamagedBlock, WithheldBlock } from "../blocks.ts";
import { gapsIn, type Rooted } from "../bundle.ts";
import { NotABundle, type BundleFile } from "../bundle-index.ts";
import { anyLaterRoot, anyRoot, newerFormatOf } from "../formats.ts";
import type { Entry } from "../log/notes.ts";
import { checkAnnex, checkStatements } from "./annex.ts";
import { checkBlocks, type BlockChecks } from "./blocks.ts";
import { checkChain, checkReceipts, checkSignatures } from "./chain.ts";
import { readHistory } from "./history.ts";
import { checkHandedOver, checkNamedItems, whatIsUnchecked } from "./items.ts";
import { checkProofs } from "./proofs.ts";
import type { Trust } from "./trust.ts";

export type Verification = z.infer<typeof verificationView>;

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
  withheld: [],
  witnessed: [],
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

/** The head's receipt, and the annex's last entry. */
function provable(
  { council_id, revision }: Manifest,
  receipts: string[],
  annex: AnnexEntry[],
): Entry[] {
  return [
    { kind: "receipt", council_id, number: revision, cid: receipts.at(-1) ?? "" },
    ...annex
      .slice(-1)
      .map(({ number, id }): Entry => ({ kind: "annex", council_id, number, cid: id })),
  ];
}

/** `isWhole` is false if blocks are left out, as a newer bundle may do. */
async function checkContent(
  store: BlockReader,
  { head, receipts: ids, ...root }: Root,
  trust: Trust,
  isWhole: boolean,
): Promise<Checked> {
  const [receipts, newerReceipt] = await readReceipts(store, ids);
  const newerHead = await newerFormatOf("manifest", store.unchecked, head);
  const annex = await readAnnex(store, root.annex);
  const statements = await Promise.all(root.withheld.map((id) => store.node(withheldBlock, id)));
  const proofs = await Promise.all(
    [...new Set(root.proofs)].map((id) => store.node(proofBlock, id)),
  );
  const signed_by = [...new Set([...receipts, ...annex, ...statements].map(({ key }) => key))];
  const unchecked = [
    ...(newerHead ? [tooNew(newerHead, "its blocks' hashes and its signatures")] : []),
    ...(newerReceipt ? [tooNew(newerReceipt, "what does not rest on those receipts")] : []),
  ];
  // One that cannot be read may be the receipt that seems to be missing.
  const counts = ({ finding }: Finding): boolean => !newerReceipt || finding !== "receipt_missing";
  if (newerHead || !isWhole) {
    const findings = [...checkSignatures(head, receipts, trust.keys), ...checkHead(head, trust)];
    return { ...unreadable(findings.filter(counts)), unchecked, signed_by };
  }

  const history = await readHistory(store, head);
  const { revisions } = history;
  const broken = checkChain(revisions);
  if (broken.length > 0) return unreadable(broken);
  const last = revisions.at(-1) as Manifest;
  const [process, log] = [
    await audit(history),
    await checkProofs(provable(last, ids, annex), proofs, trust),
  ];
  const findings = [
    ...checkReceipts(revisions, receipts, trust.keys).filter(counts),
    ...checkHead(head, trust, revisions),
    ...checkAnnex(last, annex, trust.keys),
    ...checkStatements(last, statements, trust.keys),
    ...checkNamedItems(history, [...erasuresIn(annex), ...statements]),
    ...checkHandedOver(history, trust),
    ...log.findings,
    ...process.findings,
  ];
  return {
    findings,
    unchecked: [...unchecked, ...whatIsUnchecked(history, process.unmade), ...unaudited(history)],
    signed_by,
    summary: summaryOf(history, annex),
    withheld: [...erasuresIn(annex), ...statements].map(
      ({ items, all_written, actor, at, note, format }) => ({
        items,
        erased: format === "council-annex/1",
        all_written,
        actor,
        at: isoTime(at),
        reason: note,
      }),
    ),
    witnessed: log.witnessed,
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
  const gaps = await gapsIn(record);
  const blocks = await checkBlocks(record, gaps);
  const newer = !blocks.failed.has(root) && (await newerFormatOf("bundle", source, root));
  if (newer) return checkNewerBundle(record, newer, blocks, trust);
  if (blocks.findings.length > 0) return unreadable(blocks.findings);
  const difference = "differenceFrom" in record && record.differenceFrom(blocks.order);
  if (difference)
    return unreadable([
      found("bundle_format", `The file is not as it was exported. ${difference}`),
    ]);
  const store = new BlockReader(source).without(gaps);
  return checkContent(store, await store.node(anyRoot, root), trust, true);
}

export async function verify(record: Rooted | BundleFile, trust: Trust): Promise<Verification> {
  const checked = await check(record, trust).catch((error: unknown) => {
    if (!(error instanceof DamagedBlock)) throw error;
    return unreadable([
      found(
        error instanceof WithheldBlock ? "block_missing" : "block_schema",
        `Block ${error.cid} ${error.what}.`,
      ),
    ]);
  });
  const { findings, signed_by, summary, withheld, witnessed } = checked;
  const lacksKey = trust.keys.length === 0 && (summary !== null || findings.length === 0);
  const unchecked = [...(lacksKey ? [NO_KEY] : []), ...checked.unchecked];
  return {
    verdict: verdictOn(findings, unchecked),
    findings,
    unchecked,
    signed_by,
    summary,
    withheld,
    witnessed,
  };
}

/** The bundle is null for a file that is none. */
export async function verifyBundle(
  opening: Promise<BundleFile>,
  trust: Trust,
): Promise<[Verification, BundleFile | null]> {
  try {
    const bundle = await opening;
    return [await verify(bundle, trust), bundle];
  } catch (error) {
    if (!(error instanceof NotABundle)) throw error;
    return [unreadable([found("bundle_format", error.message)]), null];
  }
}
