import type { Council, Submission, Verdict } from "../../council.ts";
import type { Protocol } from "../../protocol.ts";
import { heading, line, list, section, seatName, type Block } from "../../report/document.ts";
import type { Camp } from "../positions.ts";
import { citationsOf, groundsInWords } from "../grounds.ts";
import type { Position } from "./analysis.ts";
import type { Critique } from "./critique.ts";
import type { FactFinding } from "./fact.ts";
import type { EvidenceRuling } from "./verdict.ts";

const cited = (citations: string[]): string => `(${citations.join(", ")})`;

function tallyTable({ tallies }: EvidenceRuling, council: Council): Block {
  const hadExtraRound = council.rounds.some((round) => !round.superseded && round.kind === "fact");
  const columns: [string, Camp[]][] = [
    ["Blind", tallies.blind],
    ["After critique", tallies.after_critique],
  ];
  if (hadExtraRound) columns.push(["Final", tallies.final]);
  const rows = [...council.panel.options, null].flatMap((option) => {
    const counts = columns.map(
      ([, camps]) =>
        camps.filter((camp) => camp.option === option).flatMap((camp) => camp.seats).length,
    );
    const shown = option !== null || counts.some((count) => count > 0);
    return shown ? [[option ?? "Another course", ...counts.map(String)]] : [];
  });
  return { type: "table", head: ["Seats for", ...columns.map(([name]) => name)], rows };
}

function dissentBlocks({ dissent }: Verdict, ruling: EvidenceRuling, council: Council): Block[] {
  if (dissent.length === 0) return [line(null, "None. The panel was unanimous.")];
  const entries = dissent.map((one) => ({
    label: `${seatName(council, one.persona_id)}, for ${one.option ?? "another course"}`,
    text: `${one.rationale} ${cited(one.citations)}`,
  }));
  const against = ruling.unanimous
    ? [line(null, "The panel was unanimous against the ruling.")]
    : [];
  return [...against, list(entries)];
}

function verdict(given: Verdict, council: Council): Block[] {
  const ruling = given.ruling as EvidenceRuling;
  const { weighing } = ruling;
  return [
    line(ruling.option ?? "None of the options", ruling.decision),
    line(null, ruling.rationale),
    list(groundsInWords(ruling)),
    line("Confidence", `${ruling.confidence} (self-reported)`),
    line("Still uncertain", ruling.uncertainty),
    ...(ruling.exceeds_authority
      ? [line("Authority", "This goes past the boundary in the brief.")]
      : []),
    tallyTable(ruling, council),
    ...(ruling.against_majority ? [line("Why against the majority", ruling.against_majority)] : []),
    heading("Dissent"),
    ...dissentBlocks(given, ruling, council),
    ...section("Required output", ruling.required_output ? [ruling.required_output] : []),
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

export const report: Protocol["report"] = { verdict, submission };
