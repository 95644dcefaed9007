// Which letters of a page's runs are struck out, hidden or linked.
import type { Look, Run } from "../runs.ts";
import { holds, type Box } from "./geometry.ts";
import type { Glyph, Ink } from "./ink.ts";

/** A run as PDF.js gives it. */
export interface Item {
  str: string;
  dir: string;
  transform: number[];
  width: number;
}

export interface Link {
  box: Box;
  url: string;
}

/** The letters near a baseline, without going through all of a page's. */
function byHeight(glyphs: Glyph[]): (from: number, to: number) => Glyph[] {
  const rows = new Map<number, Glyph[]>();
  for (const glyph of glyphs) {
    const y = Math.round(glyph.y);
    rows
      .set(y, rows.get(y) ?? [])
      .get(y)
      ?.push(glyph);
  }
  return (from, to) =>
    Array.from(
      { length: Math.min(Math.round(to) - Math.round(from) + 1, 100) },
      (_, up) => rows.get(Math.round(from) + up) ?? [],
    ).flat();
}

/** A line that goes on well past the letters is a chart's or a table's. */
function struckBy([left, bottom, right, top]: Box, near: Glyph[]): Glyph[] {
  const crossed = near.filter(({ x, y, size }) => {
    const height = ((bottom + top) / 2 - y) / size;
    return height > 0.15 && height < 0.55 && left <= x && x <= right;
  });
  const slack = crossed.length > 2 ? 1.2 : 0.5;
  const reaches = (end: number): boolean =>
    crossed.some(({ x, size }) => Math.abs(x - end) < size * slack);
  return reaches(left) && reaches(right) ? crossed : [];
}

/** Where one run is written over another, those of the letters, as they were drawn, that spell it. */
function spelling(run: string, glyphs: Glyph[]): Glyph[] | null {
  const [letters, drawn] = [run.replace(/\s/g, ""), glyphs.map(({ text }) => text).join("")];
  const at = drawn.length === glyphs.length ? drawn.indexOf(letters) : -1;
  return at < 0 ? null : glyphs.slice(at, at + letters.length);
}

const SMALLEST_SEEN = 1.5;

/** Gives the runs that an item is made of. */
export function looksOn(ink: Ink, links: Link[]): (item: Item) => Run[] {
  const between = byHeight(ink.glyphs);
  const looks = new Map<Glyph, Look>();
  const add = (glyphs: Glyph[], look: Look): void =>
    glyphs.forEach((glyph) => looks.set(glyph, { ...looks.get(glyph), ...look }));
  for (const line of ink.lines)
    add(struckBy(line, between(line[1] - 30, line[3])), { struck: true });
  for (const { box, url } of links) {
    const inside = between(box[1] - 2, box[3]).filter(({ x, y }) => holds(box, x, y + 2));
    add(inside, { link: url });
  }
  // Where all is drawn with no ink, it is the text of a picture.
  const unseen = ink.glyphs.filter(({ isUnseen }) => isUnseen);
  if (!ink.isScan && unseen.length < ink.glyphs.length) add(unseen, { hidden: true });

  return ({ str, dir, width, transform: [, skew = 0, c = 0, d = 0, left = 0, y = 0] }) => {
    if (Math.hypot(c, d) < SMALLEST_SEEN && ink.glyphs.some(({ size }) => size > 4))
      return [{ text: str, hidden: true }];
    if (looks.size === 0 || Math.abs(skew) > 0.01) return [{ text: str }];
    const there = between(y - 0.5, y + 0.5).filter(({ x }) => left <= x && x <= left + width);
    const own = spelling(str, there) ?? there;
    own.sort((a, b) => (dir === "rtl" ? b.x - a.x : a.x - b.x));
    // A ligature is one glyph and several letters.
    const ofLetters = own.flatMap((one) => Array.from(one.text.normalize("NFKC"), () => one));
    const letters = str.match(/\s*\S\s*/gu) ?? [];
    const widths = letters.map((letter) => Array.from(letter.trim().normalize("NFKC")).length);
    const stretch = ofLetters.length / widths.reduce((sum, one) => sum + one, 0);
    let at = 0;
    return letters.map((text, index) => {
      const glyph = ofLetters[Math.floor(at * stretch)];
      at += widths[index] ?? 1;
      return { text, ...(glyph && looks.get(glyph)) };
    });
  };
}
