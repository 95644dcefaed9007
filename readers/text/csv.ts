import { CsvError, parse } from "csv-parse/sync";
import { Composer } from "../composer.ts";
import { Unreadable, type Extraction } from "../extraction.ts";
import { Grid } from "../grid.ts";

const DELIMITERS = ["\t", ";", ",", "|"];

/** Excel's own way of naming the delimiter. */
const DECLARED = /^"?sep=(.)"?\n/i;

const rowsOf = (text: string, delimiter: string, more: object = {}): string[][] =>
  parse(text, {
    delimiter,
    relax_column_count: true,
    relax_quotes: true,
    ltrim: delimiter !== "\t",
    ...more,
  });

/** How many of the first rows a delimiter splits into the same number of cells, from 0 to 1. */
function evenness(text: string, delimiter: string): { share: number; width: number; rows: number } {
  const sample = text.slice(0, text.lastIndexOf("\n", 200_000) + 1 || 200_000);
  const rows = rowsOf(text.length > 200_000 ? sample : text, delimiter, {
    to: 200,
    skip_records_with_error: true,
    skip_empty_lines: true,
  });
  const counts = new Map<number, number>();
  for (const { length } of rows) if (length > 1) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [width = 1, count = 0] =
    [...counts].toSorted((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  return { share: count / Math.max(1, rows.length), width, rows: count };
}

/** Null if the text is no table. One that is not named as a table must be very like one. */
export function delimiterOf(text: string, named: boolean): string | null {
  const declared = DECLARED.exec(text)?.[1];
  if (declared) return declared;
  const [top = ""] = text.slice(0, 2000).split("\n", 1);
  const all = DELIMITERS.map((delimiter) => ({ delimiter, ...evenness(text, delimiter) }));
  const most = Math.max(...all.map(({ share }) => share));
  // A near tie goes to the earlier: commas are in amounts and sentences far more often than tabs are.
  const best = all.find(
    ({ delimiter, share }) => share === most || (share >= most * 0.75 && top.includes(delimiter)),
  );
  if (!best) return null;
  if (named)
    return best.share >= 0.3 && (best.rows > 1 || best.share === 1) ? best.delimiter : null;
  // A log's lines may split evenly too, but its first is no header.
  const likeText =
    /^\s|^\W*\d|\d,\d|[;,]\s*$/.test(top) || (best.width === 2 && top.includes(", "));
  return best.rows >= 3 && best.share >= 0.8 && best.delimiter !== "|" && !likeText
    ? best.delimiter
    : null;
}

/** Rows are numbered as a spreadsheet would show them. */
function composed(text: string, delimiter: string, more: object = {}): Extraction {
  const composer = new Composer();
  const grid = new Grid(composer);
  let number = 0;
  // No row is kept: those of a large file would take a gigabyte.
  function on_record(cells: string[]): void {
    if (delimiter === "\t" && cells.some((cell) => cell.includes("\t") && cell.includes("\n")))
      throw new CsvError("CSV_INVALID_CLOSING_QUOTE", "Two stray quotation marks join rows");
    grid.add({ cells, place: ["row", ++number] });
  }
  rowsOf(text.replace(DECLARED, ""), delimiter, { ...more, on_record });
  grid.end();
  return composer.finish();
}

export function readCsv(text: string, delimiter: string): Extraction {
  try {
    return composed(text, delimiter);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    // Most programs that write tabs quote nothing, so a quotation mark is only a character.
    if (delimiter === "\t") return composed(text, delimiter, { quote: false });
    throw new Unreadable(
      `is damaged: row ${Number(error.records) + 1} opens a quotation mark that is not closed`,
    );
  }
}
