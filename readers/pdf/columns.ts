// Finds the tables of a page, and its columns of prose, by where their pieces stand. What is in doubt is left as it is drawn.
import { countWords } from "../../core/base/text.ts";
import { gapBetween, type Piece } from "./pieces.ts";

/** Pieces at about one height. A cell of one line may stand between the two lines of its neighbour. */
type Band = Piece[];

interface Column {
  left: number;
  right: number;
  pieces: Piece[];
}

export type Found = { pieces: Piece[] } & ({ rows: string[][] } | { prose: Piece[][] });

function bandsOf(pieces: Piece[]): Band[] {
  const bands: Band[] = [];
  for (const piece of pieces.toSorted((a, b) => b.y - a.y)) {
    const above = bands.at(-1)?.at(-1);
    if (above && above.y - piece.y < Math.min(piece.size, above.size) * 0.75)
      bands.at(-1)?.push(piece);
    else bands.push([piece]);
  }
  return bands;
}

const overlaps = (a: Omit<Column, "pieces">, b: Omit<Column, "pieces">): boolean =>
  gapBetween(a, b) < 0;

/** False if a piece runs over two columns, or two stand side by side in one. */
function fits(columns: Column[], band: Band): boolean {
  return (
    band.every((piece) => columns.filter((column) => overlaps(column, piece)).length < 2) &&
    columns.every((column) => {
      const [one, ...others] = band.filter((piece) => overlaps(column, piece));
      return others.every((other) => one && overlaps(one, other));
    })
  );
}

function widen(columns: Column[], band: Band): void {
  for (const piece of band) {
    const column = columns.find((one) => overlaps(one, piece));
    if (!column) columns.push({ left: piece.left, right: piece.right, pieces: [piece] });
    else {
      column.left = Math.min(column.left, piece.left);
      column.right = Math.max(column.right, piece.right);
      column.pieces.push(piece);
    }
  }
}

function columnsOf(bands: Band[]): Column[] {
  const columns: Column[] = [];
  for (const band of bands) widen(columns, band);
  return columns.toSorted((a, b) => a.left - b.left);
}

const isSplit = (band: Band): boolean => band.some((piece) => !overlaps(piece, band[0] as Piece));

const dropTo = (above: Band, below: Band): number =>
  ((above.at(-1)?.y ?? 0) - (below[0]?.y ?? 0)) / (below[0]?.size || 1);

/** It is closer to the line above than rows are to each other, so it is the rest of a cell. */
const isWrapped = (band: Band, drop: number, pitch: number): boolean =>
  drop < 1.4 && drop < pitch * 0.9 && !band.some(isFigure);

/** The bands from `first` on that keep to the same columns, with no empty line or paragraph between them. */
function regionAt(bands: Band[], first: number): Band[] {
  const columns: Column[] = [];
  let [end, pitch] = [first, 0];
  for (let at = first; at < bands.length; at++) {
    const [above, band] = [bands[at - 1] ?? [], bands[at] as Band];
    const drop = at > first ? dropTo(above, band) : 0;
    const room = isSplit(band) ? Math.max(pitch * 1.7, 2.2) : pitch * 1.25;
    const isParagraph =
      !isSplit(band) && columns.every(({ left }) => (band[0]?.left ?? 0) < left - 2);
    if (!fits(columns, band) || isParagraph || drop > (at > first + 1 ? Math.min(room, 4) : 4))
      break;
    widen(columns, band);
    if (isSplit(band) || (end === at && isWrapped(band, drop, pitch))) end = at + 1;
    pitch = Math.max(pitch, drop);
  }
  const region = bands.slice(first, end);
  const [top = 0, ...drops] = region.slice(1).map((band, at) => dropTo(region[at] ?? [], band));
  // A line that stands well apart from the rest is not their header.
  return top > 2.2 && top > Math.max(...drops) * 1.4 ? [] : region;
}

export const isFigure = ({ text }: Piece): boolean => /\d/.test(text) && !/\p{L}{4}/u.test(text);

