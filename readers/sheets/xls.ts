// Excel 97-2003. hucre reads the values. Their formats, fonts and hidden rows are added from the records of [MS-XLS].
import { readXls as parse, type Cell, type Color, type FontStyle, type Sheet } from "hucre";
import { getFormatFromId } from "numfmt";
import { leftOut, Unreadable, type Extraction } from "../extraction.ts";
import { sheetOf } from "./excel.ts";
import { composeWorkbook } from "./workbook.ts";

const [BOF, EOF, FILE_PASS, DATE_1904, SHEET, SST, CONTINUE] = [
  0x809, 0x0a, 0x2f, 0x22, 0x85, 0xfc, 0x3c,
];
const [FONT, FORMAT, XF, ROW, COLUMNS, COMMENT, LINK, DRAWING] = [
  0x31, 0x41e, 0xe0, 0x208, 0x7d, 0x1c, 0x1b8, 0x5d,
];
const [FORMULA, LABEL_SST, NUMBER, RK, MANY_RK, LABEL] = [0x06, 0xfd, 0x203, 0x27e, 0xbd, 0x204];
const [PALETTE, CONDITION, BACKGROUND] = [0x92, 0x1b0, 0xe9];

interface BiffRecord {
  type: number;
  data: Buffer;
}

/** Those of the workbook as a whole, or of the sheet that begins at `from`. */
function* recordsAt(stream: Buffer, from: number): Generator<BiffRecord> {
  for (let [at, depth] = [from, 0]; at === from || depth > 0;) {
    const type = stream.readUInt16LE(at);
    const data = stream.subarray(at + 4, (at += 4 + stream.readUInt16LE(at + 2)));
    depth += Number(type === BOF) - Number(type === EOF);
    // A chart has records of its own, inside its sheet's.
    if (depth === 1) yield { type, data };
  }
}

type FontChange = [character: number, font: number];

/** For each shared string, where its font changes. Its letters may go on in the next record, in another width. */
function fontChangesIn(chunks: Buffer[]): FontChange[][] {
  const all = Buffer.concat(chunks);
  let end = 0;
  const ends = chunks.map(({ length }) => (end += length));
  const changes: FontChange[][] = [];
  for (let [at, chunk] = [8, 0]; at + 3 <= all.length;) {
    let [letters, flags] = [all.readUInt16LE(at), all.readUInt8(at + 2)];
    at += 3;
    const count = flags & 8 ? all.readUInt16LE((at += 2) - 2) : 0;
    const phonetic = flags & 4 ? all.readUInt32LE((at += 4) - 4) : 0;
    while (letters > 0) {
      while ((ends[chunk] ?? Infinity) < at) chunk++;
      const width = 1 + (flags & 1);
      const here = Math.min(letters, Math.floor(((ends[chunk] ?? at) - at) / width));
      [at, letters] = [at + here * width, letters - here];
      if (letters > 0) flags = all.readUInt8(at++);
    }
    const change = (): FontChange => [all.readUInt16LE(at), all.readUInt16LE((at += 4) - 2)];
    changes.push(Array.from({ length: count }, change));
    at += phonetic;
  }
  return changes;
}

interface Styles {
  fonts: FontStyle[];
  ofCells: Cell["style"][];
  fontChanges: FontChange[][];
}

function stylesIn(records: BiffRecord[]): Styles {
  const all = (wanted: number): Buffer[] =>
    records.filter(({ type }) => type === wanted).map(({ data }) => data);
  // A workbook may have its own colours in the palette's places from 8 on.
  const [palette] = all(PALETTE);
  const colourOf = (indexed: number): Color => {
    const at = 2 + (indexed - 8) * 4;
    const rgb = indexed >= 8 && palette?.toString("hex", at, at + 3);
    return rgb ? { rgb } : { indexed };
  };
  const listed = all(FONT).map((data): FontStyle => ({
    name: data.toString(data.readUInt8(15) & 1 ? "utf16le" : "latin1", 16),
    color: colourOf(data.readUInt16LE(4)),
    strikethrough: (data.readUInt16LE(2) & 8) > 0,
    ...(data.readUInt16LE(8) === 1 && { vertAlign: "superscript" }),
  }));
  // No font has the number 4.
  const fonts = listed.toSpliced(4, 0, {});
  const formats = new Map(
    all(FORMAT).map((data) => [
      data.readUInt16LE(0),
      data.toString(data.readUInt8(4) & 1 ? "utf16le" : "latin1", 5),
    ]),
  );
  const ofCells = all(XF).map((data): Cell["style"] => ({
    fill: {
      type: "pattern",
      pattern: (["none", "solid"] as const)[data.readUInt8(17) >> 2] ?? "mediumGray",
      fgColor: colourOf(data.readUInt16LE(18) & 0x7f),
    },
    font: fonts[data.readUInt16LE(0)],
    numFmt: formats.get(data.readUInt16LE(2)) || getFormatFromId(data.readUInt16LE(2)) || undefined,
  }));
  const strings = records.slice(records.findIndex(({ type }) => type === SST) >>> 0);
  const after = strings.findIndex(({ type }, at) => at > 0 && type !== CONTINUE);
  const chunks = strings.slice(0, after >>> 0).map(({ data }) => data);
  return { fonts, ofCells, fontChanges: fontChangesIn(chunks) };
}

