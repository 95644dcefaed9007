// What every reader makes: a text, and its passages.
import { byteLength, clip, oneLine, plural } from "../core/base/text.ts";
import { MOST_PACK_BYTES } from "../core/evidence/offers.ts";
import type { Span } from "../core/evidence/pack.ts";

/** A file that cannot be taken. Its message follows the file's name. */
export class Unreadable extends Error {}

/** A sound file, perhaps, that takes too much to read. */
export class OverLimit extends Unreadable {}

// In characters. A passage should make one point, and be short enough to quote.
export const SHORTEST = 100;
export const LONGEST = 1200;

export type Range = [start: number, end: number];

export interface Extraction {
  text: string;
  spans: Span[];
  notes: string[];
}

/** A passage of a text that is kept as it is, in characters. */
export interface Cut {
  range: Range;
  heading: string | null;
  header?: Range;
}

export const asHeading = (text: string): string | null => clip(oneLine(text), 100) || null;

/** "row 4", or "rows 4-9". */
export const placeOf = (unit: string, first: number, last: number): string =>
  first === last ? `${unit} ${first}` : `${unit}s ${first}-${last}`;

export const leftOut = (count: number, noun: string): string[] =>
  count > 0 ? [`Not read: ${plural(count, noun)}.`] : [];

export function requireWithinLimit(size: number): void {
  if (size > MOST_PACK_BYTES)
    throw new OverLimit("swells past the limit of 100 MB when it is read");
}

/** Cuts at the last line end, sentence end or space that leaves a piece of a fair size. */
export function* pieces(text: string, [from, to]: Range): Generator<Range> {
  for (let start = from; ;) {
    while (start < to && /\s/.test(text.charAt(start))) start++;
    if (start >= to) return;
    const window = text.slice(start, Math.min(to, start + LONGEST));
    const gap = ["\n", ". ", "。", " "]
      .map((mark) => window.lastIndexOf(mark) + 1)
      .find((at) => at > LONGEST / 2);
    const hard = /[\ud800-\udbff]$/.test(window) ? LONGEST - 1 : LONGEST;
    const length = to - start > LONGEST ? (gap ?? hard) : window.length;
    yield [start, start + window.slice(0, length).trimEnd().length];
    start += length;
  }
}

/** For a text that is kept as it is, whose passages are found by their lines. */
export function byLines(text: string, cuts: Iterable<Cut>): Extraction {
  const cursor = { at: 0, byte: 0, line: 1 };
  const moveTo = (at: number): typeof cursor => {
    const passed = text.slice(cursor.at, at);
    cursor.byte += byteLength(passed);
    cursor.line += passed.split("\n").length - 1;
    cursor.at = at;
    return { ...cursor };
  };
  const bytesOf = ([start, end]: Range): Span["header"] => {
    const from =
      start < cursor.at
        ? cursor.byte - byteLength(text.slice(start, cursor.at))
        : cursor.byte + byteLength(text.slice(cursor.at, start));
    return { start: from, end: from + byteLength(text.slice(start, end)) };
  };
  let table: { at: number; bytes: Span["header"] } | undefined;
  const spans = Array.from(cuts, ({ range: [start, end], heading, header }): Span => {
    if (header && table?.at !== header[0]) table = { at: header[0], bytes: bytesOf(header) };
    const [first, last] = [moveTo(start), moveTo(end)];
    const carried = header && start >= header[1] ? table?.bytes : null;
    const place = placeOf("line", first.line, last.line);
    return { start: first.byte, end: last.byte, place, heading, header: carried ?? null };
  });
  return { text, spans, notes: [] };
}

export const IMAGE = "is an image. Send its words as text, or as a PDF that has been through OCR";
export const MARGINS = "Not read: the page header and footer.";
export const TRACKED = "It has tracked changes, and was read as if they were accepted.";

/** Reads a file that is inside another. One that cannot be read has no text, and a note that says why. */
export type ReadPart = (
  name: string,
  bytes: Buffer,
  declaredEncoding?: string,
) => Promise<Extraction>;
