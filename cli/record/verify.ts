import { setFlagsFromString } from "node:v8";
import type { z } from "zod";
import { Failure, fileFailure } from "../../core/base/failure.ts";
import { plural } from "../../core/base/text.ts";
import { didSchema, headSchema, type Trust } from "../../ledger/verify/trust.ts";
import { verifyFile, type Verification } from "../../ledger/verify/verify.ts";
import { asJson, plain } from "../terminal/style.ts";
import type { Trusting } from "./commands.ts";
import { findingLines, rows, summaryLines } from "./print.ts";

// V8 lets garbage grow with the heap, which on a bundle of 100 MB costs a further 100 MB.
setFlagsFromString("--heap-growing-percent=10");

const EXITS = { sound: 0, faulty: 1, intact: 3 };

function checked(flag: string, schema: z.ZodType<string>, value: string): string {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Failure(`${flag} ${error.issues[0]?.message}.`);
  return data;
}

export const trustOf = ({ key = [], head }: Trusting): Trust => ({
  keys: key.map((did) => checked("--key", didSchema, did)),
  head: head === undefined ? undefined : checked("--head", headSchema, head),
});

export function verdictLines({
  verdict,
  findings,
  unchecked,
  summary,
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
      ];
    case "faulty":
      return [`FAULTY: ${plural(findings.length, "finding")}.`, ...findingLines(findings)];
  }
}

async function ofFile(file: string, options: Trusting): Promise<[Verification, string[]]> {
  const result = await verifyFile(file, trustOf(options)).catch((error: unknown) => {
    throw fileFailure(`read ${file}`, error);
  });
  const { summary, signed_by, verdict } = result;
  const claims = summary
    ? [
        "",
        ...(verdict === "faulty" ? ["What the record claims:"] : []),
        ...summaryLines(summary),
        ...rows({ "Signed by": signed_by }),
      ]
    : [];
  return [result, [...verdictLines(result), ...claims]];
}

async function ofStore(options: Trusting): Promise<[Pick<Verification, "verdict">, string[]]> {
  const { verifyOwnStore } = await import("./store.ts");
  const [result, keys] = await verifyOwnStore(trustOf(options));
  const findings = result.findings.map((one) => ({
    ...one,
    detail: one.council_id ? `Council ${one.council_id}: ${one.detail}` : one.detail,
  }));
  const read = `${plural(result.councils, "council")} and ${plural(result.blocks, "block")}`;
  return [
    result,
    [...verdictLines({ ...result, findings }), "", ...rows({ Read: read, Trusting: keys })],
  ];
}

export async function verifyCommand(
  file: string | undefined,
  options: Trusting & { store?: boolean },
): Promise<void> {
  if ((file === undefined) !== (options.store === true))
    throw new Failure("Give a bundle file or --store, and not both.");
  if (options.store && options.head)
    throw new Failure("--head is one council's, so it cannot go with --store.");
  const [result, lines] = await (file === undefined ? ofStore(options) : ofFile(file, options));
  console.log(options.json ? asJson(result) : lines.join("\n"));
  process.exitCode = EXITS[result.verdict];
}
