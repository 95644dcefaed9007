// Stage 3, and the receipts: one line of revisions, each signed for its place in it.
import type { Receipt } from "../../core/record/blocks.ts";
import type { Manifest } from "../../core/record/council.ts";
import { found, foundIf, type Finding } from "../../core/record/findings.ts";
import { isGenuine } from "../receipts.ts";

const firstOutOfOrder = <T extends { revision: number }>(list: T[]): T | undefined =>
  list.find(({ revision }, at) => revision <= (list[at - 1]?.revision ?? -1));

export function checkChain(chain: Manifest[]): Finding[] {
  const early = firstOutOfOrder(chain);
  if (early)
    return [
      found("chain_reordered", `Revision ${early.revision} has a parent that is not earlier.`),
    ];
  const gap = chain.findIndex(({ revision }, at) => revision !== at + 1);
  const stranger = chain.find(({ council_id }) => council_id !== chain.at(-1)?.council_id);
  return [
    ...foundIf(
      gap >= 0,
      "chain_broken",
      `Where revision ${gap + 1} belongs, the chain has ${chain[gap]?.revision}.`,
    ),
    ...foundIf(!!stranger, "chain_broken", `Revision ${stranger?.revision} is of another council.`),
  ];
}

const badReceipt = ({ revision }: Receipt): Finding =>
  found(
    "receipt_bad",
    `The receipt for revision ${revision} is not its key's signature for this council.`,
  );

const untrustedKeys = (good: Receipt[], trusted: string[]): Finding[] =>
  [...new Set(good.map(({ key }) => key))]
    .filter((key) => trusted.length > 0 && !trusted.includes(key))
    .map((key) =>
      found(
        "receipt_untrusted",
        `Receipts are signed by ${key}, which is not a key that was given.`,
      ),
    );

const signatureFindings = (all: Receipt[], good: Set<Receipt>, trusted: string[]): Finding[] => [
  ...all.filter((one) => !good.has(one)).map(badReceipt),
  ...untrustedKeys([...good], trusted),
];

/** As much of `checkReceipts` as can be told with no manifest read. */
export function checkSignatures(head: string, receipts: Receipt[], trusted: string[]): Finding[] {
  const good = new Set(receipts.filter(isGenuine));
  return [
    ...signatureFindings(receipts, good, trusted),
    ...foundIf(
      !receipts.some(({ manifest_id }) => manifest_id === head),
      "receipt_missing",
      "The head has no receipt.",
    ),
  ];
}

export function checkReceipts(
  chain: Manifest[],
  receipts: Receipt[],
  trusted: string[],
): Finding[] {
  const good = new Set(
    receipts.filter((one) => one.council_id === chain[0]?.council_id && isGenuine(one)),
  );
  const named = new Set(receipts.map(({ manifest_id }) => manifest_id));
  const forks = [...good].filter(
    ({ revision, manifest_id }) => chain[revision - 1]?.manifest_id !== manifest_id,
  );
  const early = forks.length === 0 && firstOutOfOrder(receipts);
  return [
    ...signatureFindings(receipts, good, trusted),
    ...forks.map(({ revision, manifest_id }) =>
      found(
        "chain_forked",
        `A revision ${revision} was signed that is not in this chain: ${manifest_id}.`,
      ),
    ),
    ...chain
      .filter(({ manifest_id }) => !named.has(manifest_id))
      .map(({ revision }) => found("receipt_missing", `Revision ${revision} has no receipt.`)),
    ...(early
      ? [found("chain_reordered", `The receipt for revision ${early.revision} is out of order.`)]
      : []),
  ];
}