const most = (pieces: Piece[], holds: (piece: Piece) => boolean): boolean =>
  pieces.filter(holds).length * 2 > pieces.length;

/** Scripts that have no spaces take about three characters to a word. */
const isLong = ({ text }: Piece): boolean =>
  countWords(text) > 3 || /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{P}]{12}/u.test(text);

/** Its sentences run on from line to line. */
function flows({ pieces }: Column): boolean {
  const runOn = pieces.filter(
    ({ text }, at) =>
      /^[\p{Ll}\p{Lo}]/u.test(text) && /[^.:;!?。]$/.test(pieces[at - 1]?.text ?? ""),
  );
  return most(pieces, isLong) && runOn.length * 3 >= pieces.length;
}

/** The bands in groups, each of which is all drawn before the next begins. */
function drawnTogether(bands: Band[]): Band[][] {
  const earliest = bands.map((band) => Math.min(...band.map(({ drawn }) => drawn)));
  const groups: Band[][] = [];
  let latest = -1;
  bands.forEach((band, at) => {
    if (latest < Math.min(...earliest.slice(at))) groups.push([]);
    groups.at(-1)?.push(band);
    latest = Math.max(latest, ...band.map(({ drawn }) => drawn));
  });
  return groups;
}

/** A header that is set to the left may not reach its figures, which are set to the right. Null if it is unclear whose it is. */
function withHeadersJoined(columns: Column[], head: Band): Column[] | null {
  const isHead = (piece: Piece): boolean => head.includes(piece);
  // A header alone, a body alone, or both.
  const kinds = columns
    .map(({ pieces }) => (pieces.every(isHead) ? "h" : pieces.some(isHead) ? "-" : "b"))
    .join("");
  if (!/^(b*(-|hb)+|(-|bh|hb)+|b*[-h]+)$/.test(kinds)) return null;
  const joined = [...columns];
  for (const { index } of [
    ...kinds.matchAll(/^b*(-|hb)+$/.test(kinds) ? /hb/g : /hb|bh/g),
  ].toReversed()) {
    const [a, b] = joined.slice(index) as [Column, Column];
    joined.splice(index, 2, { left: a.left, right: b.right, pieces: [...a.pieces, ...b.pieces] });
  }
  return joined;
}

/** Its pieces share a left edge, a right edge or a middle, as a chart's labels do not. */
function isAligned({ pieces }: Column): boolean {
  const last = pieces.at(-1) as Piece;
  const edges = ({ left, right }: Piece): number[] => [left, right, (left + right) / 2];
  return edges(last).some((edge, at) =>
    most(pieces, (piece) => Math.abs((edges(piece)[at] ?? 0) - edge) < last.size * 0.5),
  );
}

/** A last cell may run on to further lines, which are drawn after all the rest of its row. */
function withWrappedLines(groups: Band[][]): Band[][] {
  const drops = groups.map(([band = []], at) =>
    at ? dropTo(groups[at - 1]?.at(-1) ?? [], band) : 0,
  );
  const pitch = Math.min(...drops.filter((_, at) => at > 0 && groups[at]?.some(isSplit)));
  const rows: Band[][] = [];
  groups.forEach((group, at) => {
    const goesOn = at > 0 && !group.some(isSplit) && isWrapped(group.flat(), drops[at] ?? 0, pitch);
    rows.push(goesOn ? [...(rows.pop() ?? []), ...group] : group);
  });
  return rows;
}

