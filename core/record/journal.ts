// Folds the call journal into a council. It needs no protocol: each call names its own round.
import { cacheUseOf } from "./cache.ts";
import { acceptedCalls, turnOf, type Call, type Submission } from "./call.ts";
import { submissionsOf, type Council, type Journalled, type Round } from "./council.ts";
import { REHEARSAL } from "./rehearsal.ts";
import { spendOf } from "./spend.ts";

export const isRehearsal = ({ models }: Council, calls: Call[]): boolean =>
  models.pinned.some((model) => model.rehearsal) ||
  calls.some((call) => call.answered_by === REHEARSAL);

function withSubmission(rounds: Round[], call: Call, submission: Submission): Round[] {
  const { round: heading, epoch, evidence_pack_id } = call;
  if (!heading) return rounds;
  const known = rounds.find((round) => round.epoch === epoch && round.number === heading.number);
  const place = (one: Submission): number => heading.seats.indexOf(one.persona_id);
  const submissions = [...(known?.submissions ?? []), submission];
  const round: Round = {
    ...heading,
    epoch,
    evidence_pack_id,
    superseded: false,
    submissions: submissions.toSorted((a, b) => place(a) - place(b)),
  };
  return [...rounds.filter((other) => other !== known), round].toSorted(
    (a, b) => a.epoch - b.epoch || a.number - b.number,
  );
}

/** The state with every finished turn in its round, and the spend brought up to date. */
export function withJournal<S extends Journalled>(state: S): S {
  const { council, calls } = state;
  let { rounds, controller_turns, checks } = council;
  const readings = [...council.readings];
  const seen = new Set(submissionsOf(council).map(turnOf));

  for (const call of acceptedCalls(calls)) {
    if (!call.submission || seen.has(turnOf(call))) continue;
    if (call.round) rounds = withSubmission(rounds, call, call.submission);
    else if (call.role === "checker") checks = [...checks, call.submission];
    else if (call.role === "reader") readings.push(call.submission);
    else controller_turns = [...controller_turns, call.submission];
  }

  return {
    ...state,
    council: {
      ...council,
      rounds: rounds.map((round) => ({ ...round, superseded: round.epoch < council.epoch })),
      controller_turns,
      checks,
      readings,
      spend: spendOf(council, calls),
      cache: cacheUseOf(calls),
      rehearsal: isRehearsal(council, calls),
    },
  };
}
