// Stock members, each a method of reasoning, in three rounds.
import type { Verdict } from "../../record/council.ts";
import {
  ask,
  detour,
  round,
  roundInTurn,
  seat,
  type Inputs,
  type Protocol,
  type Script,
} from "../protocol.ts";
import { convene } from "../shared/convening.ts";
import { rule, seatMarks, type Drafted } from "../shared/ruling.ts";
import { holders } from "../shared/positions.ts";
import { analysisTurns } from "./analysis.ts";
import { panelSchema, pin, settingsOf, smallerPanels } from "./choosing.ts";
import { panelOf, writePanel } from "./convening.ts";
import { commonView, counterfactualTurns } from "./counterfactual.ts";
import { crossExamTurn } from "./cross-exam.ts";
import { finalTurns } from "./final.ts";
import { transcript, type Exchange, type Hearing } from "./hearing.ts";
import { playedOutcome, playedTurn } from "./played.ts";
import { notices, report, withCourses } from "./report.ts";
import { verdictOf, verdictTurn, type Outcome } from "./verdict.ts";

function* debate(inputs: Inputs, opened: Hearing): Script<Outcome> {
  const { panel } = opened;
  const blind = holders(opened.analyses);
  const view = commonView(blind);
  const counterfactual = yield* detour(view !== null);

  const exchanges =
    settingsOf(inputs.setup).cross_exam === "parallel"
      ? yield* round(
          "cross_exam",
          panel.personas.map((one) => crossExamTurn(inputs, opened, one)),
        )
      : yield* roundInTurn<Exchange>("cross_exam", panel.personas, (one, earlier) =>
          crossExamTurn(inputs, { ...opened, exchanges: earlier }, one),
        );
  const examined = { ...opened, exchanges };
  const counterfactuals = counterfactual
    ? yield* round("counterfactual", counterfactualTurns(inputs, examined, view), { free: true })
    : [];
  const tested = { ...examined, counterfactuals };
  const finals = yield* round("final", finalTurns(inputs, tested));

  return {
    panel,
    blind,
    examined: holders(exchanges),
    finals: finals.map(({ persona_id, reply }) => ({ ...reply, persona_id })),
    counterfactual,
    said: [...opened.analyses, ...exchanges, ...counterfactuals, ...finals],
    parts: (digest, marked) =>
      transcript(inputs, marked({ ...tested, finals }), "controller", digest),
  };
}

/** The one call writes the verdict too, so the controller is asked again only after a denial or a failed check. */
function* play(inputs: Inputs, opened: Hearing): Script<[Outcome, Drafted]> {
  const marked = yield* seatMarks();
  const [source] = yield* round("played", [playedTurn(inputs, marked(opened))]);
  if (!source) throw new Error("A round of one seat has no submission");
  const outcome = playedOutcome(inputs, opened, source);
  return [outcome, { verdict: verdictOf(outcome, source.reply.verdict), source }];
}

function* deliberate(inputs: Inputs): Script<Verdict> {
  const { mode } = settingsOf(inputs.setup);
  yield* seat(panelOf(inputs));
  const first = yield* writePanel(inputs);
  const panel = yield* convene(inputs, first, (denied) => writePanel(inputs, denied));
  const analyses =
    mode === "single"
      ? []
      : yield* round("analysis", analysisTurns(inputs, panel), { blind: true });
  const opened: Hearing = { panel, analyses, exchanges: [], counterfactuals: [], finals: [] };
  const [outcome, played] =
    mode === "independent" ? [yield* debate(inputs, opened), null] : yield* play(inputs, opened);

  return yield* rule(inputs, function* (review) {
    if (played && review.denials.length === 0 && !review.failed && !review.again) return played;
    const source = yield* ask("verdict", verdictTurn(inputs, outcome, review, yield* seatMarks()));
    return { verdict: verdictOf(outcome, source.reply), source };
  });
}

export const panel: Protocol = {
  name: "panel",
  version: 2,
  about: {
    summary:
      "Stock members, each a method of reasoning, analyse blind, cross-examine one another and " +
      "give final positions. Code counts the consensus.",
    use_for:
      "An open question of strategy or design, where ways of thinking matter more than documents",
    calls: "10 for a triad; 13 with the counterfactual pass",
    depth: "6; 7 with the counterfactual pass",
  },
  panelSchema,
  pin,
  deliberate,
  smallerPanels,
  samePanel: ({ setup, panel: { personas } }) =>
    setup.panel.full ? setup.panel : { ...setup.panel, members: personas.map(({ id }) => id) },
  asRead: withCourses,
  notices,
  report,
};
