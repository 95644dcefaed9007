import { setFlagsFromString } from "node:v8";
import { buffer } from "node:stream/consumers";
import { withheldInWords, witnessedInWords } from "../../client/shown/withholding.ts";
import { Failure, fileFailure } from "../../core/base/failure.ts";
import { plural } from "../../core/base/text.ts";
import { verifyFile } from "../../ledger/bundle-file.ts";
import { bundleIn } from "../../ledger/bundle-index.ts";
import type { Trust } from "../../ledger/verify/trust.ts";
import { verifyBundle, type Verification } from "../../ledger/verify/verify.ts";
import { asJson, plain } from "../terminal/style.ts";
import type { Verifying } from "./commands.ts";
import { keptIn, trustOf } from "./outside.ts";
import { findingLines, rows, summaryLines } from "./print.ts";
import { isBundle } from "./target.ts";

// V8 lets garbage grow with the heap, which on a bundle of 100 MB costs a further 100 MB.
setFlagsFromString("--heap-growing-percent=10");

const EXITS = { sound: 0, faulty: 1, intact: 3 };

export function verdictLines({
  verdict,
  findings,
  unchecked,
  summary,
  withheld = [],
}: Pick<Verification, "verdict" | "findings" | "unchecked"> & Partial<Verification>): string[] {
  switch (verdict) {
    case "sound":
      return ["Sound: its blocks, chain, receipts and process passed every check."];
    case "intact":
      return [
        summary === null
          ? "UNCHECKED. It is intact only as far as this release can tell:"
          : "Intact, but not fully checked:",
        ...unchecked.map((reason) => `  ${plain(reason)}`),
        ...withheldInWords({ withheld }).map((line) => `  ${plain(line)}`),
      ];
    case "faulty":
      return [`FAULTY: ${plural(findings.length, "finding")}.`, ...findingLines(findings)];
  }
}

/** With no key given, it takes the service's word for its own. */
async function ofId(prefix: string, trust: Trust): Promise<Verification> {
  const { withCouncil } = await import("./by-id.ts");
  return withCouncil(prefix, async (found) => {
    const keys = trust.keys.length > 0 ? trust.keys : await found.keys();
    if (keys !== trust.keys)
      console.error("With no --key, this trusts the keys that the service says are its own.");
    const bytes = await buffer((await found.bundle()).bytes).catch((error: unknown) => {
      throw error instanceof TypeError
        ? new Failure(
            "The service broke off the bundle. Run `council verify --store` on its machine.",
          )
        : error;
    });
    return (await verifyBundle(bundleIn(bytes), { ...trust, keys }))[0];
  });
}

async function ofCouncil(target: string, trust: Trust): Promise<[Verification, string[]]> {
  const result = isBundle(target)
    ? await verifyFile(target, trust).catch((error: unknown) =>
        Promise.reject(fileFailure(`read ${target}`, error)),
      )
    : await ofId(target, trust);
  const { summary, signed_by, verdict } = result;
  const isFaulty = verdict === "faulty";
  const claims = summary
    ? [
        "",
        ...(isFaulty ? ["What the record claims:"] : []),
        ...summaryLines(summary),
        ...rows({
          "Signed by": signed_by,
          Witnessed: !isFaulty && witnessedInWords(result),
          Items: !isFaulty && trust.items?.map(({ id }) => `The file that was given is ${id}.`),
        }),
      ]
    : [];
  return [result, [...verdictLines(result), ...claims]];
}

async function ofStore(
  trust: Trust,
  checkpoint?: string,
): Promise<[Pick<Verification, "verdict">, string[]]> {
  const { verifyOwnStore } = await import("./store.ts");
  const kept = checkpoint === undefined ? undefined : keptIn(checkpoint, trust);
  const [result, keys] = await verifyOwnStore(trust, kept);
  const findings = result.findings.map((one) => ({
    ...one,
    detail: one.council_id ? `Council ${one.council_id}: ${one.detail}` : one.detail,
  }));
  const facts = rows({
    Read: `${plural(result.councils, "council")} and ${plural(result.blocks, "block")}`,
    Trusting: keys,
    Checkpoint: kept && `${kept.checkpoint.origin}, of ${kept.checkpoint.size} entries`,
    Purged: result.purged,
  });
  return [result, [...verdictLines({ ...result, findings }), "", ...facts]];
}

export async function verifyCommand(target: string | undefined, options: Verifying): Promise<void> {
  const { store = false, head, item, timestampRoot, witness, checkpoint } = options;
  if ((target === undefined) !== store)
    throw new Failure("Give a bundle file or --store, and not both.");
  if (store && (head ?? item ?? timestampRoot))
    throw new Failure(
      "--head, --item and --timestamp-root are for one council, so they cannot go with --store.",
    );
  if (store ? witness && !checkpoint : checkpoint)
    throw new Failure(
      "A store is held to a witness by a checkpoint that it cosigned: give both --store and --checkpoint.",
    );
  const trust = await trustOf(options);
  const [result, lines] = await (target === undefined
    ? ofStore(trust, checkpoint)
    : ofCouncil(target, trust));
  console.log(options.json ? asJson(result) : lines.join("\n"));
  process.exitCode = EXITS[result.verdict];
}
