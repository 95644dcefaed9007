// HTML, and the HTML that a Word file is turned into. html-to-text would keep the words and lose their places.
import { isTag, isText, type ChildNode, type Element } from "domhandler";
import { DomUtils, parseDocument } from "htmlparser2";
import { oneLine } from "../../../core/text.ts";
import { Composer, type Place, type Row } from "./composer.ts";
import { leftOut, refuseSwollen, type Extraction } from "./extraction.ts";
import { composeGrid } from "./grid.ts";

const UNSEEN = /^(script|style|template|svg|noscript|iframe|object|select)$/;
const HEADING = /^(h[1-6]|title)$/;
const BLOCK =
  /^(p|div|section|article|main|aside|nav|header|footer|blockquote|pre|[oud]l|li|d[dt]|figure|figcaption|caption|details|summary|form|fieldset|address|hr|table|tr|t[dh]|h[1-6]|title)$/;

/** Struck-out words would otherwise read as if they stood, and 10² as 102. */
const MARKS: Record<string, [string, string]> = {
  s: ["~~", "~~"],
  del: ["~~", "~~"],
  strike: ["~~", "~~"],
  sup: ["^", ""],
};

const isSeen = (node: Element): boolean => !UNSEEN.test(node.name);

function wordsOf(node: ChildNode): string {
  if (isText(node)) return node.data.replace(/[ \t\n\f\r]+/g, " ");
  if (!isTag(node) || !isSeen(node)) return "";
  if (node.name === "br") return "\n";
  if (node.name === "img")
    return node.attribs.alt?.trim() ? ` [Picture: ${node.attribs.alt}] ` : "";
  const [before, after] = MARKS[node.name] ?? (BLOCK.test(node.name) ? [" ", " "] : ["", ""]);
  return before + node.children.map(wordsOf).join("") + after;
}

const within = (node: Element, name: RegExp): Element[] =>
  node.children.filter(isTag).flatMap((child) => {
    if (name.test(child.name)) return [child];
    return child.name === "table" ? [] : within(child, name);
  });

const spanOf = (value: string | undefined): number =>
  Math.min(Math.max(1, Number.parseInt(value ?? "") || 1), 1000);

/** A cell that spans rows is repeated in each, so that every row can be read alone. */
function rowsOf(table: Element, unit: string): Row[] {
  const grid: string[][] = [];
  const rows = within(table, /^tr$/);
  let size = 0;
  rows.forEach((row, at) => {
    let column = 0;
    for (const cell of within(row, /^t[dh]$/)) {
      while (grid[at]?.[column] !== undefined) column++;
      const [words, across] = [wordsOf(cell), spanOf(cell.attribs.colspan)];
      const last = Math.min(at + spanOf(cell.attribs.rowspan), rows.length);
      refuseSwollen((size += (last - at) * (words.length + across * 8)));
      for (let below = at; below < last; below++) {
        const cells = (grid[below] ??= []);
        for (let right = 0; right < across; right++) cells[column + right] = right > 0 ? "" : words;
      }
      column += across;
    }
  });
  return rows.map((_, at) => ({
    cells: Array.from(grid[at] ?? [], (cell: string | undefined) => cell ?? ""),
    place: [unit, at + 1],
  }));
}

/** A table that only lays out a page holds other tables or headings, or has one row or one column. */
function holdsData(table: Element): boolean {
  const rows = within(table, /^tr$/);
  const nested = DomUtils.existsOne(
    ({ name }) => name === "table" || name === "h1",
    table.children,
  );
  return !nested && rows.length > 1 && rows.some((row) => within(row, /^t[dh]$/).length > 1);
}

function markerOf(entry: Element): string {
  const list = entry.parent;
  if (!list || !isTag(list) || list.name !== "ol") return "- ";
  const place = list.children.filter(isTag).indexOf(entry);
  return `${place + (Number.parseInt(list.attribs.start ?? "") || 1)}. `;
}

export function readHtml(html: string): Extraction {
  const document = parseDocument(html);
  const composer = new Composer();
  let [paragraphs, tables] = [0, 0];
  let [words, marker] = ["", ""];
  const nextPlace = (): Place => ["paragraph", ++paragraphs];

  function flush(): void {
    const text = words.split("\n").map(oneLine).filter(Boolean).join("\n");
    words = "";
    if (!text) return;
    if (marker) composer.entry(marker + text, nextPlace());
    else composer.paragraph(text, nextPlace());
    marker = "";
  }

  function block(node: Element): void {
    if (HEADING.test(node.name)) {
      const title = oneLine(wordsOf(node));
      if (title) composer.heading(title, nextPlace());
    } else if (node.name === "pre") composer.paragraph(DomUtils.textContent(node), nextPlace());
    else if (node.name === "table" && holdsData(node)) {
      within(node, /^caption$/).forEach(walk);
      composeGrid(composer, rowsOf(node, `table ${++tables}, row`));
    } else {
      if (node.name === "li") marker = markerOf(node);
      node.children.forEach(walk);
    }
  }

  function walk(node: ChildNode): void {
    if (isTag(node) && BLOCK.test(node.name)) {
      flush();
      block(node);
      flush();
    } else if (isTag(node) && isSeen(node) && node.children.length > 0 && !MARKS[node.name]) {
      node.children.forEach(walk);
    } else words += wordsOf(node);
  }

  document.children.forEach(walk);
  flush();
  return composer.finish(leftOut(DomUtils.getElementsByTagName("img", document).length, "picture"));
}
