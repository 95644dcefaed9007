// A sheet of cells as people fill one in: titles above the header, empty rows, and several tables.
import { oneLine } from "../../../core/text.ts";
import type { Composer, Row } from "./composer.ts";

const filled = ({ cells }: Row): number => cells.filter(Boolean).length;

const hasFigure = ({ cells }: Row): boolean => cells.some((cell) => /^\P{L}*\d\P{L}*$/u.test(cell));

/** Leaves out empty rows, and columns that are empty throughout. */
function tidied(rows: Row[]): Row[] {
  const used = new Set<number>();
  for (const { cells } of rows) cells.forEach((cell, at) => cell && used.add(at));
  const columns = [...used].toSorted((a, b) => a - b);
  return rows.map(({ cells, place }) => ({ place, cells: columns.map((at) => cells[at] ?? "") }));
}

/** After an empty row, words between two runs of figures are the header of another table. */
function* tablesIn(rows: Row[]): Generator<Row[]> {
  let from = 0;
  for (let at = 1; at < rows.length; at++) {
    const [before, row] = [rows[at - 1], rows[at]] as [Row, Row];
    if (row.place[1] === before.place[1] + 1 || hasFigure(row) || !hasFigure(before)) continue;
    const next = rows.slice(at, at + 4);
    const head = next.findIndex((one) => filled(one) > 1);
    const [header, first] = next.slice(head);
    if (at - from < 2 || !header || !first || hasFigure(header) || !hasFigure(first)) continue;
    yield rows.slice(from, at);
    from = at;
  }
  yield rows.slice(from);
}

/** The header is the first row that is about as wide as the rows below. What is above it are titles. */
function headerAt(rows: Row[]): number {
  const widths = rows.slice(0, 50).map(filled);
  const usual = widths.toSorted((a, b) => a - b)[Math.floor(widths.length * 0.75)] ?? 0;
  const least = usual < 4 ? Math.min(usual, 2) : Math.floor(usual / 2) + 1;
  return Math.max(
    0,
    widths.findIndex((width) => width >= least),
  );
}

export function composeGrid(composer: Composer, given: Row[]): void {
  const rows = given
    .map(({ cells, place }) => ({ place, cells: cells.map(oneLine) }))
    .filter((row) => filled(row) > 0);
  for (const table of tablesIn(rows)) {
    const at = headerAt(table);
    for (const { cells, place } of table.slice(0, at))
      composer.entry(cells.filter(Boolean).join(" "), place);
    const [head, ...body] = tidied(table.slice(at));
    if (head) composer.table(head, body);
  }
}
