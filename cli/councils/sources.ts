// The evidence that flags and files name.
import { FileCollector, type Source } from "../../client/files/collector.ts";
import type { OfferedItem } from "../../client/types.ts";
import { Failure } from "../../core/base/failure.ts";
import { readStdin } from "../terminal/stdin.ts";
import { tell } from "../terminal/style.ts";
import { given, type EvidenceFlags } from "./flags.ts";

/** Its name in the record. */
const STDIN = "standard input";

const pathsOf = (flags: EvidenceFlags): Source[] =>
  (["evidence", "fact", "assumption", "disputed"] as const).flatMap((flag) =>
    (flags[flag] ?? []).map((path) =>
      given({
        path,
        label: flag === "evidence" ? flags.label : flag,
        as_of: flags.asOf,
        encoding: flags.encoding,
        sealed: flags.sealed,
      }),
    ),
  );

export const namesStdin = (flags: EvidenceFlags): boolean =>
  pathsOf(flags).some(({ path }) => path === "-");

export const gapsOf = ({ missing = [] }: EvidenceFlags): OfferedItem[] =>
  missing.map((text) => ({ label: "missing", text }));

export function tellLeftOut(collector: FileCollector): void {
  for (const line of collector.takeOmissions()) tell(line, "yellow");
}

/** `piped` is what came on standard input with no flag to name it. */
export async function gather(
  flags: EvidenceFlags,
  earlier: Source[] = [],
  piped: Buffer | null = null,
): Promise<FileCollector> {
  const bytes = piped ?? (namesStdin(flags) ? await readStdin() : undefined);
  const named = pathsOf(piped ? { ...flags, evidence: [...(flags.evidence ?? []), "-"] } : flags);
  const sources = [
    ...earlier,
    ...named.map((one) => (one.path === "-" ? { ...one, path: STDIN, bytes } : one)),
  ];
  const collector = new FileCollector(sources, flags);
  tellLeftOut(collector);
  if (sources.length > 0 && collector.isEmpty)
    throw new Failure("None of that evidence can be sent, so nothing was done.");
  return collector;
}
