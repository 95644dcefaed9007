// How decisions turned out, against the confidence that their rulings stated.
import { calibrationOf, ENOUGH, shareInterval, type Belief } from "../base/statistics.ts";
import { clip } from "../base/text.ts";
import type { TrackGroup, TrackRecord } from "../contract/track-record.ts";
import { choicesOf, findProtocol } from "../engine/versions.ts";
import { originOf, type Pack } from "../evidence/pack.ts";
import type { Addition, Result } from "../record/annex.ts";
import type { Manifest } from "../record/council.ts";
import { chainFor, CONTROLLER } from "../record/models.ts";

export interface Judged {
  head: Manifest;
  result: Result;
}

const beliefOf = ({ head, result }: Judged): Belief => ({
  confidence: head.ruling?.confidence ?? 0,
  isRight: result === "mixed" ? 0.5 : result === "right",
});

/** A squared error lies between 0 and 1, so it varies no more than a share does, and the same interval holds for it. */
const around = (mean: number, of: number): [number, number] => shareInterval(mean * of, of);

function groupOf(name: string | null, judged: Judged[]): TrackGroup | null {
  const calibration = calibrationOf(judged.map(beliefOf));
  if (!calibration) return null;
  const { answers: decisions, confidence, accuracy, brier, bands } = calibration;
  const count = (wanted: Result): number => judged.filter(({ result }) => result === wanted).length;
  return {
    name,
    decisions,
    right: count("right"),
    wrong: count("wrong"),
    mixed: count("mixed"),
    too_few: decisions < ENOUGH,
    confidence,
    accuracy,
    accuracy_interval: around(accuracy, decisions),
    brier,
    brier_interval: around(brier, decisions),
    bands: bands.map(({ answers, ...band }) => ({
      ...band,
      decisions: answers,
      accuracy_interval: around(band.accuracy, answers),
    })),
  };
}

export function trackRecordOf(given: Judged[]): TrackRecord {
  const judged = given.filter(({ head }) => !head.ruling?.withheld);
  const by = (nameOf: (head: Manifest) => string | null): TrackGroup[] =>
    [...new Set(judged.map(({ head }) => nameOf(head)))]
      .flatMap(
        (name) =>
          groupOf(
            name,
            judged.filter(({ head }) => nameOf(head) === name),
          ) ?? [],
      )
      .toSorted((a, b) => b.decisions - a.decisions);
  return {
    decisions: judged.length,
    too_few: judged.length < ENOUGH,
    erased: given.length - judged.length,
    rehearsals: judged.filter(({ head }) => head.rehearsal).length,
    overall: groupOf(null, judged),
    by_protocol: by(({ protocol }) => protocol.name),
    by_model: by(({ models }) => chainFor(models, CONTROLLER)[0].name),
    by_template: by(({ setup }) => setup.template?.name ?? null),
  };
}

function rightOption(head: Manifest, outcome: Addition & { kind: "outcome" }): string | null {
  const chosen = head.ruling?.option ?? null;
  if (outcome.result === "right") return chosen;
  const others = choicesOf(head).filter((option) => option !== chosen);
  return (
    outcome.right_option ??
    (outcome.result === "wrong" && others.length === 1 ? (others[0] ?? null) : null)
  );
}

/** A line of a file for `council eval`. Null if its outcome does not tell which option was right. */
export function caseOf(head: Manifest, annex: Addition[], { items }: Pack): object | null {
  const outcome = annex.findLast((entry) => entry.kind === "outcome");
  const answer = outcome ? rightOption(head, outcome) : null;
  if (answer === null) return null;
  const { options: _background, ...brief } = head.brief;
  const isYesOrNo = findProtocol(head)?.outcomes !== undefined;
  return {
    id: head.council_id,
    ...brief,
    ...(isYesOrNo
      ? { answer: answer === choicesOf(head)[0] }
      : { options: head.panel.options, answer }),
    evidence: items.map((item) => ({
      label: item.label,
      source: clip(originOf(item) ?? "", 499) || null,
      as_of: item.as_of,
      text: item.content.bytes.toString(),
    })),
    metadata: {
      manifest_id: head.manifest_id,
      result: outcome?.result,
      ruled: head.ruling?.option,
    },
  };
}
