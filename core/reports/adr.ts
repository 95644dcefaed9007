// The report as an architecture decision record: the sections of MADR 4, with the dissent added.
import { clip, isoTime } from "../base/text.ts";
import { groundsIn, unsupportedIn } from "../claims/marks.ts";
import { choicesOf, findProtocol, noticesOf } from "../engine/versions.ts";
import type { Pack } from "../evidence/pack.ts";
import { standingOf } from "../record/annex.ts";
import type { Manifest, Verdict } from "../record/council.ts";
import {
  cited,
  dissentEntries,
  groundEntries,
  heading,
  line,
  list,
  panelSection,
  seatName,
  type Block,
  type Entry,
  type Point,
} from "../wording/document.ts";
import { markInWords } from "../wording/phrases.ts";
import { caveats, citationsToQuote } from "./caveats.ts";
import { annexSection, commentSection, relations, type Life } from "./life.ts";
import { evidenceCited } from "./quotations.ts";
import {
  decisions,
  progress,
  proposalOf,
  record,
  warnings,
  reporterOf,
  roundSections,
} from "./sections.ts";
import { WITHHELD } from "../record/gaps.ts";
import { isPartial } from "../record/stand-ins.ts";

function statusOf(manifest: Manifest, { annex = [], records }: Life): string {
  const { superseded_by } = standingOf(manifest, annex);
  if (superseded_by)
    return `superseded by ${records?.get(superseded_by)?.name ?? `council ${superseded_by}`}`;
  if (manifest.status === "complete")
    return reporterOf(manifest).standing?.(manifest) ?? "accepted";
  return manifest.archived ? "withdrawn" : "proposed";
}

/** It holds none of anyone's words, since a renderer that knows no front matter would show them unescaped. */
export const frontMatter = (manifest: Manifest, life: Life): string =>
  `---\nstatus: ${statusOf(manifest, life)}\ndate: ${isoTime(manifest.created_at).slice(0, 10)}\n---\n\n`;

/** The same blocks, one level down. */
const nested = (blocks: Block[]): Block[] =>
  blocks.map((block) => (block.type === "heading" ? { ...block, type: "subheading" } : block));

const orNotStated = (entries: Parameters<typeof list>[0]): Block =>
  entries.length > 0 ? list(entries) : line(null, "Not stated.");

function outcome(verdict: Verdict, manifest: Manifest, pack: Pack): Block[] {
  const { ruling } = verdict;
  if (ruling.withheld) return [line(null, WITHHELD)];
  const chosen =
    ruling.option === null ? "No listed option was chosen." : `Chosen option: "${ruling.option}".`;
  const output = typeof ruling.required_output === "string" ? ruling.required_output : null;
  const grounds = groundsIn(ruling.grounds);
  const criteria = manifest.brief.success_criteria.map((text) => `Check: ${text}`);
  return [
    line(null, `${chosen} ${ruling.decision}`),
    line("Because", `${ruling.rationale} ${cited(ruling.citations)}`),
    ...(grounds.length > 0 ? [list(groundEntries(grounds))] : []),
    line("Confidence", `${ruling.confidence} (self-reported)`),
    ...(reporterOf(manifest).basis?.(verdict, manifest) ?? []),
    ...(output ? [line("Required output", output)] : []),
    ...nested([
      ...caveats(verdict, manifest, pack),
      ...(reporterOf(manifest).reasons?.(verdict, manifest) ?? []),
      heading("Consequences"),
      orNotStated([
        ...ruling.next_actions.map((text) => ({ label: "To do", text })),
        ...ruling.assumptions.map((text) => ({ label: "It rests on an assumption", text })),
      ]),
      heading("Confirmation"),
      orNotStated(criteria),
    ]),
  ];
}

/** A point is not called good if a claim that it rests on has failed its check. */
function pointEntry({ good, text, by, basis }: Point, manifest: Manifest): Entry {
  const [seat, failed] = [seatName(manifest, by), unsupportedIn(basis)];
  if (failed.length === 0) return { label: `${good ? "Good" : "Bad"}, says ${seat}`, text };
  return { label: `Discredited, from ${seat}`, text: [text, ...failed.map(markInWords)].join(" ") };
}

function prosAndCons(manifest: Manifest): Block[] {
  const points = reporterOf(manifest).points?.(manifest) ?? [];
  const options = new Set([...choicesOf(manifest), ...points.map(({ option }) => option)]);
  return [...options].flatMap((option) => {
    const own = points
      .filter((point) => point.option === option)
      .toSorted((a, b) => Number(b.good) - Number(a.good))
      .map((point) => pointEntry(point, manifest));
    return [
      heading(option),
      own.length > 0
        ? list(own)
        : line(null, isPartial(manifest) ? WITHHELD : "No seat spoke for or against it."),
    ];
  });
}

function decided(verdict: Verdict, manifest: Manifest, pack: Pack): Block[] {
  const dissent = dissentEntries(verdict.dissent, manifest);
  return [
    ...outcome(verdict, manifest, pack),
    heading("Pros and Cons of the Options"),
    ...nested(prosAndCons(manifest)),
    heading("Dissent"),
    dissent.length > 0 ? list(dissent) : line(null, "None."),
  ];
}

/** With `earlier`, the packs of any superseded rounds, it has the rounds too. */
export function adrOf(manifest: Manifest, pack: Pack, earlier: Pack[] | null, life: Life): Block[] {
  const { brief } = manifest;
  const pending = proposalOf(manifest);
  const verdict = manifest.status === "complete" ? manifest : pending?.proposal;
  const background = findProtocol(manifest)?.outcomes ? brief.options : [];
  return [
    { type: "title", text: clip(brief.question, 120) },
    ...warnings(manifest),
    ...relations(manifest, life),
    heading("Context and Problem Statement"),
    line(null, brief.question),
    ...(background.length > 0 ? [line("Options in the background", background.join("; "))] : []),
    heading("Decision Drivers"),
    orNotStated([
      ...brief.success_criteria.map((text) => ({ label: "Success", text })),
      ...brief.constraints.map((text) => ({ label: "Constraint", text })),
      ...(brief.authority_boundary ? [{ label: "Authority", text: brief.authority_boundary }] : []),
    ]),
    heading("Considered Options"),
    orNotStated(choicesOf(manifest)),
    heading("Decision Outcome"),
    ...(manifest.status === "complete"
      ? noticesOf(manifest).map((text) => line("Note", text))
      : nested(progress(manifest, pack))),
    ...(pending ? nested([heading(`Proposal ${pending.id}, not yet approved`)]) : []),
    ...(verdict ? decided(verdict, manifest, pack) : []),
    heading("More Information"),
    ...nested([
      ...(verdict ? evidenceCited(pack, citationsToQuote(verdict, manifest)) : []),
      ...commentSection(manifest),
      ...annexSection(manifest, life),
      ...decisions(manifest),
      ...panelSection(manifest),
      ...(earlier ? roundSections(manifest, earlier) : []),
      ...record(manifest, pack),
    ]),
  ];
}
