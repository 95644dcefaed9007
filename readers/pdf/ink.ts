// What a page paints, from its drawing operations: where each letter is, whether it can be seen, and the thin lines.
// PDF.js's own text has only whole runs, and no colours.

export type Matrix = [number, number, number, number, number, number];
export type Box = [left: number, bottom: number, right: number, top: number];

export interface Glyph {
  text: string;
  /** The middle of its baseline. */
  x: number;
  y: number;
  size: number;
  /** It is drawn with no ink, or white on the bare page. */
  isUnseen: boolean;
}

export interface Ink {
  glyphs: Glyph[];
  /** Those that run across the page. */
  lines: Box[];
  /** A picture fills most of it, as on a scan, whose recognised text is drawn with no ink. */
  isScan: boolean;
}

/** An operation's name and its arguments. */
export type Operation = [name: string, args: never[]];

const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

const times = ([a, b, c, d, e, f]: Matrix, [g, h, i, j, k, l]: Matrix): Matrix => [
  a * g + b * i,
  a * h + b * j,
  c * g + d * i,
  c * h + d * j,
  e * g + f * i + k,
  e * h + f * j + l,
];

const moved = (x: number, y: number, from: Matrix): Matrix => times([1, 0, 0, 1, x, y], from);

function boxOf([left, bottom, right, top]: Box, matrix: Matrix): Box {
  const [, , , , x1, y1] = moved(left, bottom, matrix);
  const [, , , , x2, y2] = moved(right, top, matrix);
  return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
}

/** PDF.js's codes for the steps of a path, by how many numbers follow each. A move is the first. */
const OPERANDS = [2, 2, 6, 4, 0];

/** One box for each stroke of the pen, since a path may strike out many words. */
function boxesOf(path: ArrayLike<number> = []): Box[] {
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

const isWhite = (colour: string): boolean => /^#(f[a-f]){3}$/.test(colour);

const NO_INK = 3;

type Shown = number | { unicode: string; width: number; isSpace: boolean };

export function inkOf(operations: Operation[], page: Box, nameOf: (code: number) => string): Ink {
  const ink: Ink = { glyphs: [], lines: [], isScan: false };
  /** What white letters can be seen on. */
  const backdrops: Box[] = [];
  let state = {
    matrix: IDENTITY,
    fill: "",
    mode: 0,
    size: 0,
    leading: 0,
    rise: 0,
    pen: 1,
    alpha: 1,
  };
  let spacing = { letter: 0, word: 0, scale: 1 };
  const saved: [typeof state, typeof spacing][] = [];
  let [line, cursor] = [IDENTITY, IDENTITY];
  let previous = "";

  const newLine = (x: number, y: number): void => void (cursor = line = moved(x, y, line));
  const transform = (by: Matrix): void => void (state.matrix = times(by, state.matrix));
  const save = (): void => void saved.push([{ ...state }, { ...spacing }]);

  function restore(): void {
    // Pictures are left out of the operations, which leaves only the step that placed one.
    if (previous === "transform") {
      const picture = boxOf([0, 0, 1, 1], state.matrix);
      const area = ([left, bottom, right, top]: Box): number => (right - left) * (top - bottom);
      ink.isScan ||= area(picture) > area(page) / 2;
      backdrops.push(picture);
    }
    [state, spacing] = saved.pop() ?? [state, spacing];
  }

  function show(shown: Shown[]): void {
    for (const one of shown) {
      const isGap = typeof one === "number";
      const width = ((isGap ? -one : one.width) * state.size * spacing.scale) / 1000;
      if (!isGap && one.unicode.trim()) {
        const [, , c, d, x, y] = times(moved(width / 2, state.rise, cursor), state.matrix);
        const size = Math.hypot(c, d) * Math.abs(state.size);
        const isBlank = isWhite(state.fill) && state.mode === 0;
        const isUnseen =
          state.mode === NO_INK ||
          state.alpha === 0 ||
          (isBlank && !backdrops.some((box) => holds(box, x, y + 1)));
        ink.glyphs.push({ text: one.unicode, x, y, size, isUnseen });
      }
      const gap = isGap ? 0 : spacing.letter + (one.isSpace ? spacing.word : 0);
      cursor = moved(width + gap * spacing.scale, 0, cursor);
    }
  }

  function paint(how: number, [path]: [ArrayLike<number>?]): void {
    const isFilled = /fill/i.test(nameOf(how));
    if (nameOf(how) === "endPath" || (isFilled && isWhite(state.fill))) return;
    const reach = isFilled || state.pen < 4 ? 0 : state.pen / 2;
    for (const [x1, y1, x2, y2] of boxesOf(path)) {
      const box = boxOf([x1 - reach, y1 - reach, x2 + reach, y2 + reach], state.matrix);
      const [left, bottom, right, top] = box;
      if (top - bottom < 2.5 && right - left > 2.5) ink.lines.push(box);
      else if (isFilled || reach > 0) backdrops.push(box);
    }
  }

  const steps: Record<string, (...args: never[]) => unknown> = {
    save,
    restore,
    transform: (...by: Matrix) => transform(by),
    paintFormXObjectBegin: (by: Matrix | null) => [save(), transform(by ?? IDENTITY)],
    paintFormXObjectEnd: restore,
    constructPath: paint,
    shadingFill: () => backdrops.push(page),
    setFillRGBColor: (colour: string) => (state.fill = colour),
    setFillColorN: () => (state.fill = ""),
    setLineWidth: (width: number) => (state.pen = width),
    setGState: (entries: [string, number][]) =>
      (state.alpha = new Map(entries).get("ca") ?? state.alpha),
    beginText: () => (cursor = line = IDENTITY),
    setTextMatrix: (to: Matrix) => (cursor = line = [...to]),
    moveText: newLine,
    setLeadingMoveText: (x: number, y: number) => [(state.leading = -y), newLine(x, y)],
    nextLine: () => newLine(0, -state.leading),
    setLeading: (by: number) => (state.leading = by),
    setFont: (_: string, size: number) => (state.size = size),
    setTextRise: (by: number) => (state.rise = by),
    setTextRenderingMode: (mode: number) => (state.mode = mode),
    setCharSpacing: (by: number) => (spacing.letter = by),
    setWordSpacing: (by: number) => (spacing.word = by),
    setHScale: (percent: number) => (spacing.scale = percent / 100),
    showText: show,
  };
  for (const [name, args] of operations) {
    steps[name]?.(...args);
    previous = name;
  }
  return ink;
}
