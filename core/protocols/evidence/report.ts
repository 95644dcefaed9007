import type { Submission } from "../../record/call.ts";
import { currentRounds, type Council, type Verdict } from "../../record/council.ts";
import {
  cited,
  dissentEntries,
  heading,
  line,
  list,
  panelSection,
  pointsOf,
  repliesIn,
  section,
  type Block,
  type Point,
} from "../../wording/document.ts";
import type { Protocol } from "../protocol.ts";
import { authorityBlocks, outputBlocks } from "../shared/demands.ts";
import { citationsOf, groundsInWords } from "../shared/grounds.ts";
import { optionInWords, type Camp } from "../shared/positions.ts";
import { tallyTable } from "../shared/tally-table.ts";
import type { Analysis, Position } from "./analysis.ts";
import type { Critique } from "./critique.ts";
import type { FactFinding } from "./fact.ts";
import type { EvidenceRuling } from "./verdict.ts";

function tallies({ tallies: counted }: EvidenceRuling, council: Council): Block {
  const columns: [string, Camp[]][] = [
    ["Blind", counted.blind],
    ["After critique", counted.after_critique],
  ];
  const hadExtraRound = currentRounds(council).some((round) => round.kind === "fact");
  if (hadExtraRound) columns.push(["Final", counted.final]);
  return tallyTable(council.panel.options, columns);
}

function dissentBlocks({ dissent }: Verdict, ruling: EvidenceRuling, council: Council): Block[] {
  if (dissent.length === 0) return [line(null, "None. The panel was unanimous.")];
  const against = ruling.unanimous
    ? [line(null, "The panel was unanimous against the ruling.")]
    : [];
  return [...against, list(dissentEntries(dissent, council))];
}

function basis(given: Verdict, council: Council): Block[] {
  const ruling = given.ruling as EvidenceRuling;
  return [
    line("Still uncertain", ruling.uncertainty),
    ...authorityBlocks(ruling),
    tallies(ruling, council),
    ...(ruling.against_majority ? [line("Why against the majority", ruling.against_majority)] : []),
  ];
}

const points = (council: Council): Point[] =>
  repliesIn<Analysis>(council, "analysis").flatMap(([seat, said]) =>
    pointsOf(seat, optionInWords(said.option), [said.rationale], said.failure_modes),
  );

function verdict(given: Verdict, council: Council): Block[] {
  const ruling = given.ruling as EvidenceRuling;
  const { weighing } = ruling;
  return [
    line(ruling.option ?? "None of the options", ruling.decision),
    line(null, ruling.rationale),
    list(groundsInWords(ruling)),
    line("Confidence", `${ruling.confidence} (self-reported)`),
    ...basis(given, council),
    heading("Dissent"),
    ...dissentBlocks(given, ruling, council),
    ...outputBlocks(ruling),
    ...section("Next actions", ruling.next_actions),
    ...section("How it was weighed", [
      { label: "Evidence", text: weighing.evidence },
      { label: "Constraints", text: weighing.constraints },
      { label: "Reversibility", text: weighing.reversibility },
      { label: "Worst case", text: weighing.worst_case },
    ]),
    ...section(
      "Success criteria",
      ruling.success_criteria.map(({ criterion, how_met }) => ({
        label: criterion,
        text: how_met,
      })),
    ),
    ...section("Assumptions", ruling.assumptions),
    ...section(
      "Risks accepted",
      ruling.accepted_risks.map(({ fact, accepted_by }) => `${fact} Accepted by ${accepted_by}.`),
    ),
    ...panelSection(council),
  ];
}

function submission({ reply, derived }: Submission): string {
  const said = reply as Position & Partial<Critique & FactFinding>;
  return [
    `${said.option}${derived.changed ? " (changed)" : ""}, confidence ${said.confidence}.`,
    said.finding && `Found: ${said.finding}`,
    `${said.rationale} ${cited(citationsOf(said))}`,
    said.strongest_opposing_point && `Best opposing point: ${said.strongest_opposing_point}`,
    said.change_reason && `Answer: ${said.change_reason}`,
  ]
    .filter(Boolean)
    .join(" ");
}

export const report: Protocol["report"] = { verdict, basis, points, submission };
