// The parts that every form of report is made of.
import { capitalised, inSeries, isoTime, plural } from "../base/text.ts";
import { nextRequests } from "../contract/next.ts";
import { replay, type Step } from "../engine/replay.ts";
import { attemptStamp, findProtocol, noticesOf } from "../engine/versions.ts";
import { citationsIn } from "../evidence/citations.ts";
import type { Pack } from "../evidence/pack.ts";
import type { Protocol } from "../protocols/protocol.ts";
import type { CacheUse } from "../record/cache.ts";
import type { RoundHeading } from "../record/call.ts";
import {
  currentRounds,
  isFull,
  type Act,
  type Approval,
  type Manifest,
  type Round,
  type Verdict,
} from "../record/council.ts";
import {
  dissentEntries,
  groundEntries,
  heading,
  line,
  list,
  seatName,
  section,
  type Block,
  type Entry,
} from "../wording/document.ts";
import { identityInWords, rehearsalNotes } from "../wording/phrases.ts";
import { quotesOf } from "./quotations.ts";
import { evidenceSeen, lookUpsInWords, packInWords } from "./seen.ts";
import { whyStopped } from "./stops.ts";
import { groundsIn } from "../claims/marks.ts";
import { HAS_GAPS, WITHHELD } from "../record/gaps.ts";
import { isPartial } from "../record/stand-ins.ts";

/** For a record whose protocol this release does not have: the fields that every ruling has. */
const PLAIN: Protocol["report"] = {
  verdict: ({ ruling, dissent }, council) => [
    ...(ruling.withheld
      ? [line("Ruling", WITHHELD)]
      : [line(ruling.option ?? "Ruling", ruling.decision), line(null, ruling.rationale)]),
    ...section("What it stands on", groundEntries(groundsIn(ruling.grounds))),
    ...section("Dissent", dissentEntries(dissent, council)),
    ...section("Next actions", ruling.next_actions),
  ],
  submission: ({ reply, persona_id }) =>
    persona_id === WITHHELD ? WITHHELD : JSON.stringify(reply),
};

export function reporterOf(manifest: Manifest): Protocol["report"] {
  const own = findProtocol(manifest)?.report ?? PLAIN;
  if (!isPartial(manifest)) return own;
  return { ...PLAIN, standing: manifest.ruling?.withheld ? () => "withheld" : own.standing };
}

export const warnings = (manifest: Manifest): Block[] =>
  [...rehearsalNotes(manifest), ...(manifest.gaps ? [HAS_GAPS] : [])].map((text) => ({
    type: "warning",
    text,
  }));

/** The ruling that awaits approval, which an approver has to be able to read. */
export function proposalOf({
  approvals,
}: Manifest): (Approval & { proposal: Verdict }) | undefined {
  const pending = approvals.find(({ status }) => status === "pending");
  return pending && "ruling" in pending.proposal
    ? { ...pending, proposal: pending.proposal }
    : undefined;
}

const NOT_STATED = "not stated";

const roundTitle = ({ number, kind }: Pick<RoundHeading, "number" | "kind">): string =>
  `Round ${number}: ${kind.replaceAll("_", " ")}`;

function roundName(round: Round): string {
  const full = isFull(round) ? "" : `, ${round.submissions.length} of ${round.seats.length} seats`;
  return `${roundTitle(round)}${full}${round.superseded ? " (superseded)" : ""}`;
}

function whyNoRuling(manifest: Manifest): string {
  switch (manifest.status) {
    case "blocked":
      return `The council is blocked (${manifest.blocker.kind}). ${whyStopped(manifest)}`;
    case "exhausted":
      return `The council is exhausted. ${whyStopped(manifest)}`;
    case "draft":
      return "The council is a draft. Nothing has been spent.";
    default:
      return "The council is in progress.";
  }
}

