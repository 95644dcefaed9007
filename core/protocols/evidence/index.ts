// The default protocol: a panel made for the question, blind analysis, critique, and a ruling.
import type { Panel, Verdict } from "../../record/council.ts";
import { ask, halt, round, seat } from "../protocol.ts";
import type { Inputs, Protocol, Script } from "../protocol.ts";
import { convene, rule, type DeniedPanel } from "../shared/approvals.ts";
import { analysisTurns } from "./analysis.ts";
import { critiqueTurns } from "./critique.ts";
import { factTurns } from "./fact.ts";
import { panelOf, panelSchema, panelTurn, smallerPanels } from "./panel.ts";
import { report } from "./report.ts";
import { finalPositions, synthesisTurn, type Hearing } from "./synthesis.ts";
import { verdictOf } from "./verdict.ts";

function* writePanel(inputs: Inputs, denied?: DeniedPanel): Script<Panel> {
  const turn = panelTurn(inputs, denied);
  const written = turn && (yield* ask("panel", turn, { lasts: "council" }));
  return panelOf(inputs, written?.reply, denied?.panel);
}

function* deliberate(inputs: Inputs): Script<Verdict> {
  yield* seat(panelOf(inputs));
  const first = yield* writePanel(inputs);
  const panel = yield* convene(inputs, first, (denied) => writePanel(inputs, denied));
  const analyses = yield* round("analysis", analysisTurns(inputs, panel), { blind: true });
  const critiques = yield* round("critique", critiqueTurns(inputs, panel, analyses));
  let hearing: Hearing = { panel, analyses, critiques, facts: [], risks: [] };

  return yield* rule(inputs, function* (denials) {
    for (;;) {
      const synthesis = yield* ask("synthesis", synthesisTurn(inputs, hearing, denials));
      const { next_step, ruling, open_fact } = synthesis.reply;

      if (next_step === "another_round" && open_fact) {
        const turns = factTurns(inputs, panel, finalPositions(hearing), {
          ...open_fact,
          id: synthesis.id,
        });
        const findings = yield* round("fact", turns);
        hearing = { ...hearing, facts: [...hearing.facts, { fact: open_fact.fact, findings }] };
      } else if (next_step === "ask_for_evidence" && open_fact) {
        const message = `The pack cannot settle this: ${open_fact.fact} ${open_fact.could_change}`;
        const { actor, note, answer } = yield* halt({ kind: "missing_evidence", message });
        const risk = { fact: open_fact.fact, accepted_by: actor, note: answer ?? note };
        hearing = { ...hearing, risks: [...hearing.risks, risk] };
      } else if (ruling) {
        return { verdict: verdictOf(inputs, hearing, ruling), source: synthesis };
      }
    }
  });
}

export const evidence: Protocol = {
  name: "evidence",
  version: 1,
  about: {
    summary:
      "Personas made for the question analyse the evidence blind, critique an assigned opponent, " +
      "and a controller rules.",
    use_for: "A decision that turns on documents and must be defended later",
    calls: "12 for five seats",
    depth: "4",
  },
  panelSchema,
  deliberate,
  smallerPanels,
  report,
};
