// The verifier of `council verify`, on a file in the browser.
import type { z } from "zod";
import type { ReportBlock, Verification } from "../../client/types.ts";
import { renderReport } from "../../core/reports/report.ts";
import { bundleIn } from "../../ledger/bundle-index.ts";
import { readChain } from "../../ledger/manifests.ts";
import { readPack } from "../../ledger/packs.ts";
import { readableOf, type Readable } from "../../ledger/reading.ts";
import { didSchema, witnessSchema, type Trust } from "../../ledger/verify/trust.ts";
import { verifyBundle } from "../../ledger/verify/verify.ts";

export interface Typed {
  keys: string;
  witnesses: string;
  root: string;
}

export interface Checked {
  result: Verification;
  /** Null for a record that does not hold together. */
  report: ReportBlock[] | null;
}

const eachIn = <T>(typed: string, schema: z.ZodType<T>, what: string): T[] =>
  typed
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((one) => {
      const { data, error } = schema.safeParse(one);
      if (error) throw new Error(`Each ${what} ${error.issues[0]?.message}.`);
      return data;
    });

async function rootsIn(pem: string): Promise<string[]> {
  if (!pem.trim()) return [];
  if (!isSecureContext)
    throw new Error("A browser checks timestamps only on a page that is on HTTPS.");
  const { certificatesIn } = await import("../../ledger/log/timestamps.ts");
  try {
    certificatesIn(pem);
    return [pem];
  } catch (cause) {
    throw new Error(`The root cannot be used: ${(cause as Error).message}.`, { cause });
  }
}

async function reportOf({ blocks, head, life }: Readable): Promise<ReportBlock[] | null> {
  const manifest = (await readChain(blocks, head)).at(-1);
  if (!manifest) return null;
  const report = await renderReport(manifest, (cited) => readPack(blocks, cited.evidence_pack_id), {
    ...life,
    format: "json",
    rounds: false,
  });
  return (JSON.parse(report) as { blocks: ReportBlock[] }).blocks;
}

export async function check(file: File, typed: Typed): Promise<Checked> {
  const trust: Trust = {
    keys: eachIn(typed.keys, didSchema, "signing key"),
    witnesses: eachIn(typed.witnesses, witnessSchema, "witness"),
    roots: await rootsIn(typed.root),
  };
  const bytes = Buffer.from(await file.arrayBuffer());
  const [result, bundle] = await verifyBundle(bundleIn(bytes), trust);
  const isShown = bundle && result.summary && result.verdict !== "faulty";
  return {
    result,
    report:
      isShown && result.summary ? await reportOf(await readableOf(bundle, result.summary)) : null,
  };
}