/** None if this release lacks the protocol, or fails on it: the report must still say why the council stopped. */
function dueSteps(council: Manifest, pack: Pack): Step[] {
  if (council.gaps) return [];
  try {
    const next = replay({ council, pack, calls: [] });
    return next.on === "turns" ? next.steps : [];
  } catch {
    return [];
  }
}

/** The turns that are due next. What follows them depends on their answers. */
function missing(manifest: Manifest, pack: Pack): Entry[] {
  const ruling = {
    label: "The ruling",
    text: proposalOf(manifest) ? "It is proposed, and awaits approval." : "It has not been made.",
  };
  const [first] = dueSteps(manifest, pack);
  if (!first) return [ruling];
  const answered =
    currentRounds(manifest).find(({ number }) => number === first.round?.number)?.submissions ?? [];
  const seats = (first.round?.seats ?? [first.seat]).filter(
    (id) => !answered.some((one) => one.persona_id === id),
  );
  const label = first.round ? roundTitle(first.round) : `The ${first.kind} step`;
  return [
    { label, text: `Missing: ${seats.map((id) => seatName(manifest, id)).join(", ")}` },
    ruling,
  ];
}

export function progress(manifest: Manifest, pack: Pack): Block[] {
  const rounds = manifest.rounds.map((round) => ({
    label: roundName(round),
    text: isFull(round)
      ? "Every seat answered."
      : `Answered: ${round.submissions.map((one) => seatName(manifest, one.persona_id)).join(", ")}`,
  }));
  const requests = nextRequests(manifest).map(({ method, path, body }) =>
    [method, path, body && JSON.stringify(body)].filter(Boolean).join(" "),
  );
  return [
    {
      type: "line",
      section: "stop",
      label: "No ruling",
      text: `${whyNoRuling(manifest)}${manifest.archived ? " It is archived." : ""}`,
    },
    ...noticesOf(manifest).map((notice) => line("Note", notice)),
    ...section("Done so far", rounds),
    ...section("Still missing", missing(manifest, pack)),
    ...(requests.length > 0
      ? ([
          { type: "heading", text: "To go on", section: "requests" },
          { type: "code", text: requests.join("\n") },
        ] as const)
      : []),
  ];
}

export function briefSection({ brief, panel }: Manifest): Block[] {
  const all = (entries: string[]): string => entries.join("; ") || NOT_STATED;
  const framed = brief.options.length === 0 && panel.options.length > 0;
  const entries = [
    ...(brief.question.length > 300 ? [{ label: "Question", text: brief.question }] : []),
    { label: framed ? "Options, framed by the controller" : "Options", text: all(panel.options) },
    { label: "Success criteria", text: all(brief.success_criteria) },
    { label: "Constraints", text: all(brief.constraints) },
    { label: "Authority boundary", text: brief.authority_boundary ?? NOT_STATED },
    { label: "Required output", text: brief.required_output ?? NOT_STATED },
  ];
  return [{ type: "heading", text: "Brief", section: "brief" }, list(entries)];
}

export function decisions({ approvals }: Manifest): Block[] {
  const entries = approvals.flatMap(({ id, subject, status, decided, endorsed = [] }) => {
    const entry = (what: string, { actor, identity, at, note }: Act): Entry => ({
      label: `${id}, the ${subject}`,
      text: `${what} by ${actor}${identityInWords(identity)} at ${isoTime(at)}. ${note ?? ""}`,
    });
    return status === "void"
      ? []
      : [
          ...endorsed.map((act) => entry(status === "approved" ? "Approved" : "Endorsed", act)),
          ...(decided ? [entry(capitalised(status), decided)] : []),
        ];
  });
  return section("Approvals", entries);
}

