// Writes a page's paragraphs, headings and tables.
import type { Composer, Place } from "../composer.ts";
import { findColumns, inReadingOrder, isFigure } from "./columns.ts";
import { isLevel, type Piece } from "./pieces.ts";

interface Line {
  pieces: Piece[];
  y: number;
  size: number;
}

export interface Layout {
  parts: (Line | { rows: string[][] })[];
  /** Many of its lines are a lone figure, as along an axis. */
  isCharts: boolean;
  /** Some lines have wide gaps, or figures that are drawn apart from their row, and yet make no table. */
  isUnclear: boolean;
}

export function layoutOf(pieces: Piece[]): Layout {
  const all = findColumns(pieces);
  const foundIn = new Map(
    all.flatMap((found) => found.pieces.map((piece) => [piece, found] as const)),
  );
  const parts: Layout["parts"] = [];
  const lineOf = (piece: Piece): Line => ({ pieces: [piece], y: piece.y, size: piece.size });
  const written = new Set<unknown>();
  for (const piece of inReadingOrder(pieces, all)) {
    const [found, last] = [foundIn.get(piece), parts.at(-1)];
    if (found) {
      if (written.size < written.add(found).size)
        parts.push(...("rows" in found ? [{ rows: found.rows }] : found.prose.flat().map(lineOf)));
    } else if (last && "pieces" in last && isLevel(last.pieces[0] as Piece, piece))
      last.pieces.push(piece);
    else parts.push(lineOf(piece));
  }
  const lines = parts.filter((part) => "pieces" in part);
  const lone = lines.filter((line) => line.pieces.every(({ text }) => !/\p{L}/u.test(text)));
  const isSplit = (line?: Line): boolean => (line?.pieces.length ?? 0) > 1;
  const isParted = (line: Line): boolean =>
    line.pieces.some(isFigure) &&
    lines.some((other) => other !== line && Math.abs(other.y - line.y) < 1);
  return {
    parts,
    isCharts: lone.length >= 10 && lone.length > lines.length * 0.4,
    isUnclear:
      lines.some((line, at) => isSplit(line) && isSplit(lines[at + 1])) ||
      lone.slice(0, 50).filter(isParted).length > 1,
  };
}

/** The size in which most of the letters are set. */
export function bodySize(pieces: Piece[]): number {
  const letters = new Map<number, number>();
  for (const { size, text } of pieces)
    letters.set(Math.round(size), (letters.get(Math.round(size)) ?? 0) + text.length);
  return [...letters].toSorted((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

export function composePage(
  composer: Composer,
  { parts, isCharts }: Layout,
  body: number,
  place: Place,
): void {
  const drops = parts.map((line, at) => {
    const above = parts[at - 1];
    return above && "y" in above && "y" in line ? (above.y - line.y) / line.size : 0;
  });
  const usual = drops.filter((drop) => drop > 0.8).toSorted((a, b) => a - b);
  const leading = Math.min(usual[Math.floor(usual.length / 4)] ?? 1.2, 2.4);
  // There a title is as often drawn after its chart as before.
  composer.newPage(isCharts);
  let block: Line[] = [];

  function flush(): void {
    const text = block.map(({ pieces }) => pieces.map((one) => one.text).join(" ")).join("\n");
    const isHeading =
      (block[0]?.size ?? 0) > body * 1.15 && text.length < 150 && /\p{L}{2}/u.test(text);
    if (isHeading && !isCharts) composer.heading(text, place);
    else composer.entry(text, place);
    block = [];
  }

  parts.forEach((part, at) => {
    if ("rows" in part) {
      flush();
      const [head = [], ...rows] = part.rows;
      const table = composer.table({ cells: head, place });
      for (const cells of rows) table.add({ cells, place });
      return table.end();
    }
    const isResized = Math.abs(part.size - (block[0]?.size ?? part.size)) > 1;
    if (isResized || (drops[at] ?? 0) > leading * 1.25) flush();
    block.push(part);
  });
  flush();
}
