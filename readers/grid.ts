// A sheet of cells as people fill one in: titles above the header, empty rows, and several tables.
import { oneLine } from "../core/base/text.ts";
import type { Composer, Row, TableBody } from "./composer.ts";
import { spreadAcross } from "./tables.ts";

const filled = ({ cells }: Row): number => cells.filter(Boolean).length;

const hasFigure = ({ cells }: Row): boolean => cells.some((cell) => /^\P{L}*\d\P{L}*$/u.test(cell));

/** Leaves out the columns that are empty throughout. */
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
    if (touch(before, row) || hasFigure(row) || !hasFigure(before)) continue;
    const next = rows.slice(at, at + 4);
    const head = next.findIndex((one) => filled(one) > 1);
    const [header, first] = next.slice(head);
    if (at - from < 2 || !header || !first || hasFigure(header) || !hasFigure(first)) continue;
    yield rows.slice(from, at);
    from = at;
  }
  yield rows.slice(from);
}

/** Such as "Account:, 12345". */
const isLabelled = (row: Row): boolean =>
  hasFigure(row) || row.cells.some((cell) => cell.endsWith(":"));

const touch = (above: Row, below: Row): boolean => below.place[1] === above.place[1] + 1;

/** The header is the first row that is about as wide as the rows below. What is above it are titles. */
function headerAt(rows: Row[]): number {
  const widths = rows.slice(0, 50).map(filled);
  const usual = widths.toSorted((a, b) => a - b)[Math.floor(widths.length * 0.75)] ?? 0;
  const least = usual < 4 ? Math.min(usual, 2) : Math.floor(usual / 2) + 1;
  const first = Math.max(
    0,
    widths.findIndex((width) => width >= least),
  );
  // A title may be nearly as wide. Then wider words follow it, and it stands apart from them or they from the figures.
  const wider = widths.findIndex((width, at) => at > first && width > (widths[first] ?? 0));
  const [title, header, below] = [rows[wider - 1], rows[wider], rows[wider + 1]];
  if (!title || !header || !below || hasFigure(header) || wider > first + 8) return first;
  const isApart = !touch(title, header) || rows.slice(first, wider).every(isLabelled);
  return isApart || (wider === first + 1 && hasFigure(below)) ? wider : first;
}

/** Labels over groups of columns, such as Q1 and Q2, join the header that they stand on. */
function withGroups(header: Row, above: Row | undefined): Row {
  if (!above || filled(above) < 2 || !touch(above, header)) return header;
  const [first, second] = above.cells;
  const isTitle = first && second && first !== header.cells[0];
  if (isTitle || above.cells.some((cell) => cell.endsWith(":"))) return header;
  let group = "";
  const cells = header.cells.map((cell, at) => {
    group = above.cells[at] || group;
    return cell && group && group !== cell ? `${group}: ${cell}` : cell;
  });
  return { ...header, cells };
}

/** A table of more rows is written as it comes, and so keeps its empty columns. */
const LONG = 2000;

/** As many rows as it takes to tell that another table has begun. */
const HELD_BACK = 6;

export class Grid {
  readonly #composer: Composer;
  #rows: Row[] = [];
  /** The long table that the first of those rows belong to. */
  #begun: TableBody | null = null;

  constructor(composer: Composer) {
    this.#composer = composer;
  }

  #write(rows: Row[], goesOn: boolean): void {
    let body = rows.map(spreadAcross);
    if (!this.#begun) {
      const at = headerAt(rows);
      for (const { cells, place } of rows.slice(0, at))
        this.#composer.entry(cells.filter(Boolean).join(" "), place);
      const table = body.slice(at).map((row, down) => (down ? row : withGroups(row, rows[at - 1])));
      const [head, ...below] = goesOn ? table : tidied(table);
      if (!head) return;
      [this.#begun, body] = [this.#composer.table(head), below];
    }
    body.forEach(this.#begun.add);
    if (goesOn) return;
    this.#begun.end();
    this.#begun = null;
  }

  add(given: Row): void {
    const row = { ...given, cells: given.cells.map(oneLine) };
    if (filled(row) === 0 || this.#rows.push(row) < 2 * LONG) return;
    const tables = [...tablesIn(this.#rows)];
    this.#rows = tables.pop() ?? [];
    for (const table of tables) this.#write(table, false);
    if (this.#rows.length > LONG)
      this.#write(this.#rows.splice(0, this.#rows.length - HELD_BACK), true);
  }

  end(): void {
    for (const table of tablesIn(this.#rows)) this.#write(table, false);
  }
}

export function composeGrid(composer: Composer, rows: Row[]): void {
  const grid = new Grid(composer);
  for (const row of rows) grid.add(row);
  grid.end();
}
