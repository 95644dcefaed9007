// The frame of every report. A protocol supplies the verdict and each submission's summary.
import { currentRounds, isFull, type Manifest, type Round, type Verdict } from "../council.ts";
import { findCited, type Pack } from "../evidence.ts";
import { attemptStamp, nextRequests, whyStopped } from "../next.ts";
import { noticesOf, protocolOf } from "../protocols/index.ts";
import { capitalised, clip, plural } from "../text.ts";
import { heading, line, list, panelSection, seatName, section, type Block } from "./document.ts";

const NOT_STATED = "not stated";

function roundName(round: Round): string {
  const full = isFull(round) ? "" : `, ${round.submissions.length} of ${round.seats.length} seats`;
  return `Round ${round.number}: ${round.kind.replaceAll("_", " ")}${full}${round.superseded ? " (superseded)" : ""}`;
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

function progress(manifest: Manifest): Block[] {
  const rounds = manifest.rounds.map((round) => {
    const missing = round.seats.filter((id) => !round.submissions.some((s) => s.persona_id === id));
    const waiting = missing.map((id) => seatName(manifest, id)).join(", ");
    return {
      label: roundName(round),
      text: waiting ? `Missing: ${waiting}` : "Every seat answered.",
    };
  });
  const requests = nextRequests(manifest).map(({ method, path, body }) =>
    [method, path, body && JSON.stringify(body)].filter(Boolean).join(" "),
  );
  return [
    line("No ruling", `${whyNoRuling(manifest)}${manifest.archived ? " It is archived." : ""}`),
    ...noticesOf(manifest).map((notice) => line("Note", notice)),
    ...section("Done so far", rounds),
    ...(requests.length > 0
      ? [heading("To go on"), { type: "code", text: requests.join("\n") } as const]
      : []),
  ];
}

/** The service supplies the quoted words, so that no model can invent them. */
function quotations({ ruling, dissent }: Verdict, pack: Pack): Block[] {
  const citations = new Set([ruling, ...dissent].flatMap((one) => one.citations));
  const quotes = [...citations]
    .toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .flatMap((citation): Block[] => {
      const cited = findCited(pack, citation);
      if (!cited) return [];
      const { item, passage } = cited;
      const where = [item.source, passage?.locator ?? "as a whole"].filter(Boolean).join(", ");
      const label = `${citation}: ${where} (${item.label ?? "unlabelled"}, ${item.as_of ?? "undated"})`;
      return [{ type: "quote", label, text: passage?.text ?? clip(item.text, 200) }];
    });
  return quotes.length > 0 ? [heading("Evidence cited"), ...quotes] : [];
}

/** Only a complete council's report has a ruling. An approver still has to read the proposal. */
function outcome(manifest: Manifest, pack: Pack): Block[] {
  const { report } = protocolOf(manifest);
  const { verdict } = report;
  if (manifest.status === "complete") {
    return [...verdict(manifest, manifest), ...quotations(manifest, pack)];
  }
  const pending = manifest.approvals.find((approval) => approval.status === "pending");
  if (!pending || !("ruling" in pending.proposal)) {
    return [
      ...(report.progress?.(manifest) ?? []),
      ...progress(manifest),
      ...panelSection(manifest),
    ];
  }
  return [
    ...progress(manifest),
    heading(`Proposal ${pending.id}, not yet approved`),
    ...verdict(pending.proposal, manifest),
    ...quotations(pending.proposal, pack),
  ];
}

function briefSection({ brief, panel }: Manifest): Block[] {
  const all = (entries: string[]): string => entries.join("; ") || NOT_STATED;
  const framed = brief.options.length === 0 && panel.options.length > 0;
  return section("Brief", [
    ...(brief.question.length > 300 ? [{ label: "Question", text: brief.question }] : []),
    { label: framed ? "Options, framed by the controller" : "Options", text: all(panel.options) },
    { label: "Success criteria", text: all(brief.success_criteria) },
    { label: "Constraints", text: all(brief.constraints) },
    { label: "Authority boundary", text: brief.authority_boundary ?? NOT_STATED },
    { label: "Required output", text: brief.required_output ?? NOT_STATED },
  ]);
}

function decisions({ approvals }: Manifest): Block[] {
  const entries = approvals.flatMap(({ id, subject, status, decided }) => {
    if (!decided || status === "void") return [];
    const when = new Date(decided.at).toISOString();
    const text = `${capitalised(status)} by ${decided.actor} at ${when}. ${decided.note ?? ""}`;
    return [{ label: `${id}, the ${subject}`, text }];
  });
  return section("Approvals", entries);
}

function roundSections(manifest: Manifest): Block[] {
  const { submission } = protocolOf(manifest).report;
  return manifest.rounds.flatMap((round) =>
    section(
      roundName(round),
      round.submissions.map((one) => ({
        label: seatName(manifest, one.persona_id),
        text: submission(one, round),
      })),
    ),
  );
}

function record(manifest: Manifest): Block[] {
  const { spend, setup } = manifest;
  const seats = currentRounds(manifest).flatMap((round) => round.submissions);
  const turns = [...seats, ...manifest.controller_turns];
  const protocol = [manifest.protocol.name, attemptStamp(manifest)].filter(Boolean).join(", ");
  const models = new Set(turns.map((turn) => turn.answered_by ?? turn.model));
  const cost = spend.cost_micros === null ? "cost unknown" : `${spend.cost_micros / 1e6} USD`;
  const used = [plural(spend.model_calls, "call"), plural(spend.tokens, "token"), cost];
  const warnings = turns.flatMap(({ persona_id, warnings: own }) =>
    own.map((text) => ({ label: persona_id, text })),
  );
  return [
    ...section("Warnings", warnings),
    heading("Record"),
    list([
      ...(setup.reference ? [{ label: "Reference", text: setup.reference }] : []),
      { label: "Protocol", text: protocol },
      { label: "Answered by", text: [...models].join(", ") || "no model yet" },
      { label: "Spend", text: [...used, `${(spend.elapsed_ms / 1000).toFixed(1)} s`].join(", ") },
      { label: "Council", text: `${manifest.council_id}, revision ${manifest.revision}` },
      { label: "Manifest", text: manifest.manifest_id },
    ]),
  ];
}

export function reportOf(manifest: Manifest, pack: Pack, options: { rounds: boolean }): Block[] {
  const warning =
    "Rehearsal: no model was consulted. These words come from a stand-in, and mean nothing.";
  return [
    { type: "title", text: clip(manifest.brief.question, 300) },
    ...(manifest.rehearsal ? [{ type: "warning", text: warning } as const] : []),
    ...outcome(manifest, pack),
    ...decisions(manifest),
    ...briefSection(manifest),
    ...(options.rounds ? roundSections(manifest) : []),
    ...record(manifest),
  ];
}
