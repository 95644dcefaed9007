// How much a turn may write. A list's bounds are part of the protocol's version.
import { textBytes } from "../../evidence/pack.ts";
import type { Inputs } from "../protocol.ts";

export interface Room {
  isThorough: boolean;
  /** The most that a seat may give. The controller may give two more. */
  grounds: number;
  /** The most entries of any other list. */
  entries: number;
  /** By how much a brief turn's word limit is multiplied. */
  scale: number;
}

const BRIEF: Room = { isThorough: false, grounds: 3, entries: 2, scale: 1 };

const BYTES_A_GROUND = 10_000;
const [FEWEST_GROUNDS, MOST_GROUNDS] = [4, 12];

export function roomOf({ setup, pack }: Inputs): Room {
  if (setup.effort === "brief") return BRIEF;
  const grounds = Math.min(
    FEWEST_GROUNDS + Math.floor(textBytes(pack) / BYTES_A_GROUND),
    MOST_GROUNDS,
  );
  return {
    isThorough: true,
    grounds,
    entries: grounds < 8 ? 2 : 3,
    scale: 1 + grounds / 6,
  };
}

export const wordsIn = ({ scale }: Room, brief: number): number =>
  Math.round((brief * scale) / 10) * 10;

/** The words that a field's description opens with. */
export const lengths = ({ isThorough }: Room): { short: string; long: string } =>
  isThorough
    ? { short: "One to three sentences", long: "A paragraph" }
    : { short: "One sentence", long: "One or two sentences" };
