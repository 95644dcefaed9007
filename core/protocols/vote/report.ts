import { stampOf } from "../../record/attempts.ts";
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
  type Entry,
  type Point,
} from "../../wording/document.ts";
import type { Protocol } from "../protocol.ts";
import { authorityBlocks, outputBlocks } from "../shared/demands.ts";
import { VOTERS, type Ballot } from "./ballot.ts";
import { countInWords, SIDES } from "./consensus.ts";
import type { VoteDissent, VoteRuling } from "./verdict.ts";

const ballotsOf = (council: Council): Map<string, Ballot> =>
  new Map(repliesIn<Ballot>(council, "vote"));

function votesTable(council: Council): Block[] {
  const ballots = ballotsOf(council);
  const rows = VOTERS.map(({ id }) => {
    const ballot = ballots.get(id);
    return [id, ballot?.vote ?? "not cast", String(ballot?.confidence ?? "")];
  });
  return [
    { type: "table", head: ["Seat", "Vote", "Confidence (self-reported)"], rows },
    line(null, `This is ${stampOf(council)}.`),
  ];
}

function dissentBlocks(dissent: VoteDissent[]): Block[] {
  if (dissent.length === 0) return [line(null, "None. The vote was unanimous.")];
  const entries = dissent.map((one) => ({
    label: `${one.persona_id}, ${one.vote}`,
    text: `${one.rationale} ${cited(one.citations)} ${one.fate === "open" ? "Still open" : "Overruled"}: ${one.fate_reason}`,
  }));
  return [list(entries)];
}

function count(given: Verdict, council: Council): Block[] {
  const ruling = given.ruling as VoteRuling;
  return [
    ...votesTable(council),
    line(`Consensus: ${ruling.consensus}`, `${countInWords(ruling)}. ${ruling.action}`),
    ...(ruling.override ? [line("The controller goes against the vote", ruling.override)] : []),
  ];
}

const points = (council: Council): Point[] =>
  repliesIn<Ballot>(council, "vote").flatMap(([seat, { vote, reasoning, grounds, risks = [] }]) => {
    const side = SIDES[vote];
    return [
      ...(side ? pointsOf(seat, side, [{ text: reasoning, basis: grounds }], []) : []),
      ...pointsOf(seat, "accept", [], risks),
    ];
  });

function verdict(given: Verdict, council: Council): Block[] {
  const ruling = given.ruling as VoteRuling;
  const { gate } = ruling;
  return [
    ...count(given, council),
    line(`Recommendation${ruling.option ? `: ${ruling.option}` : ""}`, ruling.decision),
    line(null, ruling.rationale),
    list(groundEntries(ruling.grounds)),
    line("Confidence", `${ruling.confidence} (self-reported)`),
    ...authorityBlocks(ruling),
    ...section(
      "Best points",
      ruling.votes.map((one) => ({ label: one.persona_id, text: one.best_point })),
    ),
    heading("Dissent"),
    ...dissentBlocks(given.dissent as VoteDissent[]),
    ...outputBlocks(ruling),
    ...section("Action items", ruling.next_actions),
    ...section("Assumptions", ruling.assumptions),
    ...section("Gate", [
      ...gate.checks.map(({ check, passed }) => `${check}: ${passed ? "passed" : "failed"}`),
      ...gate.flags.map((text) => ({ label: "Flag", text })),
    ]),
  ];
}

function submission({ reply }: Pick<Submission<object>, "reply">): string {
  const ballot = reply as Ballot;
  const added = {
    Risks: ballot.risks,
    Alternatives: ballot.alternatives,
    Assumptions: ballot.assumptions,
  };
  return [
    `${ballot.vote}, confidence ${ballot.confidence}. ${ballot.reasoning} ${groundsInLine(ballot.grounds)}`,
    ...Object.entries(added).flatMap(([label, entries]) =>
      entries ? [`${label}: ${entries.join("; ")}`] : [],
    ),
  ].join(" ");
}

const caveats = ({ accepted_risk: accepted }: VoteRuling, dissent: VoteDissent[]): Entry[] => [
  ...(accepted
    ? [{ label: "Deadlock accepted", text: `By ${accepted.accepted_by}: ${accepted.note}` }]
    : []),
  ...dissent
    .filter(({ fate }) => fate === "open" && !accepted)
    .map((one) => ({
      label: `The ${one.persona_id}'s objection is still open`,
      text: one.fate_reason,
    })),
];

/** Whoever has to break a deadlock needs the seats' reasons. */
const progress = (council: Council): Block[] => [
  ...votesTable(council),
  ...(ballotsOf(council).size === VOTERS.length
    ? [
        list(
          [...ballotsOf(council)].map(([label, reply]) => ({ label, text: submission({ reply }) })),
        ),
      ]
    : []),
];

export const report: Protocol["report"] = {
  verdict,
  progress,
  basis: count,
  standing: ({ ruling: { option } }) =>
    option === null ? "undecided" : option === "reject" ? "rejected" : null,
  caveats: ({ ruling, dissent }) => caveats(ruling as VoteRuling, dissent as VoteDissent[]),
  points,
  submission,
};
