// Attempts keep a caller from asking again and again until the answer suits.
import { isOpen } from "./call.ts";
import { currentRounds, isFull, type Brief, type Council, type State } from "./council.ts";
import type { Content, Pack } from "../evidence/pack.ts";
import { Lengthy, lengthyByKey } from "../base/lengthy.ts";
import { memo } from "../base/memo.ts";
import { Refusal } from "../base/refusal.ts";
import { bare, digestOf } from "../base/text.ts";

const STRETCH = 65_536;

/** A digest of the bare text, made a stretch at a time. */
function* bareDigest({ bytes }: Content): Generator<void, string> {
  let [digest, pending] = ["", ""];
  for (let from = 0; from < bytes.length;) {
    // Cut at white space, where nothing depends on its neighbours.
    const gaps = [" ", "\n"]
      .map((gap) => bytes.indexOf(gap, from + STRETCH))
      .filter((at) => at >= 0);
    const to = Math.min(bytes.length, ...gaps);
    pending += bare(bytes.toString("utf8", from, to));
    for (; pending.length >= STRETCH; pending = pending.slice(STRETCH))
      digest = digestOf(digest + pending.slice(0, STRETCH));
    from = to;
    if (from < bytes.length) yield;
  }
  return digestOf(digest + pending);
}

const contentDigest = memo((content: Content) => new Lengthy(bareDigest(content)));

function* itemDigests({ items }: Pack): Generator<void, string[]> {
  const digests = new Set<string>();
  for (const { label, as_of, source, content } of items) {
    const text = yield* contentDigest(content).steps();
    digests.add(JSON.stringify([label, as_of, bare(source ?? ""), text]));
    if (content.bytes.length > STRETCH / 16) yield;
  }
  return [...digests].toSorted();
}

const digestsOf = lengthyByKey<string[]>();

/** The same for a question and pack that differ only in white space, case, punctuation or ids. */
export function attemptOn({ question }: Brief, pack: Pack): string {
  return digestOf(JSON.stringify([bare(question), digestsOf(pack.id, itemDigests(pack))]));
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
export function requireMaterialChange({ council, pack, calls }: State): void {
  const inFlight = calls.filter(isOpen).flatMap((call) => call.round?.attempt ?? []);
  const made = [...new Set([...attemptsMade(council), ...inFlight])];
  const same = made.length > 0 ? made.indexOf(attemptOn(council.brief, pack)) : -1;
  if (same < 0) return;
  throw new Refusal(
    "not_allowed",
    `Attempt ${same + 1} was held on this question and this evidence, apart from white space, letter ` +
      "case and punctuation. Another needs a reworded question or changed evidence.",
  );
}
