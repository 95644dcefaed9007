// The last check before a vote may complete. It reads the record, and trusts none of the steps before it.
import type { Submission } from "../../record/call.ts";
import type { Dissent, Ruling } from "../../record/council.ts";
import { VOTERS, type Ballot, type Sight } from "./ballot.ts";
import { countVotes, SIDES } from "./consensus.ts";

export interface GateCheck {
  check: string;
  passed: boolean;
}

export function gateChecks(
  ballots: Submission<Ballot>[],
  ruling: Ruling,
  dissent: Dissent[],
): GateCheck[] {
  const sights = ballots.map(({ derived }) => derived.sent as Sight);
  const three = (values: string[]): boolean => new Set(values).size === VOTERS.length;
  const differing = ballots.filter(
    ({ reply }) => ruling.option === null || SIDES[reply.vote] !== ruling.option,
  );
  const checks: Record<string, boolean> = {
    "Three isolated seats":
      three(ballots.map(({ persona_id }) => persona_id)) &&
      three(ballots.map(({ turn }) => turn)) &&
      sights.every(({ answers_seen }) => answers_seen === 0),
    "The question alone":
      new Set(sights.map(({ message_digest }) => message_digest)).size === 1 &&
      sights.every(({ message_kinds }) =>
        message_kinds.every((kind) => kind === "brief" || kind === "evidence"),
      ),
    "Three votes with confidence":
      ballots.filter(
        ({ reply }) => reply.vote in SIDES && reply.confidence >= 0 && reply.confidence <= 1,
      ).length === VOTERS.length,
    "Consensus computed":
      ruling.consensus === countVotes(ballots.map(({ reply }) => reply.vote)).consensus,
    "Dissent recorded": differing.every((seat) =>
      dissent.some(({ persona_id }) => persona_id === seat.persona_id),
    ),
    "Next steps present": ruling.next_actions.length > 0,
  };
  return Object.entries(checks).map(([check, passed]) => ({ check, passed }));
}
