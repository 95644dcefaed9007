// A page, with the place of each paragraph and row. html-to-text would keep the words and lose their places.
import { isTag, isText, type ChildNode, type Element } from "domhandler";
import { DomUtils, parseDocument } from "htmlparser2";
import { oneLine } from "../../core/base/text.ts";
import { Composer, type Place, type Row } from "../composer.ts";
import { leftOut, requireWithinLimit, type Extraction } from "../extraction.ts";
import { composeGrid } from "../grid.ts";
import { numeral } from "../numerals.ts";
import { marked, picture, type Run } from "../runs.ts";
import { applyMerges, inWords, type Merge } from "../tables.ts";
import { stateOf } from "./controls.ts";
import { stylesIn, type Style } from "./styles.ts";

const UNSEEN = /^(script|style|template|svg|noscript|iframe|object|option|datalist)$/;
const HEADING = /^(h[1-6]|title)$/;
const BLOCK =
  /^(p|div|section|article|main|aside|nav|header|footer|blockquote|pre|[oud]l|li|d[dt]|figure|figcaption|caption|details|summary|form|fieldset|address|hr|table|tr|t[dh]|h[1-6]|title)$/;

const isSeen = (node: Element): boolean => !UNSEEN.test(node.name);

const within = (node: Element, name: RegExp): Element[] =>
  node.children.filter(isTag).flatMap((child) => {
    if (name.test(child.name)) return [child];
    return child.name === "table" ? [] : within(child, name);
  });

const spanOf = (value: string | undefined): number =>
  Math.min(Math.max(1, Number.parseInt(value ?? "") || 1), 1000);

const cellsOf = (row: Element): Element[] => within(row, /^t[dh]$/);

/** A table that only lays out a page holds the page's title, opens with another table, or has one row or one column. */
function holdsData(table: Element): boolean {
  const has = (tag: string, { children }: Element): boolean =>
    DomUtils.existsOne(({ name }) => name === tag, children);
  const [first, ...below] = within(table, /^tr$/);
  if (!first || below.length === 0 || has("h1", table)) return false;
  const named = cellsOf(first).filter((cell) => DomUtils.textContent(cell).trim());
  return has("table", table)
    ? !has("table", first) && named.length > 1 && table.attribs.role !== "presentation"
    : [first, ...below].some((row) => cellsOf(row).length > 1);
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

/** What a table holds besides its cells, such as a caption. */
const besideCells = (node: Element): ChildNode[] =>
  node.children.flatMap((child) => {
    if (!isTag(child) || /^t[dh]$/.test(child.name)) return isText(child) ? [child] : [];
    return DomUtils.existsOne(({ name }) => /^t[dh]$/.test(name), child.children)
      ? besideCells(child)
      : [child];
  });

export function readHtml(html: string): Extraction {
  const document = parseDocument(html);
  const lookUnder = stylesIn(document);
  const looks = new WeakMap<Element, Style>();
  const composer = new Composer();
  let [paragraphs, tables] = [0, 0];
  const counts = new Map<Element, number>();
  let [runs, marker]: [Run[], string] = [[], ""];
  const nextPlace = (): Place => ["paragraph", ++paragraphs];

  function lookOf(node: ChildNode | Element["parent"]): Style {
    if (!node || !isTag(node)) return node && isText(node) ? lookOf(node.parent) : {};
    const look = looks.get(node) ?? lookUnder(node, lookOf(node.parent));
    looks.set(node, look);
    return look;
  }

  /** CSS may set elements apart that their tags would run together. */
  const isApart = (node: Element): boolean =>
    /^(block|flex|grid|table|list-item)/.test(lookOf(node).display ?? "") ||
    /flex|grid/.test(lookOf(node.parent).display ?? "");

  function runsOf(node: ChildNode, isVerbatim = false): Run[] {
    const look = lookOf(node);
    const run = (text: string): Run[] => (text ? [{ ...look, text }] : []);
    if (isText(node)) return run(isVerbatim ? node.data : node.data.replace(/[ \t\n\f\r]+/g, " "));
    if (!isTag(node) || !isSeen(node)) return [];
    if (node.name === "br") return run("\n");
    if (node.name === "img") return run(picture(node.attribs.alt));
    if (node.name === "table" && holdsData(node)) return [{ text: inWords(rowsOf(node, "")) }];
    const gap = run((BLOCK.test(node.name) || isApart(node)) && !isVerbatim ? " " : "");
    const inner = node.children.flatMap((child) => runsOf(child, isVerbatim));
    return [...gap, ...run(stateOf(node)), ...inner, ...gap];
  }

  function rowsOf(table: Element, unit: string): Row[] {
    // A foot may be written before the body.
    const isFoot = ({ parent }: Element): number => Number((parent as Element).name === "tfoot");
    const elements = within(table, /^tr$/).toSorted((a, b) => isFoot(a) - isFoot(b));
    const rows = elements.map((_, at): Row => ({ cells: [], place: [unit, at + 1] }));
    const merges: Merge[] = [];
    let size = 0;
    elements.forEach((element, row) => {
      const { cells } = rows[row] as Row;
      let column = 0;
      for (const cell of cellsOf(element)) {
        while (cells[column] !== undefined) column++;
        const [height, width] = [spanOf(cell.attribs.rowspan), spanOf(cell.attribs.colspan)];
        for (const below of rows.slice(row, row + height)) {
          requireWithinLimit((size += width * 8));
          for (let right = 0; right < width; right++) below.cells[column + right] = "";
        }
        cells[column] = marked(runsOf(cell));
        if (height * width > 1) merges.push({ row, column, rows: height, columns: width });
        column += width;
      }
    });
    for (const row of rows) row.cells = Array.from(row.cells, (cell?: string) => cell ?? "");
    applyMerges(rows, merges);
    return rows;
  }

  function flush(): void {
    const text = marked(runs).split("\n").map(oneLine).filter(Boolean).join("\n");
    runs = [];
    if (!text) return;
    if (marker) composer.entry(marker + text, nextPlace());
    else composer.paragraph(text, nextPlace());
    marker = "";
  }

  function block(node: Element): void {
    if (HEADING.test(node.name)) {
      const title = oneLine(marked(runsOf(node)));
      if (title) composer.heading(title, nextPlace());
    } else if (node.name === "pre") composer.paragraph(marked(runsOf(node, true)), nextPlace());
    else if (node.name === "table" && holdsData(node)) {
      besideCells(node).forEach(walk);
      flush();
      composeGrid(composer, rowsOf(node, `table ${++tables}, row`));
    } else {
      if (node.name === "li") marker = markerOf(node, counts);
      inside(node);
    }
  }

  function inside(node: Element): void {
    const gap = { text: isApart(node) ? " " : "" };
    runs.push(gap, { ...lookOf(node), text: stateOf(node) });
    node.children.forEach(walk);
    runs.push(gap);
  }

  function walk(node: ChildNode): void {
    if (isTag(node) && BLOCK.test(node.name)) {
      flush();
      block(node);
      flush();
    } else if (isTag(node) && isSeen(node) && node.children.length > 0) inside(node);
    else runs.push(...runsOf(node));
  }

  document.children.forEach(walk);
  flush();
  const pictures = DomUtils.findAll(({ name }) => /^(img|svg)$/.test(name), document.children);
  return composer.finish(leftOut(pictures.length, "picture"));
}
