// Attempts keep a caller from asking again and again until the answer suits.
import { Refusal } from "../base/refusal.ts";
import { bare, digestOf } from "../base/text.ts";
import { itemDigests } from "../evidence/digest.ts";
import type { Pack } from "../evidence/pack.ts";
import { isOpen } from "./call.ts";
import { currentRounds, isFull, type Brief, type Council, type State } from "./council.ts";

/** The same for a question and pack that differ only in white space, case, punctuation or ids. */
export async function attemptOn({ question }: Brief, pack: Pack): Promise<string> {
  return digestOf(JSON.stringify([bare(question), await itemDigests(pack)]));
}

/** Each attempt with a stored vote, oldest first, from the first council of the line on. */
export const attemptsMade = ({ setup, rounds }: Council): string[] => [
  ...setup.earlier_attempts,
  ...rounds.flatMap((round) => round.attempt ?? []),
];

/** Every vote of this epoch is in. */
export const attemptIsOver = (council: Council): boolean =>
  currentRounds(council).some((round) => round.attempt !== null && isFull(round));

export function stampOf(council: Council): string {
  const begun = currentRounds(council).some((round) => round.attempt !== null);
  const most = council.budget.attempts;
  const number = Math.min(council.spend.attempts + Number(!begun), most);
  return `attempt ${number} of ${most} (${most - number} remaining)`;
}

/** For a council at the start of an epoch. A vote that is still in flight counts as made. */
export async function requireMaterialChange({ council, pack, calls }: State): Promise<void> {
  const inFlight = calls.filter(isOpen).flatMap((call) => call.round?.attempt ?? []);
  const made = [...new Set([...attemptsMade(council), ...inFlight])];
  const same = made.length > 0 ? made.indexOf(await attemptOn(council.brief, pack)) : -1;
  if (same < 0) return;
  throw new Refusal(
    "not_allowed",
    `Attempt ${same + 1} was held on this question and this evidence, apart from white space, letter ` +
      "case and punctuation. Another needs a reworded question or changed evidence.",
  );
}
