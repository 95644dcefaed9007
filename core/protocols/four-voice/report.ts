import { capitalised } from "../../base/text.ts";
import type { Submission } from "../../record/call.ts";
import type { Council, Verdict } from "../../record/council.ts";
import {
  cited,
  groundEntries,
  groundsInLine,
  heading,
  line,
  list,
  pointsOf,
  repliesIn,
  section,
  type Block,
  type Point,
} from "../../wording/document.ts";
import type { Protocol } from "../protocol.ts";
import { authorityBlocks, outputBlocks } from "../shared/demands.ts";
import { optionInWords } from "../shared/positions.ts";
import { KEEP_IN } from "./synthesis.ts";
import type { FourVoiceRuling } from "./verdict.ts";
import { framingOf, framingShown, type View } from "./voices.ts";

/** The voices saw this, and not the request. */
function framingBlocks({ panel }: Council): Block[] {
  const framing = framingOf(panel);
  return framing
    ? section(
        "As it was framed",
        Object.entries(framingShown(framing)).flatMap(([label, said]) =>
          said?.length ? [{ label, text: [said].flat().join("; ") }] : [],
        ),
      )
    : [];
}

/** For a phone's screen. The rest comes with the rounds. */
function verdict({ ruling: given, dissent }: Verdict, council: Council): Block[] {
  const ruling = given as FourVoiceRuling;
  const { shared_view: shared, changed_mind: changed } = ruling;
  const views = new Map(repliesIn<View>(council, "opening", "voices"));
  const positions = ruling.positions.map(({ persona_id, option, position }) => ({
    label: `${capitalised(persona_id)}: ${option ?? position}`,
    text: groundsInLine(views.get(persona_id)?.reasons.slice(0, 1) ?? []),
  }));
  const change = changed
    ? `${ruling.changed_recommendation ? "Yes" : "No"}, the ${changed.by} did. ${changed.how}`
    : "No. The opening position stands.";
  return [
    list(positions),
    heading("Verdict"),
    line(
      "Consensus",
      `${ruling.consensus}${ruling.unanimous ? " The recommendation is unanimous." : ""}`,
    ),
    ...basis({ ruling, dissent }),
    ...(shared
      ? [
          line(
            `Flag: the ${shared.seats.join(" and the ")} chose ${shared.option}, against the opening`,
            shared.answer,
          ),
        ]
      : []),
    line(`Recommendation: ${optionInWords(ruling.option)}`, ruling.decision),
    list(groundEntries(ruling.grounds)),
    line("Confidence", `${ruling.confidence} (self-reported)`),
    ...authorityBlocks(ruling),
    line("Did the council change the recommendation?", change),
    line("Where to keep it", `${capitalised(KEEP_IN[ruling.keep_in])}.`),
    heading("Reasons"),
    line(null, ruling.rationale),
    ...outputBlocks(ruling),
    ...section("Next actions", ruling.next_actions),
    ...section("Assumptions", ruling.assumptions),
  ];
}

const answers = ({ dissent }: Verdict): Block[] =>
  section(
    "The answer to each other view",
    dissent.map((one) => ({
      label: `${capitalised(one.persona_id)}, for ${optionInWords(one.option)}`,
      text: one.rejected_because as string,
    })),
  );

function submission({ reply }: Submission<object>): string {
  const view = reply as View;
  return [
    `${view.option}, confidence ${view.confidence}. ${view.position}`,
    `Reasons: ${groundsInLine(view.reasons)}`,
    `Risk: ${view.main_risk ?? view.risk}`,
    ...(view.surprise ? [`Surprise: ${view.surprise}`] : []),
  ].join(" ");
}

function basis({ ruling }: Verdict): Block[] {
  const { strongest_dissent, premise_check } = ruling as FourVoiceRuling;
  return [line("Strongest dissent", strongest_dissent), line("Premise check", premise_check)];
}

const points = (council: Council): Point[] =>
  repliesIn<View>(council, "opening", "voices").flatMap(([seat, view]) =>
    pointsOf(
      seat,
      optionInWords(view.option),
      view.reasons.map((basis) => ({ text: `${basis.claim} ${cited([basis.citation])}`, basis })),
      [view.main_risk ?? view.risk ?? ""],
    ),
  );

export const report: Protocol["report"] = {
  verdict,
  progress: framingBlocks,
  basis,
  reasons: answers,
  quoted: ({ ruling }) => ruling.citations,
  more: (given, council) => [...answers(given), ...framingBlocks(council)],
  points,
  submission,
};