/** A superseded round is followed by what it cites, from the pack that it saw, if that was another. */
export function roundSections(manifest: Manifest, earlier: Pack[]): Block[] {
  const { submission } = reporterOf(manifest);
  return manifest.rounds.flatMap((round) => {
    const entries = round.submissions.map((one) => ({
      label: seatName(manifest, one.persona_id),
      text: submission(one, round) + lookUpsInWords(one),
    }));
    const pack = earlier.find(({ id }) => id === round.evidence_pack_id);
    const citations = citationsIn(round.submissions.map(({ reply }) => reply)).map(String);
    return [
      ...section(roundName(round), entries).map((block) =>
        pack && block.type === "list" ? { ...block, evidence_pack_id: pack.id } : block,
      ),
      ...(pack ? quotesOf(pack, citations, ", as this round saw it") : []),
    ];
  });
}

const cacheInWords = ({ read_tokens, written_tokens, saved_micros }: CacheUse): string =>
  `${saved_micros > 0 ? "Saved" : "Has so far cost"} ${Math.abs(saved_micros) / 1e6} USD, with ${plural(read_tokens, "token")} read and ${written_tokens.toLocaleString("en-US")} written`;

export function record(manifest: Manifest, pack: Pack): Block[] {
  const { spend, setup, cache } = manifest;
  const seats = currentRounds(manifest).flatMap((round) => round.submissions);
  const turns = [...seats, ...manifest.controller_turns];
  const effort = findProtocol(manifest)?.takesEffort && setup.effort;
  const protocol = [manifest.protocol.name, effort, attemptStamp(manifest)]
    .filter(Boolean)
    .join(", ");
  const models = new Set(turns.map((turn) => turn.answered_by ?? turn.model));
  const checkers = new Set(manifest.checks.map((turn) => turn.answered_by ?? turn.model));
  const efforts = manifest.models.pinned.flatMap(({ name, reasoning_effort: set }) =>
    set ? `${set}, for ${name}` : [],
  );
  const cost = spend.cost_micros === null ? "cost unknown" : `${spend.cost_micros / 1e6} USD`;
  const used = [plural(spend.model_calls, "call"), plural(spend.tokens, "token"), cost];
  const warnings = turns.flatMap(({ persona_id, warnings: own }) =>
    own.map((text) => ({ label: persona_id, text })),
  );
  return [
    ...evidenceSeen(manifest, pack),
    ...section("Warnings", warnings),
    heading("Record"),
    list([
      ...(setup.reference ? [{ label: "Reference", text: setup.reference }] : []),
      ...(setup.template
        ? [
            {
              label: "Template",
              text: `${setup.template.name}, which locks ${inSeries(setup.template.locked) || "nothing"}`,
            },
          ]
        : []),
      { label: "Protocol", text: protocol },
      { label: "Evidence", text: packInWords(manifest, pack) },
      { label: "Answered by", text: [...models].join(", ") || "no model yet" },
      ...(checkers.size > 0
        ? [{ label: "Claims checked by", text: `code, and ${[...checkers].join(", ")}` }]
        : []),
      ...(efforts.length > 0 ? [{ label: "Reasoning effort", text: efforts.join("; ") }] : []),
      { label: "Spend", text: [...used, `${(spend.elapsed_ms / 1000).toFixed(1)} s`].join(", ") },
      ...(cache?.saved_micros ? [{ label: "Cache", text: cacheInWords(cache) }] : []),
      { label: "Council", text: `${manifest.council_id}, revision ${manifest.revision}` },
      { label: "Manifest", text: manifest.manifest_id },
    ]),
    ...howToVerify(manifest),
  ];
}

const howToVerify = ({ council_id, manifest_id, status }: Manifest): Block[] => [
  line(
    "To verify",
    "Get the service's public key from its operator, and not from this report. Then:",
  ),
  {
    type: "code",
    text: `council export ${council_id} -o council.car\ncouncil verify council.car --key DID --head ${manifest_id}`,
  },
  ...(status === "complete"
    ? []
    : [
        line(
          null,
          "If the council has moved on since, leave out --head, and find this manifest with council log.",
        ),
      ]),
];
