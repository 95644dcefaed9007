// What a page paints, from its drawing operations: where each letter is, whether it can be seen, and the thin lines.
// PDF.js's own text has only whole runs, and no colours.
import {
  boxesOf,
  boxOf,
  holds,
  IDENTITY,
  moved,
  NOWHERE,
  overlap,
  rectangleOf,
  times,
  type Box,
  type Matrix,
} from "./geometry.ts";

export interface Glyph {
  text: string;
  /** The middle of its baseline. */
  x: number;
  y: number;
  size: number;
  /** It is drawn with no ink, in the colour of what is behind it, or under a box. */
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

const isWhite = (colour: string): boolean => /^#(f[a-f]){3}$/.test(colour);

const NO_INK = 3;

/** A box is over a letter, or behind all of it. */
const spans = (box: Box, { x, y, size }: Omit<Glyph, "text" | "isUnseen">): boolean =>
  holds(box, x, y + 0.1 * size) && holds(box, x, y + 0.6 * size);

interface Backdrop {
  box: Box;
  colour: string;
  /** The part that is certain to have that colour. */
  solid: Box;
}

type Shown = number | { unicode: string; width: number; isSpace: boolean };

export function inkOf(operations: Operation[], page: Box, nameOf: (code: number) => string): Ink {
  const ink: Ink = { glyphs: [], lines: [], isScan: false };
  const backdrops: Backdrop[] = [];
  const addPicture = (box: Box): number => backdrops.push({ box, colour: "", solid: NOWHERE });
  let state = {
    matrix: IDENTITY,
    fill: "#000000",
    mode: 0,
    size: 0,
    leading: 0,
    rise: 0,
    pen: 1,
    alpha: 1,
    /** Where a fill is certain to cover what is under it. */
    opaque: page,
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
      addPicture(picture);
    }
    [state, spacing] = saved.pop() ?? [state, spacing];
  }

  /** White on the bare page, or blacked out by a bar that was drawn first. */
  function blendsIn(x: number, y: number, size: number): boolean {
    const isBehind = ({ box }: Backdrop): boolean => holds(box, x, y + 1);
    if (isWhite(state.fill)) return !backdrops.some((one) => !isWhite(one.colour) && isBehind(one));
    const { colour, solid = NOWHERE } = backdrops.findLast(isBehind) ?? {};
    return colour === state.fill && solid[3] - solid[1] < 2 * size && spans(solid, { x, y, size });
  }

  function show(shown: Shown[]): void {
    for (const one of shown) {
      const isGap = typeof one === "number";
      const width = ((isGap ? -one : one.width) * state.size * spacing.scale) / 1000;
      if (!isGap && one.unicode.trim()) {
        const [, , c, d, x, y] = times(moved(width / 2, state.rise, cursor), state.matrix);
        const size = Math.hypot(c, d) * Math.abs(state.size);
        const isUnseen =
          state.mode === NO_INK || state.alpha === 0 || (state.mode === 0 && blendsIn(x, y, size));
        ink.glyphs.push({ text: one.unicode, x, y, size, isUnseen });
      }
      const gap = isGap ? 0 : spacing.letter + (one.isSpace ? spacing.word : 0);
      cursor = moved(width + gap * spacing.scale, 0, cursor);
    }
  }

  function paint(how: number, [path]: [ArrayLike<number>?]): void {
    const isFilled = /fill/i.test(nameOf(how));
    const whole = overlap(state.opaque, rectangleOf(path, state.matrix));
    if (/clip/i.test(previous)) state.opaque = whole;
    if (nameOf(how) === "endPath") return;
    const colour = isFilled ? state.fill : "";
    const solid = colour && state.alpha === 1 ? whole : NOWHERE;
    if (solid[3] - solid[1] > 2.5)
      for (const glyph of ink.glyphs) glyph.isUnseen ||= spans(solid, glyph);
    const reach = isFilled || state.pen < 4 ? 0 : state.pen / 2;
    for (const [x1, y1, x2, y2] of boxesOf(path)) {
      const box = boxOf([x1 - reach, y1 - reach, x2 + reach, y2 + reach], state.matrix);
      const [left, bottom, right, top] = box;
      const isLine = top - bottom < 2.5 && right - left > 2.5;
      if (isLine && !isWhite(colour)) ink.lines.push(box);
      else if (!isLine && (isFilled || reach > 0)) backdrops.push({ box, colour, solid });
    }
  }

  function beginForm(by: Matrix | null, bounds: Box | null): void {
    save();
    transform(by ?? IDENTITY);
    // A watermark is such a form, and may set its own opacity back to 1.
    if (state.alpha < 1) state.opaque = NOWHERE;
    else if (bounds) state.opaque = overlap(state.opaque, boxOf(bounds, state.matrix));
  }

  function setGState(entries: [string, unknown][]): void {
    const { ca = state.alpha, BM = "source-over", SMask } = Object.fromEntries(entries);
    state.alpha = Number(ca);
    if (BM !== "source-over" || SMask) state.opaque = NOWHERE;
  }

  const steps: Record<string, (...args: never[]) => unknown> = {
    save,
    restore,
    transform: (...by: Matrix) => transform(by),
    paintFormXObjectBegin: beginForm,
    paintFormXObjectEnd: restore,
    constructPath: paint,
    shadingFill: () => addPicture(page),
    setFillRGBColor: (colour: string) => (state.fill = colour),
    setFillColorN: () => (state.fill = ""),
    setLineWidth: (width: number) => (state.pen = width),
    setGState,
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
