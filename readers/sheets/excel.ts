// The cells of an Excel sheet of either format, as hucre gives them. They are read as they are shown, so 0.12 may be "12%".
import {
  dateToSerial,
  type Cell,
  type CellValue,
  type Color,
  type FillStyle,
  type FontStyle,
} from "hucre";
import type { Sheet as ParsedSheet } from "hucre";
import { format, getFormatDateInfo } from "numfmt";
import { tick } from "../../core/evidence/legend.ts";
import { requireWithinLimit } from "../extraction.ts";
import { comment, marked, type Look } from "../runs.ts";
import { symbolFontIn } from "../symbols.ts";
import { NO_RESULT, type Sheet } from "./workbook.ts";

export interface Book {
  /** It asks to be calculated when it is opened, so a result of 0 only holds a place. */
  isUncalculated: boolean;
  is1904: boolean;
}

/** A format may tell a negative number by its colour alone. */
const withSign = (text: string, number: number): string =>
  number < 0 && /[1-9]/.test(text) && !/[-−(]/.test(text) ? `-${text.trim()}` : text;

/** A date is written year first, whatever its format, since 03/04 could be either day. */
function shownNumber(value: number | Date, pattern: string, { is1904 }: Book): string {
  const number = typeof value === "number" ? value : dateToSerial(value, is1904);
  const plain = String(Number(number.toPrecision(15)));
  if (/^(general|@)$/i.test(pattern) && typeof value === "number") return plain;
  try {
    const { day, year, hours, minutes, seconds } = getFormatDateInfo(pattern);
    const isDay = day || year || (value instanceof Date && !hours && !minutes && !seconds);
    if (!isDay) return withSign(format(pattern, number) || plain, number);
    const time = hours ? ` hh:mm${seconds ? ":ss" : ""}` : "";
    return format(`yyyy-mm${year && !day ? "" : "-dd"}${time}`, number + (is1904 ? 1462 : 0));
  } catch {
    return plain;
  }
}

/** The first colour of a theme is its background, and two places in the old palette are white. */
const isWhite = ({ rgb = "", theme, tint = 0, indexed }: Color = {}): boolean =>
  tint >= 0 && (/f{6}$/i.test(rgb) || theme === 0 || indexed === 1 || indexed === 9);

const isColoured = (fill?: FillStyle): boolean =>
  fill?.type === "pattern"
    ? fill.pattern !== "none" && !(fill.pattern === "solid" && isWhite(fill.fgColor))
    : fill !== undefined;

const lookOf = (font: FontStyle = {}): Look => ({
  struck: font.strikethrough,
  raised: font.vertAlign === "superscript",
  font: symbolFontIn(font.name),
  isWhite: isWhite(font.color),
});

function shown(value: CellValue, cell: Partial<Cell>, book: Book): string {
  if (value === null || typeof value === "string") return value ?? "";
  if (typeof value !== "boolean") return shownNumber(value, cell.style?.numFmt ?? "General", book);
  return cell.checkbox ? tick(value) : String(value).toUpperCase();
}

const hasNoResult = (value: CellValue, { formula }: Partial<Cell>, book: Book): boolean =>
  formula !== undefined && (value === null || (book.isUncalculated && !value));

function textOf(value: CellValue, cell: Partial<Cell>, book: Book, isPainted: boolean): string {
  const { formula, richText, style, hyperlink } = cell;
  const whole = hasNoResult(value, cell, book)
    ? formula?.replace(/^(?=.)/, "=") || NO_RESULT
    : shown(value, cell, book);
  // A format of ;;; shows nothing.
  const look = {
    link: hyperlink?.target,
    hidden: style?.numFmt === ";;;",
    hasBackdrop: isPainted || isColoured(style?.fill),
  };
  const runs = (richText ?? [{ text: whole, font: undefined }]).map(({ text, font }) => ({
    ...look,
    ...lookOf(font ?? style?.font),
    text,
  }));
  return marked(runs) + (cell.comment ? comment(cell.comment.text) : "");
}

/** `isPainted` is whether the sheet may colour a cell that has no fill of its own. */
export function sheetOf(parsed: ParsedSheet, book: Book, isPainted: boolean): Sheet {
  const { name, rows, cells: details, merges = [], columns = [], rowDefs = [] } = parsed;
  let [uncomputed, size] = [0, 0];
  const cells = rows.map((values, row) => {
    const texts = values.map((value, column) => {
      const cell = details?.get(`${row},${column}`) ?? {};
      uncomputed += Number(hasNoResult(value, cell, book));
      const text = textOf(value, cell, book, isPainted);
      requireWithinLimit((size += text.length + 1));
      return text;
    });
    return texts.slice(0, texts.findLastIndex(Boolean) + 1);
  });
  return {
    name,
    cells,
    uncomputed,
    merges: merges.map(({ startRow: row, startCol: column, endRow, endCol }) => ({
      row,
      column,
      rows: endRow - row + 1,
      columns: endCol - column + 1,
    })),
    isHidden: !!(parsed.hidden || parsed.veryHidden),
    hiddenRows: new Set([...rowDefs].flatMap(([row, { hidden }]) => (hidden ? row : []))),
    hiddenColumns: new Set(columns.flatMap(({ hidden }, column) => (hidden ? column : []))),
    boxes: [],
  };
}
