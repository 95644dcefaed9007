import type { Vote } from "./ballot.ts";

export type Side = "accept" | "reject";

export const SIDES: Record<Vote, Side | null> = { PRO: "accept", CON: "reject", ABSTAIN: null };

export interface Count {
  consensus: string;
  option: Side | null;
  action: string;
  tally: { pro: number; con: number; abstain: number };
}

/** By the number of PRO, CON and ABSTAIN votes. */
const PATTERNS: Record<string, [consensus: string, option: Side | null, action: string]> = {
  "3-0-0": ["strong_accept", "accept", "Proceed."],
  "2-1-0": ["weak_accept", "accept", "Proceed, and answer the dissent."],
  "2-0-1": ["accept_with_uncertainty", "accept", "Proceed, and look into the abstainer's doubts."],
  "0-2-1": [
    "reject_with_uncertainty",
    "reject",
    "Do not proceed; look into the abstainer's doubts.",
  ],
  "1-2-0": ["weak_reject", "reject", "Do not proceed; explore alternatives."],
  "0-3-0": ["strong_reject", "reject", "Rethink."],
};

export function countVotes(votes: Vote[]): Count {
  const of = (vote: Vote): number => votes.filter((one) => one === vote).length;
  const tally = { pro: of("PRO"), con: of("CON"), abstain: of("ABSTAIN") };
  const pattern = PATTERNS[`${tally.pro}-${tally.con}-${tally.abstain}`];
  const [consensus, option, action] = pattern ?? ["no_consensus", null, "Reword, or gather data."];
  return { consensus, option, action, tally };
}

export const countInWords = ({ tally }: Count): string =>
  `${tally.pro} PRO, ${tally.con} CON, ${tally.abstain} ABSTAIN`;
