// What the tables of every format have in common: merged cells, and tables inside cells.
import { oneLine } from "../core/base/text.ts";
import { MERGED } from "../core/evidence/legend.ts";
import type { Row } from "./composer.ts";
import { requireWithinLimit } from "./extraction.ts";

/** Its first cell, from 0, and how many it spans. */
export interface Merge {
  row: number;
  column: number;
  rows: number;
  columns: number;
}

const hasAmount = (text: string): boolean => /\p{Nd}/u.test(text);

const spanning = (text: string, count: number, unit: string): string =>
  `${text} [one cell for ${count} ${unit}s]`;

const firstFilled = ({ cells }: Row): number => cells.findIndex((cell) => cell?.trim());

/**
 * A label is repeated in each row that it spans, so that every row can be read alone. An amount is given once.
 * Spans across are only noted, since they mean something else in a title or a header.
 */
export function applyMerges(rows: Row[], merges: Merge[]): void {
  const top = rows.findIndex((row) => firstFilled(row) >= 0);
  const left = rows.reduce((least, row) => Math.min(least, firstFilled(row) >>> 0), Infinity);
  let size = 0;
  for (const { row, column, rows: height, columns: width } of merges) {
    const text = rows[row]?.cells[column];
    if (!text?.trim()) continue;
    const spanned = rows.slice(row, row + height);
    requireWithinLimit((size += spanned.length * (text.length + width * 8)));
    const used = spanned.filter((one) => firstFilled(one) >= 0);
    const isLabel = column === left && /\p{L}{2}|^(19|20)\d\d$/u.test(text);
    const isRepeated = used.length === 1 || isLabel || row === top || !hasAmount(text);
    used.forEach((one, down) => {
      // A file may keep what the covered cells held before they were merged.
      one.cells.fill("", column, column + width);
      const once = down > 0 ? MERGED : spanning(text, used.length, "row");
      one.cells[column] = isRepeated ? text : once;
      if (width > 1) (one.spans ??= []).push({ column, width, isLabel: column === left });
    });
  }
}

/** A row of a table's body, with each cell that spans columns under all of them. */
export function spreadAcross(row: Row): Row {
  const { cells, place, spans } = row;
  if (!spans) return row;
  const spread = [...cells];
  for (const { column, width, isLabel } of spans) {
    const text = cells[column] ?? "";
    const isRepeated = text === MERGED || !(isLabel || hasAmount(text));
    if (!isRepeated) spread[column] = spanning(text, width, "column");
    for (let right = 1; right < width && !isLabel; right++)
      spread[column + right] = isRepeated ? text : MERGED;
  }
  return { cells: Array.from(spread, (cell) => cell ?? ""), place };
}

/** A table inside a cell, on one line. */
export const inWords = (rows: Row[]): string =>
  ` (${rows.map(({ cells }) => cells.map(oneLine).join(" / ")).join("; ")}) `;
