// Positions, boxes and paths on a page.

export type Matrix = [number, number, number, number, number, number];
export type Box = [left: number, bottom: number, right: number, top: number];

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

export const times = ([a, b, c, d, e, f]: Matrix, [g, h, i, j, k, l]: Matrix): Matrix => [
  a * g + b * i,
  a * h + b * j,
  c * g + d * i,
  c * h + d * j,
  e * g + f * i + k,
  e * h + f * j + l,
];

export const moved = (x: number, y: number, from: Matrix): Matrix =>
  times([1, 0, 0, 1, x, y], from);

export function boxOf([left, bottom, right, top]: Box, matrix: Matrix): Box {
  const [, , , , x1, y1] = moved(left, bottom, matrix);
  const [, , , , x2, y2] = moved(right, top, matrix);
  return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
}

/** PDF.js's codes for the steps of a path, by how many numbers follow each. A move is the first. */
const OPERANDS = [2, 2, 6, 4, 0];

/** One box for each stroke of the pen, since a path may strike out many words. */
export function boxesOf(path: ArrayLike<number> = []): Box[] {
  const boxes: Box[] = [];
  for (let at = 0; at < path.length; at += 1 + (OPERANDS[path[at] ?? 4] ?? 0)) {
    const count = OPERANDS[path[at] ?? 4] ?? 0;
    const [x = 0, y = 0] = [path[at + count - 1], path[at + count]];
    const [left = x, bottom = y, right = x, top = y] = (path[at] === 0 ? null : boxes.pop()) ?? [];
    if (count === 0) boxes.push([left, bottom, right, top]);
    else boxes.push([Math.min(left, x), Math.min(bottom, y), Math.max(right, x), Math.max(top, y)]);
  }
  return boxes;
}

export const holds = ([left, bottom, right, top]: Box, x: number, y: number): boolean =>
  left <= x && x <= right && bottom <= y && y <= top;

export const overlap = (a: Box, b: Box): Box => [
  Math.max(a[0], b[0]),
  Math.max(a[1], b[1]),
  Math.min(a[2], b[2]),
  Math.min(a[3], b[3]),
];

/** It holds no point. */
export const NOWHERE: Box = [1, 1, 0, 0];

/** The box that a path fills from corner to corner, if it is one upright rectangle. */
export function rectangleOf(path: ArrayLike<number> = [], matrix: Matrix): Box {
  const [box, another] = path.length <= 16 ? boxesOf(path) : [];
  if (!box || another || matrix[1] !== 0 || matrix[2] !== 0) return NOWHERE;
  const [left, bottom, right, top] = box;
  const corners = new Set<string>();
  for (let at = 0; at + 2 < path.length; at += 3) {
    const [step = 0, x, y] = [path[at], path[at + 1], path[at + 2]];
    if (OPERANDS[step] !== 2 || (x !== left && x !== right) || (y !== bottom && y !== top))
      return NOWHERE;
    corners.add(`${x} ${y}`);
  }
  return corners.size === 4 ? boxOf(box, matrix) : NOWHERE;
}
