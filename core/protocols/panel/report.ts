import type { RoundHeading, Submission } from "../../record/call.ts";
import type { Council, Dissent, Verdict } from "../../record/council.ts";
import {
  cited,
  groundEntries,
  groundsInLine,
  heading,
  line,
  list,
  pointsOf,
  repliesIn,
  seatName,
  section,
  type Block,
  type Point,
} from "../../wording/document.ts";
import { standOf } from "../../wording/phrases.ts";
import type { Protocol } from "../protocol.ts";
import { authorityBlocks, outputBlocks } from "../shared/demands.ts";
import { optionInWords, OTHER } from "../shared/positions.ts";
import { tallyTable } from "../shared/tally-table.ts";
import type { Analysis } from "./analysis.ts";
import { settingsOf, type Composition, type Mode } from "./choosing.ts";
import type { Counterfactual, Exchange, Final } from "./hearing.ts";
import type { Played } from "./played.ts";
import type { PanelRuling } from "./verdict.ts";

const MODES: Record<Mode, string> = {
  independent: "Each turn of each member was a call of its own, and the first round was blind.",
  single:
    "One call played every member in all three rounds, so these are one model's views in several voices.",
  local_cross_exam:
    "Only the analyses were separate calls. One call played every member after that.",
};

export function notices({ setup }: Council): string[] {
  const { mode } = settingsOf(setup);
  return mode === "independent" ? [] : [`Mode ${mode}. ${MODES[mode]}`];
}

function why({ chosen_by, profile, triad, keyword, full }: Composition): string {
  const group = full
    ? `The whole ${profile} profile`
    : `The ${triad} triad of the ${profile} profile`;
  return {
    members: "The request named them.",
    triad: `${group}, by the triad that the request named.`,
    profile: `${group}, by the profile that the request named.`,
    keyword: `${group}, because the question says "${keyword}".`,
    default: `${group}, which is the default.`,
    controller: "The controller chose them, after a person turned down the first panel.",
  }[chosen_by];
}

function minority({ dissent }: Verdict, ruling: PanelRuling): Block[] {
  if (ruling.unanimous)
    return [heading("Minority report"), line(null, "None. The panel was unanimous.")];
  return [
    heading(ruling.option === null ? "Where the members ended" : "Minority report"),
    ...(ruling.minority_report ? [line(null, ruling.minority_report)] : []),
    list(
      dissent.map((one) => ({
        label: `${one.persona_id}, ${standOf(one)}`,
        text: `${one.rationale} ${cited(one.citations)}`,
      })),
    ),
  ];
}

function basis(given: Verdict, council: Council): Block[] {
  const ruling = given.ruling as PanelRuling;
  const { tallies } = ruling;
  const open = "The question has proved unusually open. Try a whole profile, with panel.full.";
  return [
    ...authorityBlocks(ruling),
    tallyTable(council.panel.options, [
      [ruling.mode === "single" ? "At first" : "Blind", tallies.analysis],
      ["Examined", tallies.cross_exam],
      ["Final", tallies.final],
    ]),
    ...(ruling.suggests_full ? [line("Still open", open)] : []),
  ];
}

function analysesOf(council: Council): [member: string, Analysis][] {
  const played = repliesIn<Played>(council, "played").flatMap(([, { analyses = [] }]) => analyses);
  return [
    ...repliesIn<Analysis>(council, "analysis"),
    ...played.map((said): [string, Analysis] => [said.member, said]),
  ];
}

function points(council: Council): Point[] {
  return analysesOf(council).flatMap(([seat, said]) =>
    pointsOf(
      seat,
      optionInWords(said.option),
      [{ text: said.rationale, basis: said }],
      [said.likeliest_error],
    ),
  );
}

