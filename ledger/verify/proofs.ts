// That a record's last receipt and last entry are in the log, and who outside says when.
import { isoTime } from "../../core/base/text.ts";
import type { Proof } from "../../core/record/blocks.ts";
import { found, type Finding } from "../../core/record/findings.ts";
import { isIncluded } from "../log/merkle.ts";
import {
  checkpointIn,
  cosignedAt,
  entryText,
  isSignedBy,
  type Checkpoint,
  type Entry,
} from "../log/notes.ts";
import type { Trust } from "./trust.ts";

export interface Witnessed {
  of: string;
  by: string;
  no_later_than: string;
}

interface Word {
  by: string;
  at: number;
}

type Seen = Checkpoint & Pick<Proof, "timestamps">;

/** What one outside party says of some checkpoints: a word for each that it has seen, or why not. */
interface Party {
  lacks: string;
  wordsOn: (seen: Seen) => Promise<(Word | string)[]>;
}

const partiesOf = ({ witnesses = [], roots = [] }: Trust): Party[] => [
  ...witnesses.map((witness) => ({
    lacks: `The witness ${witness.name} has cosigned no checkpoint that has the head`,
    wordsOn: (seen: Seen) =>
      Promise.resolve(
        [cosignedAt(seen, witness)].flatMap((at) =>
          at === null ? [] : { by: `the witness ${witness.name}`, at },
        ),
      ),
  })),
  ...roots.map((pem, number) => ({
    lacks: `No checkpoint that has the head is stamped under root ${number + 1}`,
    async wordsOn({ timestamps, text }: Seen) {
      const { stampOn } = await import("../log/timestamps.ts");
      const words = timestamps.map((token) =>
        stampOn(token, text, pem).then(
          ({ by, at }) => ({ by: `the timestamp authority ${by}`, at }),
          (error: unknown) => `There is a token, but ${(error as Error).message}.`,
        ),
      );
      return Promise.all(words);
    },
  })),
];

/** `entries` are what may be proved: the head's receipt, and then the annex's last entry if there is one. */
export async function checkProofs(
  entries: Entry[],
  proofs: Proof[],
  trust: Trust,
): Promise<{ findings: Finding[]; witnessed: Witnessed[] }> {
  const [findings, witnessed] = [[] as Finding[], [] as Witnessed[]];
  const good = proofs.flatMap(({ of, index, path, checkpoint: note, key, timestamps }) => {
    const [entry, checkpoint] = [entries.find(({ cid }) => cid === of), checkpointIn(note)];
    if (
      entry &&
      checkpoint &&
      isSignedBy(checkpoint, key) &&
      isIncluded(entryText(entry), index, path, checkpoint)
    )
      return { ...checkpoint, timestamps, entry };
    findings.push(
      found(
        "proof_bad",
        "A proof does not lead from the head's receipt, or the annex's last entry, to a signed checkpoint.",
      ),
    );
    return [];
  });
  for (const { lacks, wordsOn } of partiesOf(trust)) {
    for (const entry of entries) {
      const words = (
        await Promise.all(good.filter((one) => one.entry === entry).map(wordsOn))
      ).flat();
      const [first] = words
        .filter((word) => typeof word !== "string")
        .toSorted((a, b) => a.at - b.at);
      const of =
        entry.kind === "annex" ? `Entry ${entry.number} of the annex` : `Revision ${entry.number}`;
      if (first) witnessed.push({ of, by: first.by, no_later_than: isoTime(first.at) });
      else if (entry.kind === "receipt")
        findings.push(
          found(
            "unwitnessed",
            [`${lacks}.`, ...new Set(words.filter((word) => typeof word === "string"))].join(" "),
          ),
        );
    }
  }
  return { findings, witnessed };
}
