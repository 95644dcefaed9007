// An Architect commits to a position, hears three blind voices, and decides.
import type { Panel, Verdict } from "../../record/council.ts";
import { ask, round, seat, type Inputs, type Protocol, type Script } from "../protocol.ts";
import { convene, type DeniedPanel } from "../shared/convening.ts";
import { rule, seatMarks } from "../shared/ruling.ts";
import { settingsSchema } from "../shared/settings.ts";
import { frame } from "./framing.ts";
import { report } from "./report.ts";
import { synthesisTurn } from "./synthesis.ts";
import { verdictOf } from "./verdict.ts";
import {
  ARCHITECT,
  architectTurn,
  framedPanel,
  framingOf,
  framingShown,
  VOICES,
  voiceTurns,
} from "./voices.ts";

function* deliberate(inputs: Inputs): Script<Verdict> {
  yield* seat(framedPanel(inputs.brief.options));
  const [first, context] = yield* frame(inputs);
  function* again(denied: DeniedPanel): Script<Panel> {
    return (yield* frame(inputs, { ...context, denied }))[0];
  }
  const panel = yield* convene(inputs, first, again, { lasts: "question" });

  // Two rounds, so that a revision holds the opening before any voice is called. They count as one.
  const [opening] = yield* round("opening", [architectTurn(inputs, panel)], { blind: true });
  if (!opening) throw new Error("A round of one seat has no submission");
  const voices = yield* round("voices", voiceTurns(inputs, panel), { blind: true, free: true });
  const hearing = { panel, opening, voices };

  return yield* rule(inputs, function* (review) {
    const marked = yield* seatMarks();
    const source = yield* ask("synthesis", synthesisTurn(inputs, marked(hearing), review), {
      as: ARCHITECT.id,
    });
    return { verdict: verdictOf(hearing, source.reply), source };
  });
}

export const fourVoice: Protocol = {
  name: "four-voice",
  version: 2,
  about: {
    summary:
      "The question is framed, an Architect commits to a position, three voices answer blind, " +
      "and the Architect decides under checks.",
    use_for: "A quick second opinion on a trade-off, against one's own first instinct",
    calls: "6",
    depth: "4",
  },
  panelSchema: settingsSchema("four-voice", {}),
  seats: [ARCHITECT, ...VOICES],
  deliberate,
  framed: ({ panel }) => framingOf(panel) && framingShown(framingOf(panel), panel.options),
  report,
};