function verdict(given: Verdict, council: Council): Block[] {
  const ruling = given.ruling as PanelRuling;
  const { mode } = ruling;
  const members = council.panel.personas.map(({ id }) => id).join(", ");
  const pass = ruling.counterfactual_pass
    ? " More than 70% agreed at first, so there was a counterfactual pass."
    : "";
  return [
    ...notices(council).map((text): Block => ({ type: "warning", text })),
    line("Problem", ruling.problem),
    line("Panel", `${members}. ${why(ruling.composition)}`),
    line("Mode", `${mode === "independent" ? MODES[mode] : `${mode}.`}${pass}`),
    line(ruling.option === null ? "No consensus" : `Consensus: ${ruling.option}`, ruling.decision),
    line(null, ruling.rationale),
    list(groundEntries(ruling.grounds)),
    line("Confidence", `${ruling.confidence} (self-reported)`),
    ...basis(given, council),
    ...section(
      "Key insights",
      ruling.key_insights.map((one) => ({
        label: seatName(council, one.persona_id),
        text: one.insight,
      })),
    ),
    ...section("Agreement", ruling.agreement),
    ...section("Disagreement", ruling.disagreement),
    ...minority(given, ruling),
    ...section("Open questions", ruling.open_questions),
    ...outputBlocks(ruling),
    ...section("Next steps", ruling.next_actions),
    ...section("Assumptions", ruling.assumptions),
  ];
}

const stance = (said: Omit<Final, "citations">): string =>
  `${said.option}, confidence ${said.confidence}. ${said.rationale}`;

const analysis = (said: Analysis): string =>
  `${stance(said)} ${groundsInLine(said.grounds)} Likeliest error: ${said.likeliest_error}`;

const exchange = (said: Exchange): string =>
  [
    `Disagrees with ${said.disagrees_with.member}: ${said.disagrees_with.reason}`,
    `Strengthened by ${said.strengthened_by.member}: ${said.strengthened_by.reason}`,
    `What changed: ${said.what_changed}`,
    `Now ${stance(said)} ${groundsInLine(said.grounds)}`,
  ].join(" ");

const SUMMARIES: Record<string, (reply: never) => string> = {
  analysis,
  cross_exam: exchange,
  counterfactual: (said: Counterfactual) =>
    `${said.if_wrong} Then ${optionInWords(said.alternative)}: ${said.case_for_it} ${groundsInLine(said.grounds)}`,
  final: (said: Final) =>
    `${said.question ? `Asks: ${said.question} ` : ""}${stance(said)} ${cited(said.citations)}`,
  played: (said: Played) =>
    [
      ...(said.analyses ?? []).map((one) => `As ${one.member}, at first: ${analysis(one)}`),
      ...said.cross_examination.map((one) => `As ${one.member}: ${exchange(one)}`),
      ...(said.counterfactual ? [`Counterfactual: ${said.counterfactual}`] : []),
      ...said.final_positions.map((one) => `As ${one.member}, in the end: ${stance(one)}`),
    ].join(" "),
};

const submission = ({ reply }: Submission, { kind }: RoundHeading): string =>
  SUMMARIES[kind]?.(reply as never) ?? "";

export const report: Protocol["report"] = {
  verdict,
  basis,
  reasons: ({ ruling }) => [
    ...section("Disagreement", (ruling as PanelRuling).disagreement),
    ...section("Open questions", (ruling as PanelRuling).open_questions),
  ],
  standing: ({ ruling }) => (ruling.option === null ? "undecided" : null),
  points,
  submission,
};

/** A final position only names an option, so a member's own course is taken from its analysis. */
export function withCourses(council: Council): Council {
  const analyses = new Map(analysesOf(council));
  const withCourse = (one: Dissent): Dissent => {
    const first = analyses.get(one.persona_id);
    return one.option === null && first?.option === OTHER
      ? { ...one, recommendation: first.verdict }
      : one;
  };
  const approvals = council.approvals.map(({ proposal, ...rest }) => ({
    ...rest,
    proposal:
      "ruling" in proposal && rest.epoch === council.epoch
        ? { ...proposal, dissent: proposal.dissent.map(withCourse) }
        : proposal,
  }));
  return { ...council, approvals, dissent: council.dissent.map(withCourse) } as Council;
}
