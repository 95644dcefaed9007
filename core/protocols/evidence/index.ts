// The default protocol: a panel made for the question, blind analysis, critique, and a ruling.
import type { Panel, Verdict } from "../../council.ts";
import { ask, halt, round, seat } from "../../protocol.ts";
import type { Protocol, Script, Sitting } from "../../protocol.ts";
import { convene, rule, type DeniedPanel } from "../approvals.ts";
import { analysisTurns } from "./analysis.ts";
import { critiqueTurns } from "./critique.ts";
import { factTurns } from "./fact.ts";
import { panelOf, panelSchema, panelTurn, smallerPanels } from "./panel.ts";
import { report } from "./report.ts";
import { synthesisTurn, type Hearing } from "./synthesis.ts";
import { verdictOf } from "./verdict.ts";

function* writePanel(sitting: Sitting, denied?: DeniedPanel): Script<Panel> {
  const turn = panelTurn(sitting, denied);
  const written = turn && (yield* ask("panel", turn, { lasts: "council" }));
  return panelOf(sitting, written?.reply, denied?.panel);
}

function* deliberate(sitting: Sitting): Script<Verdict> {
  yield* seat(panelOf(sitting));
  const first = yield* writePanel(sitting);
  const panel = yield* convene(sitting, first, (denied) => writePanel(sitting, denied));
  const analyses = yield* round("analysis", analysisTurns(sitting, panel), { blind: true });
  const critiques = yield* round("critique", critiqueTurns(sitting, panel, analyses));
  let hearing: Hearing = { panel, analyses, critiques, facts: [], risks: [] };

  return yield* rule(sitting, function* (denials) {
    for (;;) {
      const synthesis = yield* ask("synthesis", synthesisTurn(sitting, hearing, denials));
      const { next_step, ruling, open_fact } = synthesis.reply;

      if (next_step === "another_round" && open_fact) {
        const turns = factTurns(sitting, hearing, { ...open_fact, id: synthesis.id });
        const findings = yield* round("fact", turns);
        hearing = { ...hearing, facts: [...hearing.facts, { fact: open_fact.fact, findings }] };
      } else if (next_step === "ask_for_evidence" && open_fact) {
        const message = `The pack cannot settle this: ${open_fact.fact} ${open_fact.could_change}`;
        const { actor, note, answer } = yield* halt({ kind: "missing_evidence", message });
        const risk = { fact: open_fact.fact, accepted_by: actor, note: answer ?? note };
        hearing = { ...hearing, risks: [...hearing.risks, risk] };
      } else if (ruling) {
        return { verdict: verdictOf(sitting, hearing, ruling), source: synthesis };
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
