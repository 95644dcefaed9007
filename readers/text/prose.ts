// Plain text, Markdown and reStructuredText: a passage for each paragraph, under its heading.
import {
  asHeading,
  byLines,
  LONGEST,
  pieces,
  SHORTEST,
  type Cut,
  type Extraction,
  type Range,
} from "../extraction.ts";

const FENCE = /^ {0,3}(```|~~~)/;

const HASHED = /^#{1,6} +(.{1,200}?)[ #]*$/;
const RULE = /^([=~^"'*+#-])\1{2,}$/;

/** The header of a Markdown table, a grid table or a simple table, down to the rule beneath it. */
const TABLE_HEADERS = [
  /^.*\|.*\r?\n[ :|-]*(?:-[ :]*\||\|[ :]*-)[ :|-]*$/m,
  /^ *\+-[+-]*\r?\n(?: *\|.*\r?\n){1,5} *\+=[+=]*$/m,
  /^ *=+(?: +=+)+\r?\n(?:.*\r?\n){1,3}? *=+(?: +=+)+$/m,
];

interface Paragraph {
  range: Range;
  /** Set if the paragraph is a heading and no more. */
  title?: string;
  fenced: boolean;
}

/** The lines that are not blank, each with whether a blank one came before it. */
function* lines(text: string): Generator<{ line: string; at: number; apart: boolean }> {
  let apart = true;
  for (let at = 0; at < text.length;) {
    const end = (text.indexOf("\n", at) + 1 || text.length + 1) - 1;
    const line = text.slice(at, end).trimEnd();
    if (line) yield { line, at, apart };
    apart = !line;
    at = end + 1;
  }
}

function* paragraphs(text: string): Generator<Paragraph> {
  let open: Paragraph | undefined;
  let fence: string | undefined;
  /** The open paragraph's first lines, apart from a rule above them. */
  let first: string[] = [];
  for (const { line, at, apart } of lines(text)) {
    const hashed = fence || line.length > 210 ? undefined : HASHED.exec(line)?.[1];
    const isRule = !fence && line.length < 500 && RULE.test(line);
    if (!open || apart || hashed || open.title) {
      if (open) yield open;
      open = { range: [at, at], title: hashed, fenced: fence !== undefined };
      first = [];
    }
    open.range[1] = at + line.length;
    if (isRule && first.length === 1 && (first[0] ?? "").length <= 200) open.title = first[0];
    if (first.length < 2 && !(isRule && first.length === 0)) first.push(line);
    // A row of tildes is a rule if it is under a title.
    const mark = open.title ? undefined : FENCE.exec(line)?.[1];
    if (mark && !fence && !(isRule && line.length > 3) && !line.includes(mark, 6)) fence = mark;
    else if (mark === fence) fence = undefined;
  }
  if (open) yield open;
}

function headerIn(text: string, [start, end]: Range): Range | undefined {
  if (end - start <= LONGEST) return undefined;
  const top = text.slice(start, start + LONGEST / 2);
  const found = TABLE_HEADERS.map((pattern) => pattern.exec(top)).find(Boolean);
  return found ? [start + found.index, start + found.index + found[0].length] : undefined;
}

/** Headings and scraps join what follows them. A heading never joins the passage before it, unless that is one too. */
function cutsOf(text: string): Cut[] {
  const cuts: Cut[] = [];
  let heading: string | null = null;
  let afterTitle = false;
  for (const { range, title, fenced } of paragraphs(text)) {
    if (title) heading = asHeading(title);
    const header = fenced ? undefined : headerIn(text, range);
    for (const piece of pieces(text, range)) {
      const last = cuts.at(-1);
      const [from = 0, to = 0] = last?.range ?? [];
      const wantsMore = afterTitle || (!title && !last?.header && to - from < SHORTEST);
      if (last && wantsMore && piece[1] - from <= LONGEST + SHORTEST) {
        Object.assign(last, { range: [from, piece[1]], heading, header });
      } else cuts.push({ range: piece, heading, header });
      afterTitle = title !== undefined;
    }
  }
  return cuts;
}

/** Everything but white space ends up in exactly one passage. */
export const readProse = (text: string): Extraction => byLines(text, cutsOf(text));
