import type { Submission } from "../../record/call.ts";
import type { Answer, Dissent, Verdict } from "../../record/council.ts";
import type { Inputs } from "../protocol.ts";
import { demandsMet } from "../shared/demands.ts";
import { citationsOf } from "../shared/grounds.ts";
import type { Ballot } from "./ballot.ts";
import { SIDES, type Count, type Side } from "./consensus.ts";
import { gateChecks, type GateCheck } from "./gate.ts";
import type { Fate, Recommendation } from "./recommendation.ts";
import { wordingFlags } from "./wording.ts";

export interface Poll {
  ballots: Submission<Ballot>[];
  count: Count;
  /** The word of the person who let a deadlock stand. */
  accepted: Answer | null;
}

const AGAINST = {
  accept: "Proceed, against the vote.",
  reject: "Do not proceed, against the vote.",
};

function rulingOf({ ballots, count, accepted }: Poll, written: Recommendation) {
  const { seats, override = false, justification = null, ...rest } = written;
  const opposite: Side = count.option === "accept" ? "reject" : "accept";
  return {
    ...rest,
    ...demandsMet(written),
    ...count,
    ...(override && { option: opposite, action: AGAINST[opposite] }),
    citations: citationsOf(written),
    override: override ? justification : null,
    votes: ballots.map(({ persona_id, reply: { vote, confidence } }) => ({
      persona_id,
      vote,
      confidence,
      best_point: seats[persona_id]?.best_point ?? "",
    })),
    unanimous: count.tally.pro === ballots.length || count.tally.con === ballots.length,
    accepted_risk: accepted && { accepted_by: accepted.actor, note: accepted.note },
  };
}

export type VoteRuling = ReturnType<typeof rulingOf> & {
  gate: { checks: GateCheck[]; flags: string[] };
};
export type VoteDissent = Dissent &
  Pick<Ballot, "vote" | "confidence"> & { fate: Fate["fate"]; fate_reason: string };

export function verdictOf({ brief }: Inputs, poll: Poll, written: Recommendation): Verdict {
  const ruling = rulingOf(poll, written);
  // The controller gave no fate to a seat that the count sided with, or to any seat in a deadlock.
  const otherwise: Fate = ruling.override
    ? { fate: "overruled", reason: ruling.override }
    : { fate: "open", reason: "There was no consensus, so no seat is overruled." };
  const dissent = poll.ballots
    .filter(({ reply }) => ruling.option === null || SIDES[reply.vote] !== ruling.option)
    .map(({ persona_id, reply }): VoteDissent => {
      const { fate, reason } = written.seats[persona_id]?.dissent ?? otherwise;
      const { vote, confidence, reasoning: rationale } = reply;
      const citations = citationsOf(reply);
      return {
        persona_id,
        option: SIDES[vote],
        vote,
        confidence,
        rationale,
        citations,
        fate,
        fate_reason: reason,
      };
    });

  const checks = gateChecks(poll.ballots, ruling, dissent);
  const failed = checks.filter(({ passed }) => !passed).map(({ check }) => check);
  // No reply can cause this, so it is a broken invariant and no stop.
  if (failed.length > 0) throw new Error(`The vote fails its gate: ${failed.join("; ")}`);
  return { ruling: { ...ruling, gate: { checks, flags: wordingFlags(brief) } }, dissent };
}
