// The marks that a council's turns have made.
import { markerOf, unchecked, type MarkedGround, type Marker } from "../claims/marks.ts";
import type { Submission } from "./call.ts";
import type { Council } from "./council.ts";
import { CHECKER } from "./models.ts";

export const checkKey = (number: number): string => `check-${number}`;

export const isCheck = (turn: string): boolean => turn.startsWith("check-");

/** What code found in its own claims; or, for a checker's, what it made of others'. */
export function marksOf({ derived, model, answered_by }: Submission<unknown>): MarkedGround[] {
  const marks = (derived.marks ?? []) as MarkedGround[];
  return marks.map((mark) =>
    mark.marked_by === CHECKER ? { ...mark, marked_by: answered_by ?? model } : mark,
  );
}

export const NOT_YET = "No checker has seen it yet";
export const NO_CHECKER = "The council has no checker, so only figures and quotations were checked";

function whyUnchecked(
  { format, setup, skips, epoch: now, status }: Council,
  epoch: number,
): string {
  if (format === "council-manifest/1") return "The council is from before claims were checked";
  if (setup.claims_per_check === 0) return NO_CHECKER;
  const skip = skips.findLast((one) => one.epoch === epoch && one.turns.some(isCheck));
  if (skip) return skip.why;
  return epoch < now || status === "complete" ? "No checker was given it" : NOT_YET;
}

/** For the submissions of one epoch. A ruling keeps the marks that it was given. */
export function markerFor(council: Council, epoch: number, more: MarkedGround[] = []): Marker {
  const { checks, controller_turns, rounds } = council;
  // Code's come last, so that they stand.
  const all = [...checks, ...controller_turns, ...rounds.flatMap((round) => round.submissions)];
  const marks = all.filter((one) => one.epoch === epoch).flatMap(marksOf);
  return markerOf([...marks, ...more], unchecked(whyUnchecked(council, epoch)));
}
