// The ruling is the controller's words and code's arithmetic. Dissent is arithmetic alone.
import type { Dissent, Verdict } from "../../record/council.ts";
import type { Inputs } from "../protocol.ts";
import { demandsMet } from "../shared/demands.ts";
import { citationsOf } from "../shared/grounds.ts";
import { agree, holders, majorityOption, optionOrNull, tally } from "../shared/positions.ts";
import { finalPositions, type Decision, type Hearing } from "./synthesis.ts";

function rulingOf({ brief }: Inputs, hearing: Hearing, decision: Decision) {
  const final = holders(finalPositions(hearing));
  const majority = majorityOption(final);
  const overruled = majority !== null && majority !== decision.option;
  return {
    ...decision,
    option: optionOrNull(decision.option),
    citations: citationsOf(decision),
    against_majority: overruled ? (decision.against_majority ?? null) : null,
    success_criteria: brief.success_criteria.map((criterion, index) => ({
      criterion,
      how_met: decision.success_criteria?.[index] ?? "",
    })),
    ...demandsMet(decision),
    accepted_risks: hearing.risks,
    tallies: {
      blind: tally(holders(hearing.analyses)),
      after_critique: tally(holders(hearing.critiques)),
      final: tally(final),
    },
    unanimous: tally(final).length === 1,
  };
}

export type EvidenceRuling = ReturnType<typeof rulingOf>;

export function verdictOf(inputs: Inputs, hearing: Hearing, decision: Decision): Verdict {
  const dissent = finalPositions(hearing)
    .filter(({ reply }) => !agree(reply.option, decision.option))
    .map(({ persona_id, reply }): Dissent => ({
      persona_id,
      option: optionOrNull(reply.option),
      recommendation: reply.recommendation,
      rationale: reply.rationale,
      citations: citationsOf(reply),
      confidence: reply.confidence,
    }));
  return { ruling: rulingOf(inputs, hearing, decision), dissent };
}
