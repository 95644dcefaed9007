import { byteLength } from "./text.ts";

/** A passage's place in its item's text, in UTF-8 bytes. */
export interface Span {
  start: number;
  end: number;
  locator: string;
}

type Range = [start: number, end: number];

// In characters. A passage should make one point, and be short enough to quote.
const SHORTEST = 100;
const LONGEST = 1200;

const HEADING = /^(#{1,6} .*|.*\r?\n[=~-]{3,})$/;

function* paragraphs(text: string): Generator<Range> {
  let open: Range | null = null;
  let breaks = 0;
  for (const match of text.matchAll(/\n|\S[^\n]*/g)) {
    if (match[0] === "\n") {
      breaks++;
      continue;
    }
    const end = match.index + match[0].trimEnd().length;
    if (open && breaks < 2) open[1] = end;
    else {
      if (open) yield open;
      open = [match.index, end];
    }
    breaks = 0;
  }
  if (open) yield open;
}

/** Cuts at the last line end, sentence end or space that leaves a piece of a fair size. */
function* pieces(text: string, [from, to]: Range): Generator<Range> {
  let start = from;
  while (to - start > LONGEST) {
    const window = text.slice(start, start + LONGEST);
    const gap = ["\n", ". ", "。", " "]
      .map((mark) => window.lastIndexOf(mark) + 1)
      .find((at) => at > LONGEST / 2);
    const length = gap ?? (/[\ud800-\udbff]$/.test(window) ? LONGEST - 1 : LONGEST);
    yield [start, start + window.slice(0, length).trimEnd().length];
    start += length;
    while (start < to && /\s/.test(text.charAt(start))) start++;
  }
  if (start < to) yield [start, to];
}

/** Headings and scraps join what follows them. A heading never joins a full passage before it. */
function joined(text: string): Range[] {
  const ranges: Range[] = [];
  let wantsMore = false;
  for (const paragraph of paragraphs(text)) {
    for (const [start, end] of pieces(text, paragraph)) {
      const last = ranges.at(-1);
      const joins = last !== undefined && wantsMore && end - last[0] <= LONGEST + SHORTEST;
      const range: Range = joins ? last : [start, end];
      if (joins) range[1] = end;
      else ranges.push(range);
      wantsMore = end - range[0] < SHORTEST || HEADING.test(text.slice(start, end));
    }
  }
  return ranges;
}

/** Splits text along its paragraphs. Everything but white space ends up in exactly one passage. */
export function splitPassages(text: string): Span[] {
  const cursor = { at: 0, byte: 0, line: 1 };
  const moveTo = (at: number): typeof cursor => {
    const passed = text.slice(cursor.at, at);
    cursor.byte += byteLength(passed);
    cursor.line += passed.split("\n").length - 1;
    cursor.at = at;
    return { ...cursor };
  };
  return joined(text).map(([start, end]) => {
    const [first, last] = [moveTo(start), moveTo(end)];
    const locator =
      first.line === last.line ? `line ${first.line}` : `lines ${first.line}-${last.line}`;
    return { start: first.byte, end: last.byte, locator };
  });
}
