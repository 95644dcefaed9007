// The ruling is the controller's words and code's arithmetic. Dissent is arithmetic alone.
import { sharedWords } from "../../claims/overlap.ts";
import type { Dissent, Verdict } from "../../record/council.ts";
import type { Inputs } from "../protocol.ts";
import { demandsMet, type Demanded } from "../shared/demands.ts";
import { citationsOf } from "../shared/grounds.ts";
import { agree, holders, majorityOption, optionOrNull, tally } from "../shared/positions.ts";
import { finalPositions, type Hearing } from "./hearing.ts";
import { conditionsIn, entriesIn } from "./position.ts";
import { criterionKey, type Decision, type Synthesis } from "./synthesis.ts";

/** What code adds to a ruling of any version. `why` is the controller's reason against the other options. */
export function countedFields(
  hearing: Hearing,
  decision: Demanded & { option: string },
  why: string | null,
) {
  const final = holders(finalPositions(hearing));
  const majority = majorityOption(final);
  return {
    option: optionOrNull(decision.option),
    against_majority: majority !== null && majority !== decision.option ? why : null,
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

export const dissentOf = (hearing: Hearing, option: string): Dissent[] =>
  finalPositions(hearing)
    .filter(({ reply }) => !agree(reply.option, option))
    .map(({ persona_id, reply }) => ({
      persona_id,
      option: optionOrNull(reply.option),
      recommendation: reply.recommendation,
      rationale: reply.rationale,
      citations: citationsOf(reply),
      confidence: reply.confidence,
    }));

const repeats = (text: string, earlier: string): boolean =>
  sharedWords(text, earlier) >= 0.85 &&
  (text.match(/\d+/g) ?? []).every((figure) => earlier.includes(figure));

/** A seat's observations would show its own choice wrong. So they survive where that choice became the ruling. */
export function surviving(
  analyses: Hearing["analyses"],
  option: string | null,
  own: string[] = [],
): string[] {
  const theirs = analyses.flatMap(({ reply }) =>
    reply.option === option ? entriesIn(reply.disconfirming) : [],
  );
  const all = [...own, ...theirs];
  return all.filter((one, at) => !all.slice(0, at).some((earlier) => repeats(one, earlier)));
}

function rulingOf({ brief }: Inputs, hearing: Hearing, synthesis: Synthesis, decision: Decision) {
  const { grounds, weighing, rationale, conditions } = synthesis;
  const criteria = brief.success_criteria.map((criterion, index) => {
    const { result = "unknown", why = "" } = decision.criteria?.[criterionKey(index)] ?? {};
    return { criterion, result, why };
  });
  return {
    grounds,
    weighing,
    rationale,
    conditions: conditionsIn(conditions),
    assumptions: [],
    ...decision,
    ...countedFields(hearing, decision, decision.why_not_others),
    citations: citationsOf(synthesis),
    criteria,
    success_criteria: criteria.map(({ criterion, why }) => ({ criterion, how_met: why })),
    revisit_if: surviving(
      hearing.analyses,
      optionOrNull(decision.option),
      entriesIn(decision.revisit_if),
    ),
  };
}

type Ruled = ReturnType<typeof rulingOf>;
type SinceVersion2 = "conditions" | "criteria" | "revisit_if" | "why_not_others";
export type EvidenceRuling = Omit<Ruled, SinceVersion2> & Partial<Pick<Ruled, SinceVersion2>>;

/** Null if the controller did not rule. */
export const verdictOf = (inputs: Inputs, hearing: Hearing, synthesis: Synthesis): Verdict | null =>
  synthesis.ruling && {
    ruling: rulingOf(inputs, hearing, synthesis, synthesis.ruling),
    dissent: dissentOf(hearing, synthesis.ruling.option),
  };
