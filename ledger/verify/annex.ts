// The annex: one signed line of entries, which begins at a complete council's last manifest.
import type { AnnexEntry } from "../../core/record/annex.ts";
import type { Manifest } from "../../core/record/council.ts";
import { foundIf, type Finding } from "../../core/record/findings.ts";
import { isGenuineEntry } from "../annex.ts";

export const checkAnnex = (head: Manifest, entries: AnnexEntry[], trusted: string[]): Finding[] =>
  entries.flatMap((entry, at) => {
    const name = `Entry ${at + 1} of the annex`;
    const isGood = entry.council_id === head.council_id && isGenuineEntry(entry);
    const follows =
      entry.number === at + 1 && entry.parent === (entries[at - 1]?.id ?? head.manifest_id);
    const isSecondSuccessor =
      entry.kind === "superseded" && entries.findIndex(({ kind }) => kind === "superseded") < at;
    return [
      ...foundIf(!isGood, "receipt_bad", `${name} is not its key's signature for this council.`),
      ...foundIf(
        isGood && trusted.length > 0 && !trusted.includes(entry.key),
        "receipt_untrusted",
        `${name} is signed by ${entry.key}, which is not a key that was given.`,
      ),
      ...foundIf(
        !follows || head.status !== "complete",
        "annex_broken",
        `${name} does not follow on the one before it, or on a complete council.`,
      ),
      ...foundIf(isSecondSuccessor, "annex_broken", `${name} names a second successor.`),
    ];
  });
