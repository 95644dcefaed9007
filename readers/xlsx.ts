// Cells are read as they are shown, so 0.12 may be "12%". The libraries for this drop formats, or are not kept up.
import { posix } from "node:path";
import { Parser } from "htmlparser2";
import { format, getFormatDateInfo, getFormatFromId, isDateFormat } from "numfmt";
import { plural } from "../core/base/text.ts";
import { Composer, type Row } from "./composer.ts";
import { leftOut, requireWithinLimit, type Extraction } from "./extraction.ts";
import { composeGrid } from "./grid.ts";
import { countParts, type Parts } from "./zip.ts";

type Attributes = Record<string, string>;

/** Told of each element as it closes. `inside` is the name of its parent. */
type Visitor = (name: string, attributes: Attributes, text: string, inside: string) => void;

function eachElement(parts: Parts, path: string | undefined, visit: Visitor): void {
  const open: { name: string; attributes: Attributes; text: string }[] = [];
  const parser = new Parser(
    {
      onopentag: (name, attributes) =>
        open.push({ name: name.slice(name.indexOf(":") + 1), attributes, text: "" }),
      ontext(text) {
        const last = open.at(-1);
        if (last) last.text += text;
      },
      onclosetag() {
        const last = open.pop();
        if (last) visit(last.name, last.attributes, last.text, open.at(-1)?.name ?? "");
      },
    },
    { xmlMode: true },
  );
  parser.write(parts.get(path ?? "")?.toString() ?? "");
  if (open.length > 0) throw new Error("a part of it is cut short");
}

const unescaped = (text: string): string =>
  text.replace(/_x([\dA-F]{4})_/g, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );

interface Workbook {
  sheets: { name: string; path: string; hidden: boolean }[];
  strings: string[];
  /** The number format of each style. */
  formats: string[];
  /** Days from the usual start of dates to this workbook's. */
  dateShift: number;
}

function workbookOf(parts: Parts): Workbook {
  const book: Workbook = { sheets: [], strings: [], formats: [], dateShift: 0 };
  const paths = new Map<string, string>();
  eachElement(parts, "xl/_rels/workbook.xml.rels", (_, { Id = "", Type = "", Target = "" }) => {
    const path = posix.resolve("/xl", Target).slice(1);
    paths.set(Id, path).set(posix.basename(Type), path);
  });
  eachElement(parts, "xl/workbook.xml", (element, attributes) => {
    const { name = "", state = "visible", date1904 = "" } = attributes;
    const id = Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1];
    if (element === "sheet")
      book.sheets.push({ name, path: paths.get(id ?? "") ?? "", hidden: state !== "visible" });
    if (/^(1|true)$/.test(date1904)) book.dateShift = 1462;
  });
  let words = "";
  eachElement(parts, paths.get("sharedStrings"), (element, _, text, inside) => {
    if (element === "t" && inside !== "rPh") words += text;
    if (element !== "si") return;
    book.strings.push(unescaped(words));
    words = "";
  });
  const custom = new Map<string, string>();
  eachElement(
    parts,
    paths.get("styles"),
    (element, { numFmtId = "0", formatCode = "" }, _, inside) => {
      if (inside === "numFmts") custom.set(numFmtId, formatCode);
      if (element === "xf" && inside === "cellXfs")
        book.formats.push(custom.get(numFmtId) || getFormatFromId(Number(numFmtId)) || "General");
    },
  );
  return book;
}

/** A date is written year first, whatever its format, since 03/04 could be either day. */
function shown(value: number, pattern: string, { dateShift }: Workbook): string {
  const plain = String(Number(value.toPrecision(15)));
  if (/^(general|@)$/i.test(pattern)) return plain;
  try {
    const { day, year, hours, seconds } = getFormatDateInfo(pattern);
    if (!isDateFormat(pattern) || !(day || year)) return format(pattern, value) || plain;
    const time = hours ? ` hh:mm${seconds ? ":ss" : ""}` : "";
    return format(`yyyy-mm${day ? "-dd" : ""}${time}`, value + dateShift);
  } catch {
    return plain;
  }
}

