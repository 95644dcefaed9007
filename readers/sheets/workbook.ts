// A workbook of any format, with its cells as they are shown.
import { plural } from "../../core/base/text.ts";
import { Composer, type Row } from "../composer.ts";
import type { Extraction } from "../extraction.ts";
import { composeGrid } from "../grid.ts";
import { hidden } from "../runs.ts";
import { applyMerges, type Merge } from "../tables.ts";

/** Rows and columns count from 0. */
export interface Sheet {
  name: string;
  cells: (string[] | undefined)[];
  merges: Merge[];
  isHidden: boolean;
  hiddenRows: Set<number>;
  hiddenColumns: Set<number>;
  /** How many of its formulas have no saved result. */
  uncomputed: number;
  boxes: string[];
}

/** For a formula that the file does not spell out. */
export const NO_RESULT = "[formula with no saved result]";

function rowsOf({ cells: all, merges, isHidden, hiddenRows, hiddenColumns }: Sheet): Row[] {
  const rows = Array.from(all, (cells = [], row): Row => {
    const shown = (cell = "", column: number): string =>
      isHidden || hiddenRows.has(row) || hiddenColumns.has(column) ? hidden(cell.trim()) : cell;
    return { cells: Array.from(cells, shown), place: ["row", row + 1] };
  });
  applyMerges(rows, merges);
  return rows;
}

export function composeWorkbook(sheets: Iterable<Sheet>, leftOut: string[]): Extraction {
  const composer = new Composer();
  const notes: string[] = [];
  for (const sheet of sheets) {
    const { name, isHidden, uncomputed, boxes } = sheet;
    const rows = rowsOf(sheet);
    const first = rows.find(({ cells }) => cells.some((cell) => cell.trim()));
    if (first || boxes.length > 0) composer.heading(name, first?.place ?? ["box", 1]);
    composeGrid(composer, rows);
    boxes.forEach((text, at) => composer.entry(isHidden ? hidden(text) : text, ["box", at + 1]));
    if (isHidden && first) notes.push(`The sheet "${name}" is hidden, and was read too.`);
    if (uncomputed > 0)
      notes.push(`The sheet "${name}" has ${plural(uncomputed, "formula")} with no saved result.`);
  }
  return composer.finish([...notes, ...leftOut]);
}

export const emptySheet = (name: string): Sheet => ({
  name,
  cells: [],
  merges: [],
  isHidden: false,
  hiddenRows: new Set(),
  hiddenColumns: new Set(),
  uncomputed: 0,
  boxes: [],
});
