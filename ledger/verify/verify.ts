// The verifier, in the stages of docs/record.md. It needs no service and no database.
import { audit } from "../../core/audit/audit.ts";
import { summaryOf, type Summary } from "../../core/audit/summary.ts";
import { findProtocol } from "../../core/engine/versions.ts";
import { receiptBlock } from "../../core/record/blocks.ts";
import type { Manifest } from "../../core/record/council.ts";
import { found, foundIf, type Finding } from "../../core/record/findings.ts";
import { BlockReader } from "../block-reader.ts";
import { DamagedBlock } from "../blocks.ts";
import type { Rooted } from "../bundle.ts";
import { NotABundle, openBundle, type BundleFile } from "../bundle-file.ts";
import { anyRoot, newerFormatOf } from "../formats.ts";
import { checkBlocks } from "./blocks.ts";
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

/** A record that only a later release can read is not faulty for that, though the little that was checked may be. */
function tooNew(
  format: string,
  checked: string,
  findings: Finding[],
  { keys }: Trust,
): Verification {
  const unchecked = [
    `The record is of the format ${format}, which is newer than this release knows, so it is unchecked but for ${checked}. Upgrade Council to check it.`,
    ...(keys.length === 0 ? [NO_KEY] : []),
  ];
  return { ...unreadable(findings), verdict: verdictOn(findings, unchecked), unchecked };
}

function checkHead(head: string, trust: Trust, revisions?: Manifest[]): Finding[] {
  const earlier = revisions?.find(({ manifest_id }) => manifest_id === trust.head);
  const instead = earlier
    ? `. ${trust.head} is revision ${earlier.revision} of this chain, which goes on to ${revisions?.length}.`
    : `, and ${trust.head} is not${revisions ? " in this chain" : ""}.`;
  return foundIf((trust.head ?? head) !== head, "wrong_head", `The head is ${head}${instead}`);
}

async function verifyContent({ root, source }: Rooted, trust: Trust): Promise<Verification> {
  const store = new BlockReader(source);
  const { head, receipts: ids } = await store.node(anyRoot, root);
  for (const id of new Set(ids)) {
    const format = await newerFormatOf("receipt", source, id);
    if (format) return tooNew(format, "its blocks' hashes", checkHead(head, trust), trust);
  }
  const receipts = await Promise.all(ids.map((id) => store.node(receiptBlock, id)));
  const signed_by = [...new Set(receipts.map(({ key }) => key))];
  const format = await newerFormatOf("manifest", source, head);
  if (format) {
    const findings = [...checkSignatures(head, receipts, trust.keys), ...checkHead(head, trust)];
    return {
      ...tooNew(format, "its blocks' hashes and its signatures", findings, trust),
      signed_by,
    };
  }
  const history = await readHistory(store, head);
  const { revisions } = history;
  const broken = checkChain(revisions);
  if (broken.length > 0) return unreadable(broken);

  const findings = [
    ...checkReceipts(revisions, receipts, trust.keys),
    ...checkHead(head, trust, revisions),
    ...(await audit(history)),
  ];
  const unknown = revisions.findLast((revision) => !findProtocol(revision))?.protocol;
  const unchecked = [
    ...(trust.keys.length === 0 ? [NO_KEY] : []),
    ...(unknown
      ? [
          `This release has no version ${unknown.version} of the ${unknown.name} protocol, so its own rules were not checked. Upgrade Council to check them.`,
        ]
      : []),
  ];
  return {
    verdict: verdictOn(findings, unchecked),
    findings,
    unchecked,
    signed_by,
    summary: summaryOf(history),
  };
}

export async function verify(record: Rooted | BundleFile, trust: Trust): Promise<Verification> {
  const { findings, altered, order } = await checkBlocks(record);
  // A later format may leave blocks out, or lay them out otherwise. None lets a block differ from its id.
  const format = await newerFormatOf("bundle", record.source, record.root);
  if (format) return tooNew(format, "the hashes of the blocks that it holds", altered, trust);
  if (findings.length > 0) return unreadable(findings);
  const difference = "differenceFrom" in record && record.differenceFrom(order);
  if (difference)
    return unreadable([
      found("bundle_format", `The file is not as it was exported. ${difference}`),
    ]);
  try {
    return await verifyContent(record, trust);
  } catch (error) {
    if (!(error instanceof DamagedBlock)) throw error;
    return unreadable([found("block_schema", `Block ${error.cid} ${error.what}.`)]);
  }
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
