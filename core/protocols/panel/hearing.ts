// What a panel has said so far, and how the next speaker is shown it.
import { shuffled } from "../../base/seeded.ts";
import type { Part, Submission } from "../../record/call.ts";
import type { Panel, Persona } from "../../record/council.ts";
import type { Fields } from "../../record/fences.ts";
import type { Inputs } from "../protocol.ts";
import { groundsInWords } from "../shared/grounds.ts";
import type { Ground } from "../../claims/marks.ts";
import { openingWith, submissionPart } from "../shared/parts.ts";
import { analysisShown, positionShown, type Analysis, type Position } from "./analysis.ts";

export interface Exchange extends Position {
  by_its_lens: string;
  disagrees_with: { member: string; reason: string };
  strengthened_by: { member: string; reason: string };
  what_changed: string;
}

export interface Counterfactual {
  if_wrong: string;
  alternative: string;
  grounds: Ground[];
  case_for_it: string;
}

export interface Final {
  question?: string | null;
  rationale: string;
  citations: string[];
  option: string;
  confidence: number;
}

export interface Hearing {
  panel: Panel;
  analyses: Submission<Analysis>[];
  exchanges: Submission<Exchange>[];
  counterfactuals: Submission<Counterfactual>[];
  finals: Submission<Final>[];
}

export const exchangeShown = (exchange: Exchange): Fields => ({
  [`Disagrees with ${exchange.disagrees_with.member}`]: exchange.disagrees_with.reason,
  [`Strengthened by ${exchange.strengthened_by.member}`]: exchange.strengthened_by.reason,
  "What changed": exchange.what_changed,
  ...positionShown(exchange),
});

const counterfactualShown = (said: Counterfactual): Fields => ({
  "If the common view is wrong": said.if_wrong,
  "Strongest alternative": said.alternative,
  Why: said.case_for_it,
  Grounds: groundsInWords(said),
});

export const finalShown = (final: Final): Fields => ({
  Asks: final.question,
  Position: final.option,
  Why: final.rationale,
});

type Arrange = <Reply>(round: Submission<Reply>[]) => Submission<Reply>[];

function saidParts(hearing: Hearing, digest: boolean, arrange: Arrange, spoken: Arrange): Part[] {
  const parts = <Reply>(
    title: string,
    round: Submission<Reply>[],
    shown: (reply: Reply) => Fields,
  ): Part[] =>
    round.map((one) => submissionPart(`${title} ${one.persona_id}`, one, shown(one.reply), digest));
  return [
    ...parts("Analysis by", arrange(hearing.analyses), analysisShown),
    ...parts("Cross-examination by", spoken(hearing.exchanges), exchangeShown),
    ...parts("Counterfactual by", arrange(hearing.counterfactuals), counterfactualShown),
    ...parts("Final position of", arrange(hearing.finals), finalShown),
  ];
}

/**
 * Members read the exchanges in the order spoken, so that each request extends the one before it.
 * The controller reads every round shuffled.
 */
export function transcript(
  inputs: Inputs,
  hearing: Hearing,
  reader: "member" | "controller",
  digest: boolean,
): Part[] {
  const shuffle: Arrange = (round) => shuffled(round, `${inputs.setup.seed}:${reader}`);
  const spoken: Arrange = reader === "member" ? (round) => round : shuffle;
  return [
    ...openingWith(inputs, hearing.panel.options),
    ...saidParts(hearing, digest, shuffle, spoken),
  ];
}

/** A member's latest position, to be shown last, or a small model takes up the last speaker's. */
export const ownPosition = (
  { analyses, exchanges }: Hearing,
  { id }: Persona,
  digest: boolean,
): Part[] =>
  [...analyses, ...exchanges]
    .filter(({ persona_id }) => persona_id === id)
    .slice(-1)
    .map((own) =>
      submissionPart(
        "Your own position so far",
        own,
        { Position: own.reply.option, Why: own.reply.rationale },
        digest,
      ),
    );
