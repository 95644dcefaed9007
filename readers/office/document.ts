// Word, PowerPoint, OpenDocument and RTF, as anydoc parses them. It reports bold and italic text, which do not matter
// here, and not hidden or raised text, which do. So each format is first rewritten: bold is hidden, and italic is raised.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { initSync, toDocument } from "@firecrawl/anydoc-wasm";
import type { Block, Document, Format, Inline, List, Table } from "@firecrawl/anydoc-wasm";
import { oneLine } from "../../core/base/text.ts";
import { tick } from "../../core/evidence/legend.ts";
import { Composer, type Place, type Row } from "../composer.ts";
import { leftOut, OverLimit, Unreadable, type Extraction } from "../extraction.ts";
import { composeGrid } from "../grid.ts";
import { numeral } from "../numerals.ts";
import { marked, picture, type Run } from "../runs.ts";
import { withTicks } from "../symbols.ts";
import { applyMerges, inWords, type Merge } from "../tables.ts";

const wasm = createRequire(import.meta.url).resolve("@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm");
initSync({ module: readFileSync(wasm) });

/** A paragraph that is put at the top of each slide, since anydoc does not say where one begins. */
export const slideMark = (isHidden: boolean): string => `\u{f0000}${isHidden ? "hidden" : ""}`;

const STYLES = { decimal: "1", lowerAlpha: "a", upperAlpha: "A", lowerRoman: "i", upperRoman: "I" };

const markerOf = ({ marker, start, items }: List, at: number): string =>
  items[at]?.markerLabel ?? (marker === "bullet" ? "-" : `${numeral(STYLES[marker], start + at)}.`);

function parse(bytes: Uint8Array, format: Format): Document {
  try {
    return toDocument(bytes, format);
  } catch (error) {
    const { code, message } = error as Error & { code?: string };
    if (code === "resourceLimit") throw new OverLimit(`is too large to read (${message})`);
    if (code === "encrypted")
      throw new Unreadable("is encrypted. Save a copy without its password");
    throw error;
  }
}

export function readDocument(bytes: Uint8Array, format: Format, notes: string[] = []): Extraction {
  const document = parse(bytes, format);
  const noteNumbers = new Map<string | undefined, number>();
  const composer = new Composer();
  const count = { paragraphs: 0, tables: 0, slides: 0, pictures: 0 };
  let isHidden = false;
  let unit = "slide";
  const place = (): Place =>
    count.slides > 0 ? [unit, count.slides] : ["paragraph", ++count.paragraphs];

  function runsOf({ kind, text = "", style, content = [], ...inline }: Inline): Run[] {
    if (kind === "link") {
      const link = inline.target?.kind === "anchor" ? undefined : inline.target?.value;
      return content.flatMap(runsOf).map((run) => ({ ...run, link }));
    }
    if (kind === "noteRef") {
      const number = noteNumbers.get(inline.noteId) ?? noteNumbers.size + 1;
      noteNumbers.set(inline.noteId, number);
      return [{ text: `[${number}]`, raised: true }];
    }
    if (kind === "image") count.pictures++;
    const others = {
      image: picture(inline.alt),
      lineBreak: "\n",
      checkbox: `${tick(!!inline.checked)} `,
      math: `$${text}$`,
      anchor: "",
    };
    const words = kind === "text" ? withTicks(text) : others[kind];
    return [{ text: words, hidden: style?.bold, raised: style?.italic, struck: style?.strike }];
  }

  function wordsOf({ content, text = "", list, table, blocks = [] }: Block): string {
    if (table) return holdsData(table) ? inWords(rowsOf(table, "")) : allWords(contentsOf(table));
    if (list)
      return list.items.map((one, at) => `${markerOf(list, at)} ${allWords(one.blocks)}`).join(" ");
    const runs: Run[] = content?.flatMap(runsOf) ?? [{ text: text + allWords(blocks) }];
    return marked(isHidden ? runs.map((run) => ({ ...run, hidden: true })) : runs);
  }

  const allWords = (blocks: Block[]): string => blocks.map(wordsOf).join("\n");

  function rowsOf({ grid }: Table, name: string): Row[] {
    const merges: Merge[] = [];
    const rows = grid.map((slots, row): Row => {
      const cells = slots.map(({ cell }, column) => {
        if (cell && cell.rowSpan * cell.colSpan > 1)
          merges.push({ row, column, rows: cell.rowSpan, columns: cell.colSpan });
        return allWords(cell?.blocks ?? []);
      });
      return { cells, place: [name, row + 1] };
    });
    applyMerges(rows, merges);
    return rows;
  }

  function write(block: Block, marker = ""): void {
    const { kind, list, table, blocks } = block;
    const first = block.content?.[0]?.text;
    if (first === slideMark(true) || first === slideMark(false)) {
      [isHidden, unit] = [first === slideMark(true), "slide"];
      count.slides++;
      composer.newPage(true);
    } else if (list) {
      list.items.forEach((item, at) =>
        item.blocks.forEach((one, down) => write(one, down ? "" : `${markerOf(list, at)} `)),
      );
    } else if (table && holdsData(table)) {
      const name = count.slides > 0 ? `slide ${count.slides}` : `table ${++count.tables}`;
      composeGrid(composer, rowsOf(table, `${name}, row`));
    } else if (table) contentsOf(table).forEach((one) => write(one));
    else if (blocks && count.slides > 0) {
      unit = "notes of slide";
      composer.newPage(false);
      composer.paragraph(`Speaker's notes: ${allWords(blocks)}`, place());
    } else if (blocks) blocks.forEach((one) => write(one));
    else {
      const words = wordsOf(block);
      const text =
        kind === "codeBlock" ? words : words.split("\n").map(oneLine).filter(Boolean).join("\n");
      if (!text) return;
      if (kind === "heading") composer.heading(text, place());
      else if (marker || count.slides > 0) composer.entry(marker + text, place());
      else composer.paragraph(text, place());
    }
  }

  document.blocks.forEach((block) => write(block));
  const footnotes = new Map(document.notes.map(({ id, blocks }) => [id, blocks]));
  composer.newPage(true);
  for (const [id, number] of noteNumbers)
    composer.entry(`[${number}] ${allWords(footnotes.get(id ?? "") ?? []).trim()}`, [
      "note",
      number,
    ]);
  return composer.finish([...leftOut(count.pictures, "picture"), ...notes]);
}

const holdsData = ({ grid }: Table): boolean =>
  grid.length > 1 && grid.some((slots) => slots.filter(({ cell }) => cell).length > 1);

const contentsOf = ({ grid }: Table): Block[] =>
  grid.flat().flatMap(({ cell }) => cell?.blocks ?? []);
