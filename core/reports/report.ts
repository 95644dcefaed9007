// The report in each of its forms. A protocol supplies the verdict and each submission's summary.
import { clip } from "../base/text.ts";
import type { Pack } from "../evidence/pack.ts";
import type { Manifest, Verdict } from "../record/council.ts";
import type { Stall, Waiting } from "../record/delays.ts";
import { line, panelSection, type Block } from "../wording/document.ts";
import { toHtml } from "../wording/html.ts";
import { toMarkdown } from "../wording/markdown.ts";
import { waitingInWords } from "../wording/waiting.ts";
import { adrOf, frontMatter } from "./adr.ts";
import { asReported } from "./as-read.ts";
import { caveats, citationsToQuote } from "./caveats.ts";
import { annexSection, commentSection, relations, type Life } from "./life.ts";
import { evidenceCited } from "./quotations.ts";
import {
  briefSection,
  decisions,
  progress,
  proposalOf,
  record,
  warnings,
  reporterOf,
  roundSections,
} from "./sections.ts";

export const REPORT_FORMATS = ["markdown", "adr", "html", "json"] as const;

export interface ReportOptions extends Life {
  format: (typeof REPORT_FORMATS)[number];
  rounds: boolean;
  stall?: Stall | null;
  waiting?: Waiting | null;
}

/** The caveats follow the decision, before the first section after it. */
function verdictBlocks(verdict: Verdict, manifest: Manifest, pack: Pack): Block[] {
  const blocks = reporterOf(manifest).verdict(verdict, manifest);
  const decided = blocks.findIndex(({ type }) => type === "line");
  const next = blocks.findIndex(({ type }, at) => type === "heading" && at > decided);
  return [
    ...blocks.toSpliced(next < 0 ? blocks.length : next, 0, ...caveats(verdict, manifest, pack)),
    ...evidenceCited(pack, citationsToQuote(verdict, manifest)),
  ];
}

/** Only a complete council's report has a ruling. */
function outcome(manifest: Manifest, pack: Pack): Block[] {
  const reporter = reporterOf(manifest);
  if (manifest.status === "complete") return verdictBlocks(manifest, manifest, pack);
  const pending = proposalOf(manifest);
  if (!pending) {
    return [
      ...(reporter.progress?.(manifest) ?? []),
      ...progress(manifest, pack),
      ...panelSection(manifest),
    ];
  }
  return [
    ...progress(manifest, pack),
    { type: "heading", text: `Proposal ${pending.id}, not yet approved`, section: "proposal" },
    ...verdictBlocks(pending.proposal, manifest, pack),
  ];
}

function reportOf(manifest: Manifest, pack: Pack, earlier: Pack[] | null, life: Life): Block[] {
  const verdict = manifest.status === "complete" ? manifest : proposalOf(manifest)?.proposal;
  const more = (verdict && reporterOf(manifest).more?.(verdict, manifest)) ?? [];
  return [
    { type: "title", text: clip(manifest.brief.question, 300) },
    ...warnings(manifest),
    ...relations(manifest, life),
    ...outcome(manifest, pack),
    ...commentSection(manifest),
    ...annexSection(manifest, life),
    ...decisions(manifest),
    ...briefSection(manifest),
    ...(earlier ? [...more, ...roundSections(manifest, earlier)] : []),
    ...record(manifest, pack),
  ];
}

export async function renderReport(
  stored: Manifest,
  packOf: (cited: Pick<Manifest, "evidence_pack_id">) => Promise<Pack>,
  { format, rounds, stall, waiting, ...life }: ReportOptions,
): Promise<string> {
  const pack = await packOf(stored);
  const manifest = asReported(stored, pack);
  const others = new Set(
    manifest.rounds.map((round) => round.evidence_pack_id).filter((id) => id !== pack.id),
  );
  const earlier = rounds
    ? await Promise.all(
        [...others].map((evidence_pack_id) => packOf({ ...stored, evidence_pack_id })),
      )
    : null;
  const delays = [
    ...(stall ? [line("Stalled", stall.message)] : []),
    ...(waiting ? [line("Delayed", waitingInWords(waiting))] : []),
  ];
  const blocks = (format === "adr" ? adrOf : reportOf)(manifest, pack, earlier, life).toSpliced(
    1,
    0,
    ...delays,
  );
  switch (format) {
    case "markdown":
      return toMarkdown(blocks);
    case "html":
      return toHtml(blocks);
    case "json":
      return JSON.stringify({ blocks });
    case "adr":
      return frontMatter(manifest, life) + toMarkdown(blocks, 1);
  }
}
