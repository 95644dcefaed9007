import { inSeries } from "../../base/text.ts";
import { distinct, keyOf } from "../../claims/marks.ts";
import type { Submission } from "../../record/call.ts";
import { currentRounds, type Council, type Verdict } from "../../record/council.ts";
import {
  dissentEntries,
  groundEntries,
  groundsInLine,
  heading,
  line,
  list,
  panelSection,
  pointsOf,
  repliesIn,
  seatName,
  section,
  type Block,
  type Entry,
  type Point,
} from "../../wording/document.ts";
import type { Protocol } from "../protocol.ts";
import { authorityBlocks, outputBlocks } from "../shared/demands.ts";
import { optionInWords, type Camp } from "../shared/positions.ts";
import { tallyTable } from "../shared/tally-table.ts";
import type { Analysis } from "./analysis.ts";
import type { Critique } from "./critique.ts";
import type { FactFinding } from "./fact.ts";
import { disputesIn } from "./hearing.ts";
import { conditionsIn, entriesIn, type Position } from "./position.ts";
import { surviving, type EvidenceRuling } from "./verdict.ts";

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

const submissionsIn = <Reply>(council: Council, kind: string): Submission<Reply>[] =>
  currentRounds(council).flatMap((round) =>
    round.kind === kind ? (round.submissions as Submission<Reply>[]) : [],
  );

/** A seat's opening reason is no point for an option that it has since given up. */
function points(council: Council): Point[] {
  const last = new Map(repliesIn<Position>(council, "critique", "fact"));
  return repliesIn<Analysis>(council, "analysis").flatMap(([seat, first]) => {
    const now = last.get(seat) ?? first;
    const said = now.option === first.option ? first : now;
    return [
      ...pointsOf(seat, optionInWords(said.option), [{ text: said.rationale, basis: said }], []),
      ...pointsOf(seat, optionInWords(first.option), [], entriesIn(first.failure_modes)),
    ];
  });
}

/** Each claim once, with the first seat's reason. */
function disputed(critiques: Submission<Critique>[]): Entry[] {
  const all = critiques.flatMap((one) =>
    disputesIn(one).map((dispute) => ({ ...dispute, by: one.persona_id })),
  );
  return distinct(all.toReversed()).map((dispute) => {
    const seats = [
      ...new Set(all.filter((one) => keyOf(one) === keyOf(dispute)).map(({ by }) => by)),
    ];
    return {
      label: `${inSeries(seats)} ${seats.length > 1 ? "dispute" : "disputes"} a claim by ${dispute.persona_id}`,
      text: `${dispute.why} ${groundsInLine([dispute])}`,
    };
  });
}

function caveats({ ruling }: Verdict, council: Council): Entry[] {
  const critiques = submissionsIn<Critique>(council, "critique");
  return [
    ...(ruling as EvidenceRuling).accepted_risks.map(({ fact, accepted_by, note }) => ({
      label: "Risk accepted",
      text: `${fact} Accepted by ${accepted_by}${note ? `: ${note}` : "."}`,
    })),
    ...disputed(critiques),
    ...critiques
      .filter(({ derived }) => derived.changed)
      .map(({ persona_id, reply }) => ({
        label: `${persona_id} changed to ${optionInWords(reply.option)} after critique`,
        text: `${reply.strongest_opposing_point} ${reply.change_reason}`,
      })),
  ];
}

/** Those who changed are among the caveats. */
const objections = (council: Council): Entry[] =>
  submissionsIn<Critique>(council, "critique")
    .filter(({ derived }) => !derived.changed)
    .map(({ persona_id, reply }) => ({
      label: `${seatName(council, persona_id)}, against ${optionInWords(reply.option)}`,
      text: `${reply.strongest_opposing_point} Its answer: ${reply.change_reason}`,
    }));

const RESULTS = { met: "Met", not_met: "Not met", unknown: "Unknown" };

/** Version 1 has no results for its criteria, and leaves what would reopen it with the seats. */
function reasons(given: Verdict, council: Council): Block[] {
  const ruling = given.ruling as EvidenceRuling;
  const { weighing, criteria, success_criteria, against_majority, why_not_others } = ruling;
  return [
    ...section("What must be true", groundEntries(ruling.conditions ?? [])),
    ...section(
      "Success criteria",
      criteria?.map(({ criterion, result, why }) => ({
        label: `${RESULTS[result]}: ${criterion}`,
        text: why,
      })) ??
        success_criteria.map(({ criterion, how_met }) => ({ label: criterion, text: how_met })),
    ),
    ...section(
      "Revisit if",
      ruling.revisit_if ?? surviving(submissionsIn(council, "analysis"), ruling.option),
    ),
    ...section("How it was weighed", [
      { label: "Evidence", text: weighing.evidence },
      { label: "Constraints", text: weighing.constraints },
      { label: "Reversibility", text: weighing.reversibility },
      { label: "Worst case", text: weighing.worst_case },
      ...(why_not_others && !against_majority
        ? [{ label: "The other options", text: why_not_others }]
        : []),
    ]),
    ...section("Objections that the seats faced", objections(council)),
  ];
}

function verdict(given: Verdict, council: Council): Block[] {
  const ruling = given.ruling as EvidenceRuling;
  return [
    line(ruling.option ?? "None of the options", ruling.decision),
    line(null, ruling.rationale),
    list(groundEntries(ruling.grounds)),
    line("Confidence", `${ruling.confidence} (self-reported)`),
    ...basis(given, council),
    heading("Dissent"),
    ...dissentBlocks(given, ruling, council),
    ...outputBlocks(ruling),
    ...section("Next actions", ruling.next_actions),
    ...reasons(given, council),
    ...section("Assumptions", ruling.assumptions),
    ...panelSection(council),
  ];
}

function submission({ reply, derived }: Submission): string {
  const said = reply as unknown as Position & Partial<Analysis & Critique & FactFinding>;
  return [
    `${said.option}${derived.changed ? " (changed)" : ""}, confidence ${said.confidence}.`,
    said.finding && `Found: ${said.finding}`,
    said.rationale,
    said.lens_finding && `Its lens finds: ${said.lens_finding}`,
    groundsInLine(said.grounds),
    said.conditions && `What must be true: ${groundsInLine(conditionsIn(said.conditions))}`,
    said.disconfirming && `What would show it wrong: ${entriesIn(said.disconfirming).join(" ")}`,
    said.strongest_opposing_point && `Best opposing point: ${said.strongest_opposing_point}`,
    said.change_reason && `Answer: ${said.change_reason}`,
  ]
    .filter(Boolean)
    .join(" ");
}

export const report: Protocol["report"] = { verdict, basis, reasons, caveats, points, submission };
