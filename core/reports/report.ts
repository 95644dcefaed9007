// The report in each of its forms. A protocol supplies the verdict and each submission's summary.
import { clip } from "../base/text.ts";
import type { Pack } from "../evidence/pack.ts";
import type { Manifest, Stall } from "../record/council.ts";
import { line, panelSection, type Block } from "../wording/document.ts";
import { toHtml } from "../wording/html.ts";
import { toMarkdown } from "../wording/markdown.ts";
import { adrOf, frontMatter } from "./adr.ts";
import {
  briefSection,
  decisions,
  progress,
  proposalOf,
  quotations,
  record,
  rehearsalWarning,
  reporterOf,
  roundSections,
} from "./sections.ts";

export const REPORT_FORMATS = ["markdown", "adr", "html", "json"] as const;

export interface ReportOptions {
  format: (typeof REPORT_FORMATS)[number];
  rounds: boolean;
  stall?: Stall | null;
}

/** Only a complete council's report has a ruling. */
function outcome(manifest: Manifest, pack: Pack): Block[] {
  const reporter = reporterOf(manifest);
  if (manifest.status === "complete") {
    return [...reporter.verdict(manifest, manifest), ...quotations(manifest, pack)];
  }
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
    ...reporter.verdict(pending.proposal, manifest),
    ...quotations(pending.proposal, pack),
  ];
}

const reportOf = (manifest: Manifest, pack: Pack, { rounds, stall }: ReportOptions): Block[] => [
  { type: "title", text: clip(manifest.brief.question, 300) },
  ...rehearsalWarning(manifest),
  ...(stall ? [line("Stalled", stall.message)] : []),
  ...outcome(manifest, pack),
  ...decisions(manifest),
  ...briefSection(manifest),
  ...(rounds ? roundSections(manifest) : []),
  ...record(manifest, pack),
];

export function renderReport(manifest: Manifest, pack: Pack, options: ReportOptions): string {
  switch (options.format) {
    case "markdown":
      return toMarkdown(reportOf(manifest, pack, options));
    case "html":
      return toHtml(reportOf(manifest, pack, options));
    case "json":
      return JSON.stringify({ blocks: reportOf(manifest, pack, options) });
    case "adr":
      return frontMatter(manifest) + toMarkdown(adrOf(manifest, pack, options.rounds), 1);
  }
}
