// What has become of decisions, as people read it.
import { ENOUGH } from "../../core/base/statistics.ts";
import { plural } from "../../core/base/text.ts";
import type { Estimate, Listed, TrackGroup, TrackRecord } from "../types.ts";
import { percent } from "./words.ts";

/** Such as "superseded, turned out wrong". Null for a decision that stands, with nothing more known. */
export const fateInWords = ({
  standing,
}: Pick<Listed | Estimate["similar"][number], "standing">): string | null =>
  [standing?.superseded_by && "superseded", standing?.outcome && `turned out ${standing.outcome}`]
    .filter(Boolean)
    .join(", ") || null;

export const similarInWords = (one: Estimate["similar"][number]): string =>
  `${one.option ?? "No listed option"}${fateInWords(one) ? ` (${fateInWords(one)})` : ""}: ${one.decision}`;

export const revisitIf = ({ ruling }: Listed): string[] => ruling?.revisit_if ?? [];

export const TRACK_COLUMNS = ["Decisions", "Right", "Stated", "Brier score"];

const twoPlaces = (value: number): string => value.toFixed(2);

const ranged = (
  shown: (value: number) => string,
  value: number,
  [low, high]: [number, number],
): string => `${shown(value)} (${shown(low)} to ${shown(high)})`;

export const trackCells = (group: TrackGroup): string[] => [
  `${group.decisions}${group.too_few ? ", too few" : ""}`,
  ranged(percent, group.accuracy, group.accuracy_interval),
  percent(group.confidence),
  ranged(twoPlaces, group.brier, group.brier_interval),
];

export const trackGroups = (record: TrackRecord): [title: string, TrackGroup[]][] => [
  ["All", record.overall ? [{ ...record.overall, name: "all decisions" }] : []],
  ["Protocol", record.by_protocol],
  ["Model", record.by_model],
  ["Template", record.by_template],
];

export const trackRemarks = ({ decisions, too_few, rehearsals, erased }: TrackRecord): string[] => [
  ...(too_few
    ? [
        `With ${plural(decisions, "outcome")}, there are too few to say much. It takes about ${ENOUGH}.`,
      ]
    : []),
  ...(rehearsals > 0
    ? [`It includes ${plural(rehearsals, "rehearsal")}, whose confidence means nothing.`]
    : []),
  ...(erased > 0 ? [`It leaves out ${plural(erased, "decision")} whose ruling was erased.`] : []),
  "In brackets are 95% intervals. A mixed outcome counts a half. A Brier score of 0 is perfect, and always saying 50% scores 0.25.",
];
