// HTML, and the HTML that a Word file is turned into. html-to-text would keep the words and lose their places.
import { isTag, isText, type ChildNode, type Document, type Element } from "domhandler";
import { DomUtils, parseDocument } from "htmlparser2";
import { oneLine } from "../core/base/text.ts";
import { Composer, type Place, type Row } from "./composer.ts";
import { leftOut, requireWithinLimit, type Extraction } from "./extraction.ts";
import { composeGrid } from "./grid.ts";
import { numeral } from "./numerals.ts";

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
      requireWithinLimit((size += (last - at) * (words.length + across * 8)));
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

/** `counts` has the number of each list's last entry. */
function markerOf(entry: Element, counts: Map<Element, number>): string {
  const list = entry.parent;
  if (!list || !isTag(list) || list.name !== "ol") return "- ";
  const { start = "", type = "1" } = list.attribs;
  const next = (counts.get(list) ?? (Number.parseInt(start) || 1) - 1) + 1;
  const count = Number.parseInt(entry.attribs.value ?? "") || next;
  counts.set(list, count);
  return type === "none" ? "" : `${numeral(type, count)}. `;
}

const verbatim = (node: ChildNode): string =>
  isText(node)
    ? node.data
    : isTag(node) && isSeen(node)
      ? (node.name === "br" ? "\n" : "") + node.children.map(verbatim).join("")
      : "";

/** What a table holds besides its cells, such as a caption. */
const besideCells = (node: Element): ChildNode[] =>
  node.children.flatMap((child) => {
    if (!isTag(child) || /^t[dh]$/.test(child.name)) return isText(child) ? [child] : [];
    return DomUtils.existsOne(({ name }) => /^t[dh]$/.test(name), child.children)
      ? besideCells(child)
      : [child];
  });

function notesOn(document: Document): string[] {
  const count = (test: (element: Element) => boolean): number =>
    DomUtils.findAll(test, document.children).length;
  const isField = ({ name, attribs }: Element): boolean =>
    name === "select" ||
    (name === "input" && !!attribs.value && !/^(hidden|submit|button)$/i.test(attribs.type ?? ""));
  return [
    ...leftOut(
      count(({ name }) => name === "img" || name === "svg"),
      "picture",
    ),
    ...leftOut(count(isField), "form field"),
    ...(count(({ attribs }) => "hidden" in attribs) > 0 ? ["Its hidden text was read too."] : []),
  ];
}

export function readHtml(html: string): Extraction {
  const document = parseDocument(html);
  const composer = new Composer();
  let [paragraphs, tables] = [0, 0];
  const counts = new Map<Element, number>();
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
    } else if (node.name === "pre") composer.paragraph(verbatim(node), nextPlace());
    else if (node.name === "table" && holdsData(node)) {
      besideCells(node).forEach(walk);
      flush();
      composeGrid(composer, rowsOf(node, `table ${++tables}, row`));
    } else {
      if (node.name === "li") marker = markerOf(node, counts);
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
  return composer.finish(notesOn(document));
}
