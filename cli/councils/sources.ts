// The evidence that flags and files name.
import { resolve } from "node:path";
import type { z } from "zod";
import type { OfferedItem } from "../../client/types.ts";
import { offeredEvidence } from "../../core/offers.ts";
import { fieldErrors, parseOptions } from "../../core/refusal.ts";
import { Failure } from "../failure.ts";
import { Gathering, type Source } from "../files/gather.ts";
import { readStdin } from "../files/stdin.ts";
import { tell } from "../terminal/style.ts";
import { given, type EvidenceFlags } from "./flags.ts";

/** Its name in the record. */
const STDIN = "standard input";

const pathsOf = (flags: EvidenceFlags): Source[] =>
  (["evidence", "fact", "assumption", "disputed"] as const).flatMap((flag) =>
    (flags[flag] ?? []).map((path) =>
      given({ path, label: flag === "evidence" ? flags.label : flag, as_of: flags.asOf }),
    ),
  );

export const namesStdin = (flags: EvidenceFlags): boolean =>
  pathsOf(flags).some(({ path }) => path === "-");

export const gapsOf = ({ missing = [] }: EvidenceFlags): OfferedItem[] =>
  missing.map((text) => ({ label: "missing", text }));

export const problemsIn = (error: z.ZodError, field?: string): string[] =>
  fieldErrors(error).map(({ pointer, detail }) => {
    const path = [field, ...pointer.split("/")].filter(Boolean).join(".");
    return path ? `${path}: ${detail}` : detail;
  });

/** Checked here, since the service sees the items in another order. */
export function evidenceProblems(items: unknown[]): string[] {
  const { error } = offeredEvidence.safeParse(items, parseOptions);
  return error ? problemsIn(error, "evidence") : [];
}

/** The items that are written out, and the paths that the others name from `folder`. Each is numbered by its place. */
export function sortedOut(offered: OfferedItem[], folder: string): [OfferedItem[], Source[]] {
  const isFile = ({ text }: OfferedItem): boolean => text === undefined;
  const items = offered.map((item, at) => {
    const id = `E${at + 1}`;
    return offered.some((other) => other.id === id) ? item : { id, ...item };
  });
  return [
    items.filter((item) => !isFile(item)),
    items
      .filter(isFile)
      .map(({ file = "", ...labels }) => ({ ...labels, path: resolve(folder, file) })),
  ];
}

export function tellLeftOut(gathering: Gathering): void {
  for (const line of gathering.takeAccount()) tell(line, "yellow");
}

/** `piped` is what came on standard input with no flag to name it. */
export async function gather(
  flags: EvidenceFlags,
  earlier: Source[] = [],
  piped: Buffer | null = null,
): Promise<Gathering> {
  const bytes = piped ?? (namesStdin(flags) ? await readStdin() : undefined);
  const named = pathsOf(piped ? { ...flags, evidence: [...(flags.evidence ?? []), "-"] } : flags);
  const sources = [
    ...earlier,
    ...named.map((one) => (one.path === "-" ? { ...one, path: STDIN, bytes } : one)),
  ];
  const gathering = new Gathering(sources, flags);
  tellLeftOut(gathering);
  if (sources.length > 0 && gathering.isEmpty)
    throw new Failure("None of that evidence can be sent, so nothing was done.");
  return gathering;
}
