// A PDF has only runs of letters at positions. This finds the lines, paragraphs, headings and tables in them.
import { oneLine } from "../core/base/text.ts";
import type { Composer, Place } from "./composer.ts";

export interface Run {
  str: string;
  transform: number[];
  width: number;
}

export interface Line {
  /** More than one where wide gaps part it. */
  cells: string[];
  /** The left and right edge of each cell. */
  edges: [number, number][];
  y: number;
  size: number;
}

/** In the order in which the page draws them, which as a rule is the order to read. */
export function linesOf(runs: Run[]): Line[] {
  const lines: Line[] = [];
  let space = "";
  for (const { str, transform, width } of runs) {
    if (!str.trim()) {
      space ||= str && " ";
      continue;
    }
    const [a = 1, b = 0, c = 0, d = 0, e = 0, f = 0] = transform;
    // Along and across the direction of writing, so that a turned page reads as any other.
    const scale = Math.hypot(a, b) || 1;
    const [x, y, size] = [(e * a + f * b) / scale, (f * a - e * b) / scale, Math.hypot(c, d)];
    const last = lines.at(-1);
    const edge = last?.edges.at(-1);
    if (!last || !edge || Math.abs(y - last.y) > Math.max(size, last.size) * 0.6) {
      lines.push({ cells: [str], edges: [[x, x + width]], y, size });
    } else if (
      x - edge[1] > size * 1.2 &&
      /[\p{L}\p{N}]/u.test(last.cells.join("")) &&
      !/^\W*\w[.)]\W*$/.test(last.cells.join(""))
    ) {
      last.cells.push(str);
      last.edges.push([x, x + width]);
    } else {
      // A chart's labels may be drawn from right to left. An accent steps back too, but by less.
      const isApart = x - edge[1] > size * 0.2 || edge[1] - x > size * 1.2;
      last.cells.push(`${last.cells.pop()}${isApart ? " " : space}${str}`);
      edge[1] = x + width;
    }
    space = "";
  }
  return lines;
}

const textOf = ({ cells }: Line): string => oneLine(cells.join(" "));

/** The size in which most of the letters are set. */
export function bodySize(lines: Line[]): number {
  const letters = new Map<number, number>();
  for (const line of lines) {
    const size = Math.round(line.size);
    letters.set(size, (letters.get(size) ?? 0) + textOf(line).length);
  }
  return [...letters].toSorted((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

/** A line's cells under the header's columns, or null if they do not line up. */
function under(head: Line, { cells, edges }: Line): string[] | null {
  if (cells.length === head.cells.length) return cells;
  const columns = edges.map(([left, right]) =>
    head.edges.findIndex(([from, to]) => left < to && right > from),
  );
  if (cells.length < 2 || columns.includes(-1) || new Set(columns).size < columns.length)
    return null;
  return head.cells.map((_, column) => cells[columns.indexOf(column)] ?? "");
}

/** The rows of the table that begins at `head`, which needs two or more below it. */
function tableRows(head: Line, below: Line[]): string[][] {
  const rows: string[][] = [];
  for (const line of head.cells.length > 1 ? below : []) {
    const cells = line.y < head.y ? under(head, line) : null;
    if (!cells) break;
    rows.push(cells.map(oneLine));
  }
  return rows.length > 1 ? rows : [];
}

/** Many of its lines are a lone figure, as along an axis. */
export function isCharts(lines: Line[]): boolean {
  const figures = lines.filter(({ cells }) => cells.length === 1 && !/\p{L}/u.test(cells.join("")));
  return figures.length >= 10 && figures.length > lines.length * 0.4;
}

export function composePage(composer: Composer, lines: Line[], body: number, place: Place): void {
  const drops = lines.slice(1).map((line, at) => ((lines[at]?.y ?? 0) - line.y) / line.size);
  const usual = drops.filter((drop) => drop > 0.8).toSorted((a, b) => a - b);
  const leading = Math.min(usual[Math.floor(usual.length / 4)] ?? 1.2, 2.4);
  // There a title is as often drawn after its chart as before, and a legend looks like a table.
  const scattered = isCharts(lines);
  composer.newPage(scattered);
  let block: Line[] = [];

  function flush(): void {
    const text = block.map(textOf).join("\n");
    const isHeading =
      (block[0]?.size ?? 0) > body * 1.15 && text.length < 150 && /\p{L}{2}/u.test(text);
    if (isHeading && !scattered) composer.heading(text, place);
    else composer.entry(text, place);
    block = [];
  }

  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as Line;
    const rows = tableRows(line, line.cells.length > 1 && !scattered ? lines.slice(at + 1) : []);
    const apart =
      (drops[at - 1] ?? 0) > leading * 1.25 ||
      Math.abs(line.size - (block[0]?.size ?? line.size)) > 1;
    if (apart || rows.length > 0) flush();
    if (rows.length === 0) block.push(line);
    else {
      const body = composer.table({ cells: line.cells.map(oneLine), place });
      for (const cells of rows) body.add({ cells, place });
      body.end();
    }
    at += rows.length;
  }
  flush();
}
