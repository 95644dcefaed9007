// Who holds what. Code counts positions; no model is asked to.
import type { Submission } from "../../record/call.ts";

/** The position of a seat that takes none of the options. Two of them never agree. */
export const OTHER = "other";

export interface Holder {
  persona_id: string;
  option: string;
}

export const holders = (submissions: Submission<{ option: string }>[]): Holder[] =>
  submissions.map(({ persona_id, reply }) => ({ persona_id, option: reply.option }));

export interface Camp {
  /** Null for a position in a seat's own words. */
  option: string | null;
  seats: string[];
}

export const optionOrNull = (option: string): string | null => (option === OTHER ? null : option);

export const agree = (a: string, b: string): boolean => a === b && a !== OTHER;

/** The seats grouped by position, the largest group first. */
export function tally(holders: Holder[]): Camp[] {
  const camps: Camp[] = [];
  for (const { persona_id, option } of holders) {
    const camp = camps.find((one) => one.option !== null && one.option === option);
    if (camp) camp.seats.push(persona_id);
    else camps.push({ option: optionOrNull(option), seats: [persona_id] });
  }
  return camps.toSorted((a, b) => b.seats.length - a.seats.length);
}

/** The option that more than half of the seats hold. */
export function majorityOption(holders: Holder[]): string | null {
  const [largest] = tally(holders);
  return largest && largest.seats.length * 2 > holders.length ? largest.option : null;
}

export const optionInWords = (option: string | null): string =>
  option === null || option === OTHER ? "another course" : option;

export const tallyInWords = (camps: Camp[]): string =>
  camps.map(({ option, seats }) => `${seats.length} for ${optionInWords(option)}`).join("; ");
