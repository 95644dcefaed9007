// Source code, YAML, logs and JSON: cut where the nesting is shallowest, and say what a passage is inside of.
import { visit } from "jsonc-parser";
import {
  asHeading,
  byLines,
  LONGEST,
  pieces,
  SHORTEST,
  type Cut,
  type Extraction,
} from "../extraction.ts";

/** A place where a passage may begin. */
interface Seam {
  at: number;
  depth: number;
  inside: string;
}

/** `findSeams` reports them in order. Only those within one passage's reach are held. */
function cutAtSeams(text: string, findSeams: (found: (seam: Seam) => void) => void): Extraction {
  const cuts: Cut[] = [];
  let from: Seam = { at: 0, depth: 0, inside: "" };
  let ahead: Seam[] = [];
  function cutAt(next: Seam): void {
    for (const range of pieces(text, [from.at, next.at]))
      cuts.push({ range, heading: asHeading(from.inside) });
    from = next;
    ahead = ahead.filter(({ at }) => at > next.at);
  }
  function found(seam: Seam): void {
    while (seam.at - from.at > LONGEST) {
      const fair = ahead.filter(({ at }) => at - from.at >= SHORTEST);
      cutAt(fair.reduce((best, one) => (one.depth <= best.depth ? one : best), fair[0] ?? seam));
    }
    // A passage that began inside something ends with it, or its heading would not hold.
    if (Math.floor(seam.depth) < Math.floor(from.depth) && seam.at - from.at >= SHORTEST)
      cutAt(seam);
    if (seam.at > from.at) ahead.push(seam);
  }
  findSeams(found);
  const end = { at: text.length, depth: 0, inside: "" };
  found(end);
  cutAt(end);
  return byLines(text, cuts);
}

const CLOSING = /^([)\]}]|end\b|<\/)/;
const COMMENT = /^(#|\/\/|\/?\*|@|--|;)/;

export const readCode = (text: string): Extraction =>
  cutAtSeams(text, (found) => {
    const open: { indent: number; line: string }[] = [];
    let [ended, afterComment] = [0, false];
    for (const { index, 0: whole } of text.matchAll(/^[^\n]+/gm)) {
      const line = whole.trimStart();
      if (!line) continue;
      const indent = whole.length - line.length;
      const apart = index - ended > 1;
      ended = index + whole.length;
      if (CLOSING.test(line)) continue;
      while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
      // Of two lines at one depth, the better seam follows a blank line, and the worse a comment.
      const depth = open.length + (apart ? 0 : afterComment ? 0.6 : 0.3);
      const inside = open.slice(0, 2).map((outer) => outer.line);
      found({ at: index, depth, inside: inside.join(" > ") });
      afterComment = COMMENT.test(line);
      if (!afterComment)
        open.push({ indent, line: line.slice(0, 60).replace(/[\s:{(]+$|[\ud800-\udbff]$/, "") });
    }
  });

const DEEPEST = 6;

const pathInWords = (path: (string | number)[]): string =>
  path
    .map((key, at) => (typeof key === "number" ? `[${key}]` : `${at > 0 ? "." : ""}${key}`))
    .join("");

/** A passage's heading is the path of the value that it begins with. */
export const readJson = (text: string): Extraction =>
  cutAtSeams(text, (found) => {
    const seam = (at: number, path: (string | number)[]): void =>
      found({ at, depth: path.length, inside: pathInWords(path).toWellFormed() });
    /** False keeps the parser from reporting what is inside. */
    const value = (at: number, path: (string | number)[]): boolean => {
      if (typeof path.at(-1) === "number") seam(at, path);
      return path.length < DEEPEST;
    };
    visit(text, {
      onObjectProperty: (key, at, _length, _line, _column, path) => seam(at, [...path(), key]),
      onObjectBegin: (at, _length, _line, _column, path) => value(at, path()),
      onArrayBegin: (at, _length, _line, _column, path) => value(at, path()),
      onLiteralValue: (_value, at, _length, _line, _column, path) => void value(at, path()),
    });
  });