function cellOf(book: Workbook, { t = "n", s = "0" }: Attributes, value: string): string {
  if (value === "") return "";
  if (t === "s") return book.strings[Number(value)] ?? "";
  if (t === "b") return value === "1" ? "TRUE" : "FALSE";
  const isNumber = t === "n" && Number.isFinite(Number(value));
  return isNumber
    ? shown(Number(value), book.formats[Number(s)] ?? "General", book)
    : unescaped(value);
}

/** From 0, for a reference such as AB12. */
const columnOf = (reference: string): number =>
  Buffer.from(/^[A-Z]{1,3}/.exec(reference)?.[0] ?? "A").reduce(
    (sum, letter) => sum * 26 + letter - 64,
    0,
  ) - 1;

function sheetOf(parts: Parts, book: Workbook, path: string): { rows: Row[]; uncomputed: number } {
  if (!parts.has(path)) throw new Error("a sheet is missing");
  const rows: Row[] = [];
  const merged: string[] = [];
  let cells: string[] = [];
  let [value, formula, uncomputed, size] = ["", "", 0, 0];
  eachElement(parts, path, (element, attributes, text, inside) => {
    if (element === "v" || (element === "t" && inside !== "rPh")) value += text;
    else if (element === "f" && inside === "c") formula = `=${text}`;
    else if (element === "c") {
      const noResult = formula !== "" && value === "" && attributes.t !== "str";
      const cell = noResult ? formula : cellOf(book, attributes, value);
      const column = attributes.r ? columnOf(attributes.r) : cells.length;
      if (cell || !attributes.r) cells[column] = cell;
      uncomputed += Number(noResult);
      [value, formula, size] = ["", "", size + cell.length];
    } else if (element === "row") {
      const number = Number(attributes.r) || (rows.at(-1)?.place[1] ?? 0) + 1;
      rows.push({ cells, place: ["row", number] });
      requireWithinLimit((size += cells.length));
      cells = [];
    } else if (element === "mergeCell") merged.push(attributes.ref ?? "");
  });
  // A cell that spans rows is repeated in each, so that every row can be read alone.
  const byNumber = new Map(rows.map((row) => [row.place[1], row.cells]));
  for (const range of merged) {
    const [first = 0, last = 0] = (range.match(/\d+/g) ?? []).map(Number);
    const cell = byNumber.get(first)?.[columnOf(range)];
    for (let number = first + 1; cell && number <= last; number++) {
      requireWithinLimit((size += cell.length));
      const below = byNumber.get(number);
      if (below?.some(Boolean)) below[columnOf(range)] ||= cell;
    }
  }
  return { rows, uncomputed };
}

function textBoxesOf(parts: Parts): string[] {
  const boxes: string[] = [];
  let words = "";
  for (const path of parts.keys()) {
    if (!/^xl\/drawings\/[^/]+\.xml$/.test(path)) continue;
    eachElement(parts, path, (element, _, text) => {
      words += { t: text, p: "\n", br: "\n" }[element] ?? "";
      if (element !== "txBody") return;
      if (words.trim()) boxes.push(words.trim());
      words = "";
    });
  }
  return boxes;
}

export function readXlsx(parts: Parts): Extraction {
  const book = workbookOf(parts);
  const composer = new Composer();
  const notes: string[] = [];
  for (const { name, path, hidden } of book.sheets) {
    const { rows, uncomputed } = sheetOf(parts, book, path);
    const first = rows.find(({ cells }) => cells.some((cell) => cell.trim()));
    if (first) composer.heading(name, first.place);
    composeGrid(composer, rows);
    if (hidden && first) notes.push(`The sheet "${name}" is hidden, and was read too.`);
    if (uncomputed > 0)
      notes.push(
        `The sheet "${name}" has ${plural(uncomputed, "formula")} with no saved result, given as written.`,
      );
  }
  textBoxesOf(parts).forEach((text, at) => {
    if (at === 0) composer.heading("Text boxes", ["box", 1]);
    composer.paragraph(text, ["box", at + 1]);
  });
  return composer.finish([
    ...notes,
    ...leftOut(countParts(parts, /^xl\/charts\/chart\d+\.xml$/), "chart"),
    ...leftOut(countParts(parts, /^xl\/media\/./), "picture"),
    ...(countParts(parts, /^xl\/comments/) > 0 ? ["Not read: the comments on cells."] : []),
  ]);
}
