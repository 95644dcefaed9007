// The annex: one signed line of entries, which begins at a council's last manifest. And the statements of what is withheld.
import type { AnnexEntry, Withheld } from "../../core/record/annex.ts";
import type { Manifest } from "../../core/record/council.ts";
import { foundIf, type Finding } from "../../core/record/findings.ts";
import { hasItsSignature } from "../annex.ts";

function checkSigned(name: string, isGood: boolean, key: string, trusted: string[]): Finding[] {
  return [
    ...foundIf(!isGood, "receipt_bad", `${name} is not its key's signature for this council.`),
    ...foundIf(
      isGood && trusted.length > 0 && !trusted.includes(key),
      "receipt_untrusted",
      `${name} is signed by ${key}, which is not a key that was given.`,
    ),
  ];
}

export const checkAnnex = (head: Manifest, entries: AnnexEntry[], trusted: string[]): Finding[] =>
  entries.flatMap(({ id: _id, ...entry }, at) => {
    const name = `Entry ${at + 1} of the annex`;
    const follows =
      entry.number === at + 1 && entry.parent === (entries[at - 1]?.id ?? head.manifest_id);
    const isFinal = head.status === "complete" || head.archived;
    const isSecondSuccessor =
      entry.kind === "superseded" && entries.findIndex(({ kind }) => kind === "superseded") < at;
    return [
      ...checkSigned(
        name,
        entry.council_id === head.council_id && hasItsSignature(entry),
        entry.key,
        trusted,
      ),
      ...foundIf(
        !follows || !isFinal,
        "annex_broken",
        `${name} does not follow on the one before it, or on a council that has ended.`,
      ),
      ...foundIf(isSecondSuccessor, "annex_broken", `${name} names a second successor.`),
    ];
  });

export const checkStatements = (
  { council_id, manifest_id }: Manifest,
  statements: Withheld[],
  trusted: string[],
): Finding[] =>
  statements.flatMap((one) =>
    checkSigned(
      "The statement of what is withheld",
      one.council_id === council_id && one.head === manifest_id && hasItsSignature(one),
      one.key,
      trusted,
    ),
  );
