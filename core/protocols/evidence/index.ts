// The default protocol: a panel made for the question, blind analysis, critique, and a ruling.
import type { Panel, Verdict } from "../../record/council.ts";
import { ask, halt, round, seat } from "../protocol.ts";
import type { Inputs, Protocol, Script, Turn } from "../protocol.ts";
import { convene, type DeniedPanel } from "../shared/convening.ts";
import { rule, seatMarks, type Review } from "../shared/ruling.ts";
import { analysisForm, analysisTurns } from "./analysis.ts";
import { critiqueForm, critiqueTurns } from "./critique.ts";
import { factForm, factTurns } from "./fact.ts";
import { finalPositions, withNames, type Hearing } from "./hearing.ts";
import { panelOf, panelSchema, panelTurn, smallerPanels } from "./panel.ts";
import { report } from "./report.ts";
import { synthesisTurn, type Steering } from "./synthesis.ts";
import { verdictOf } from "./verdict.ts";

/** The steps that differ between versions. */
export interface Steps<Synthesis extends Steering> {
  analysisForm: typeof analysisForm;
  critiqueForm: typeof critiqueForm;
  factForm: typeof factForm;
  synthesisTurn: (inputs: Inputs, hearing: Hearing, review: Review) => Turn<Synthesis>;
  verdictOf: (inputs: Inputs, hearing: Hearing, synthesis: Synthesis) => Verdict | null;
}

export const STEPS = { analysisForm, critiqueForm, factForm, synthesisTurn, verdictOf };

function* writePanel(inputs: Inputs, denied?: DeniedPanel): Script<Panel> {
  const turn = panelTurn(inputs, denied);
  const written = turn && (yield* ask("panel", turn, { lasts: "council" }));
  return panelOf(inputs, written?.reply, denied?.panel);
}

export function* deliberate<Synthesis extends Steering>(
  inputs: Inputs,
  steps: Steps<Synthesis>,
): Script<Verdict> {
  yield* seat(panelOf(inputs));
  const first = yield* writePanel(inputs);
  const panel = yield* convene(inputs, first, (denied) => writePanel(inputs, denied));
  const analyses = yield* round("analysis", analysisTurns(inputs, panel, steps.analysisForm), {
    blind: true,
  });
  const critiques = yield* round(
    "critique",
    critiqueTurns(inputs, panel, analyses, steps.critiqueForm),
  );
  let hearing: Hearing = { panel, analyses, critiques, facts: [], risks: [] };

  return yield* rule(inputs, function* (review) {
    for (;;) {
      const marked = yield* seatMarks();
      const synthesis = yield* ask(
        "synthesis",
        steps.synthesisTurn(inputs, marked(hearing), review),
      );
      const { next_step, open_fact } = synthesis.reply;

      if (next_step === "another_round" && open_fact) {
        const open = { ...open_fact, id: synthesis.id };
        const turns = factTurns(inputs, panel, finalPositions(hearing), open, steps.factForm);
        const findings = yield* round("fact", turns);
        hearing = { ...hearing, facts: [...hearing.facts, { fact: open_fact.fact, findings }] };
      } else if (next_step === "ask_for_evidence" && open_fact) {
        const message = `The pack cannot settle this: ${open_fact.fact} ${open_fact.could_change}`;
        const { actor, note, answer } = yield* halt({ kind: "missing_evidence", message });
        const risk = { fact: open_fact.fact, accepted_by: actor, note: answer ?? note };
        hearing = { ...hearing, risks: [...hearing.risks, risk] };
      } else {
        const verdict = steps.verdictOf(inputs, hearing, synthesis.reply);
        if (verdict) return { verdict, source: synthesis };
      }
    }
  });
}

export const evidence: Protocol = {
  name: "evidence",
  version: 2,
  about: {
    summary:
      "Personas made for the question analyse the evidence blind, critique an assigned opponent, " +
      "and a controller rules.",
    use_for: "A decision that turns on documents and must be defended later",
    calls: "12 for five seats",
    depth: "4",
  },
  panelSchema,
  takesEffort: true,
  deliberate: (inputs) => deliberate(inputs, STEPS),
  smallerPanels,
  samePanel: ({ panel }) => ({ personas: panel.personas }),
  asRead: (council) => ({
    ...council,
    rounds: council.rounds.map((one) =>
      one.kind === "critique"
        ? { ...one, submissions: withNames(one.submissions, council.panel, council.setup.seed) }
        : one,
    ),
  }),
  report,
};