function tableOf(bands: Band[], groups: Band[][], found: Column[]): string[][] | null {
  const [head = [], labels] = [bands[0], found[0]?.pieces ?? []];
  // It goes on from an earlier page, or its first row is like any other.
  const hasNoHeader =
    head.some(isFigure) && head.includes(labels[0] as Piece) && found.every(isAligned);
  const columns = withHeadersJoined(found, head) ?? (hasNoHeader ? found : null);
  if (!columns || columns.length < 2) return null;
  const isDrawnByRow = groups.length > 2;
  const hasFigures = columns.some(({ pieces }) => pieces.length > 2 && most(pieces, isFigure));
  const isRegular = found.every((column) => column.pieces.length > 1 && isAligned(column));
  const hasProse = found.some((column) => most(column.pieces, isLong) && flows(column));
  const hasList = found.some(({ pieces }) =>
    most(pieces, ({ text }) => /^[•◦▪●○■] ?\S/.test(text)),
  );
  // Lists that stand side by side are not drawn by row either.
  if (!isDrawnByRow && (!hasFigures || !isRegular || hasProse || hasList)) return null;
  const cellsOf = (pieces: Piece[]): Piece[][] =>
    columns.map((column) => pieces.filter((piece) => overlaps(column, piece)));
  const rows = withWrappedLines(groups).flatMap((group) => {
    const cells = cellsOf(group.flat());
    const isOneRow = isDrawnByRow && cells.every((cell) => cell.filter(isFigure).length < 2);
    return isOneRow ? [cells] : group.map(cellsOf);
  });
  const texts = rows.map((cells) => cells.map((cell) => cell.map(({ text }) => text).join(" ")));
  const filled = texts.flat().filter(Boolean).length;
  const isFull = filled * 3 > texts.length * columns.length;
  return isFull && texts.filter((cells) => cells.filter(Boolean).length > 1).length > 2
    ? texts
    : null;
}

/** Split where the page goes back up, as it does for another column. */
function blocksOf(pieces: Piece[]): Piece[][] {
  const blocks: Piece[][] = [];
  for (const piece of pieces.toSorted((a, b) => a.drawn - b.drawn)) {
    const last = blocks.at(-1)?.at(-1);
    if (last && piece.y - last.y < piece.size * 8) blocks.at(-1)?.push(piece);
    else blocks.push([piece]);
  }
  return blocks;
}

/** A page with more is a map or a chart. */
const MOST_PIECES = 5000;

export function findColumns(all: Piece[], isBlock = false): Found[] {
  const bands = all.length > MOST_PIECES ? [] : bandsOf(all);
  const found: Found[] = [];
  for (let at = 0; at < bands.length; at++) {
    const region = isSplit(bands[at] as Band) ? regionAt(bands, at) : [];
    if (region.filter(isSplit).length < 3) continue;
    const [columns, groups, pieces] = [columnsOf(region), drawnTogether(region), region.flat()];
    const isProse = columns.every(flows) && groups.every(({ length }) => length === 1);
    const rows = isProse ? null : tableOf(region, groups, columns);
    if (isProse) found.push({ pieces, prose: columns.map((column) => column.pieces) });
    else if (rows) found.push({ pieces, rows });
    // Without its header, the rest would read as a table of other columns.
    const [head = [], ...body] = region;
    const isHeaded = !head.some(isFigure) && body.every(({ length }) => length < head.length);
    if (isProse || rows || isHeaded || groups.length < 3) at += region.length - 1;
  }
  if (isBlock) return found;
  // A table in one column of a page stands level with the prose of the other.
  const taken = new Set(found.flatMap(({ pieces }) => pieces));
  const blocks = blocksOf(all.filter((piece) => !taken.has(piece)));
  return [...found, ...(blocks.length > 1 ? blocks : []).flatMap((one) => findColumns(one, true))];
}

/** A form that was printed from a spreadsheet is drawn in no useful order. With no columns of prose, it can be read from the top. */
export function inReadingOrder(pieces: Piece[], found: Found[]): Piece[] {
  const jumps = pieces.filter(({ y, size }, at) => y - (pieces[at - 1]?.y ?? y) > size * 8);
  if (jumps.length < 2 || !found.some((one) => "rows" in one)) return pieces;
  const bands = bandsOf(pieces);
  if (bands.some((band) => isSplit(band) && band.some(({ text }) => countWords(text) > 5)))
    return pieces;
  return bands.flatMap((band) => band.toSorted((a, b) => a.left - b.left));
}