function withLooks(sheet: Sheet, records: BiffRecord[], styles: Styles): Sheet {
  const cells = new Map<string, Cell>();
  const rowDefs: Sheet["rowDefs"] = new Map();
  const columns = Array.from({ length: 256 }, () => ({ hidden: false }));
  for (const { type, data } of records) {
    const word = (at: number): number => data.readUInt16LE(at);
    if (type === ROW) rowDefs.set(word(0), { hidden: (word(12) & 0x20) > 0 });
    if (type === COLUMNS) columns.fill({ hidden: (word(8) & 1) > 0 }, word(0), word(2) + 1);
    if (![FORMULA, LABEL_SST, NUMBER, RK, MANY_RK, LABEL].includes(type)) continue;
    for (let right = 0; right < (type === MANY_RK ? (data.length - 6) / 6 : 1); right++) {
      const [row, column] = [word(0), word(2) + right];
      const value = sheet.rows[row]?.[column] ?? null;
      const cell: Cell = { value, type: "empty", style: styles.ofCells[word(4 + right * 6)] };
      if (type === FORMULA) cell.formula = "";
      const changes = type === LABEL_SST ? styles.fontChanges[data.readUInt32LE(6)] : undefined;
      if (changes?.length)
        cell.richText = [[0, -1] as FontChange, ...changes].map(([from, font], at) => ({
          text: String(value).slice(from, changes[at]?.[0]),
          font: styles.fonts[font],
        }));
      cells.set(`${row},${column}`, cell);
      const values = (sheet.rows[row] ??= []);
      values[column] = value;
    }
  }
  // An empty result is a true one, unless no formula has any other.
  const formulas = [...cells].filter(([, { formula }]) => formula !== undefined);
  if (formulas.some(([, { value }]) => value !== null))
    for (const [, cell] of formulas) delete cell.formula;
  return { ...sheet, cells, rowDefs, columns };
}

export async function readXls(file: Buffer, stream: Buffer): Promise<Extraction> {
  const shared = [...recordsAt(stream, 0)];
  if (shared.some(({ type }) => type === FILE_PASS))
    throw new Unreadable("is an encrypted Excel file. Save a copy without its password");
  const [{ sheets }, styles] = [await parse(file), stylesIn(shared)];
  const is1904 = shared.some(({ type, data }) => type === DATE_1904 && data[0] === 1);
  const counts = new Map<number, number>();
  const read = shared
    .filter(({ type }) => type === SHEET)
    .map(({ data }, at) => {
      const records = [...recordsAt(stream, data.readUInt32LE(0))];
      for (const { type } of records) counts.set(type, (counts.get(type) ?? 0) + 1);
      const sheet = { ...(sheets[at] as Sheet), hidden: (data.readUInt8(4) & 3) > 0 };
      const isPainted = records.some(({ type }) => type === CONDITION || type === BACKGROUND);
      return sheetOf(
        withLooks(sheet, records, styles),
        { is1904, isUncalculated: false },
        isPainted,
      );
    });
  const count = (type: number): number => counts.get(type) ?? 0;
  return composeWorkbook(read, [
    ...leftOut(count(COMMENT), "comment"),
    ...leftOut(count(LINK), "link"),
    ...leftOut(count(DRAWING) - count(COMMENT), "drawing"),
  ]);
}
