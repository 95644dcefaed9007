// The service supplies the quoted words, so that no model can invent them.
import { clip } from "../base/text.ts";
import { beginningOf, findCited, originOf, type Pack } from "../evidence/pack.ts";
import { heading, type Block } from "../wording/document.ts";

/** None for the brief. `remark` follows the citation in the label. */
export function quoteOf(pack: Pack, citation: string, remark = ""): Block[] {
  const cited = findCited(pack, citation);
  if (!cited) return [];
  const { item, passage } = cited;
  const where = [originOf(item), passage?.locator ?? "as a whole"].filter(Boolean).join(", ");
  const label = `${citation}${remark}: ${where} (${item.label ?? "unlabelled"}, ${item.as_of ?? "undated"})`;
  const text = passage?.text ?? clip(beginningOf(item), 200).replace(/\s+\S{0,20}…$/, "…");
  return [{ type: "quote", label, text }];
}

export const quotesOf = (pack: Pack, citations: string[], remark?: string): Block[] =>
  [...new Set(citations)]
    .toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .flatMap((citation) => quoteOf(pack, citation, remark));

export function evidenceCited(pack: Pack, citations: string[]): Block[] {
  const quotes = quotesOf(pack, citations);
  return quotes.length > 0 ? [heading("Evidence cited"), ...quotes] : [];
}
