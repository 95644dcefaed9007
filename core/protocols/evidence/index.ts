// The default protocol: a panel made for the question, blind analysis, critique, and a ruling.
import type { Panel, Verdict } from "../../council.ts";
import { approval, ask, halt, round, seat } from "../../protocol.ts";
import type { Protocol, Script, Sitting } from "../../protocol.ts";
import { analysisTurns } from "./analysis.ts";
import { critiqueTurns } from "./critique.ts";
import { factTurns } from "./fact.ts";
import { panelOf, panelSchema, panelTurn, smallerPanels } from "./panel.ts";
import { report } from "./report.ts";
import { synthesisTurn, type Hearing } from "./synthesis.ts";
import { verdictOf } from "./verdict.ts";

function* convene(sitting: Sitting): Script<Panel> {
  let panel = panelOf(sitting);
  yield* seat(panel);
  let turn = panelTurn(sitting);
  for (;;) {
    if (turn) panel = panelOf(sitting, (yield* ask("panel", turn, { lasting: true })).reply, panel);
    yield* seat(panel);
    if (!sitting.setup.require_approval.includes("panel")) return panel;

    const reason = "The request asked for it.";
    const denial = yield* approval(
      { subject: "panel", proposal: panel, reason },
      { lasting: true },
    );
    if (!denial) return panel;
    turn = panelTurn(sitting, { denial, panel });
  }
}

function approvalReason(
  { setup }: Sitting,
  { denials }: Hearing,
  { ruling }: Verdict,
): string | null {
  if (ruling.exceeds_authority) return "It goes past the authority boundary.";
  // Else a controller could get past a denial by calling the same decision within its authority.
  if (denials.length > 0) return "It follows a ruling that was denied.";
  return setup.require_approval.includes("ruling") ? "The request asked for it." : null;
}

function* deliberate(sitting: Sitting): Script<Verdict> {
  const panel = yield* convene(sitting);
  const analyses = yield* round("analysis", analysisTurns(sitting, panel));
  const critiques = yield* round("critique", critiqueTurns(sitting, panel, analyses));
  let hearing: Hearing = { panel, analyses, critiques, facts: [], risks: [], denials: [] };

  for (;;) {
    const synthesis = yield* ask("synthesis", synthesisTurn(sitting, hearing));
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
      const proposal = verdictOf(sitting, hearing, ruling);
      const reason = approvalReason(sitting, hearing, proposal);
      const denial = reason && (yield* approval({ subject: "ruling", proposal, reason }));
      if (!denial) return proposal;
      hearing = { ...hearing, denials: [...hearing.denials, { ...denial, synthesis }] };
    }
  }
}

export const evidence: Protocol = {
  name: "evidence",
  version: 1,
  summary:
    "Personas made for the question analyse the evidence blind, critique an assigned opponent, " +
    "and a controller rules.",
  panelSchema,
  deliberate,
  smallerPanels,
  report,
};
