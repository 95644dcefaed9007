import type { Dissent, Verdict } from "../../record/council.ts";
import { demandsMet } from "../shared/demands.ts";
import { citationsOf } from "../shared/grounds.ts";
import { holders, optionOrNull, tally } from "../shared/positions.ts";
import {
  CALLER,
  dissenters,
  hasChanged,
  sharedView,
  type Hearing,
  type Synthesis,
} from "./synthesis.ts";
import { groundsOf } from "./voices.ts";

function rulingOf(hearing: Hearing, synthesis: Synthesis) {
  const { rejected_because: _inDissent, answer_to_shared_view: answer = "", ...rest } = synthesis;
  const views = [hearing.opening, ...hearing.voices];
  const shared = sharedView(hearing);
  const changed = hasChanged(hearing, synthesis);
  return {
    ...rest,
    ...demandsMet(synthesis),
    option: optionOrNull(synthesis.option),
    citations: citationsOf(synthesis),
    positions: views.map(({ persona_id, reply }) => ({
      persona_id,
      option: optionOrNull(reply.option),
      position: reply.position,
      why: reply.reasons[0]?.claim ?? "",
      citations: citationsOf({ grounds: reply.reasons.slice(0, 1) }),
    })),
    changed_recommendation: changed && synthesis.changed_mind?.by !== CALLER,
    changed_mind: changed ? synthesis.changed_mind : null,
    shared_view: shared ? { ...shared, answer } : null,
    tallies: { blind: tally(holders(views)) },
    unanimous: dissenters(hearing, synthesis).length === 0,
  };
}

export type FourVoiceRuling = ReturnType<typeof rulingOf>;

export function verdictOf(hearing: Hearing, synthesis: Synthesis): Verdict {
  const dissent = dissenters(hearing, synthesis).map(({ persona_id, reply }): Dissent => ({
    persona_id,
    option: optionOrNull(reply.option),
    rationale: reply.position,
    citations: citationsOf(groundsOf(reply)),
    confidence: reply.confidence,
    rejected_because: synthesis.rejected_because[persona_id] ?? null,
  }));
  return { ruling: rulingOf(hearing, synthesis), dissent };
}
