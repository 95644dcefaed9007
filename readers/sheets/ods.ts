// OpenDocument spreadsheets, whose cells hold their text as it is shown. The libraries lose its looks, and what is hidden.
import { Parser } from "htmlparser2";
import { leftOut, requireWithinLimit, type Extraction } from "../extraction.ts";
import { looksIn } from "../office/odf-styles.ts";
import type { Looks } from "../office/styles.ts";
import { elements } from "../office/xml.ts";
import { comment, marked, type Look, type Run } from "../runs.ts";
import { countParts, xmlOf, type Parts } from "../zip.ts";
import { composeWorkbook, emptySheet, type Sheet } from "./workbook.ts";

type Attributes = Record<string, string | undefined>;

const countOf = (attributes: Attributes, name: string): number =>
  Math.max(1, Number(attributes[`table:number-${name}`]) || 1);

const GAPS: Attributes = { "text:p": " ", "text:s": " ", "text:tab": " ", "text:line-break": " " };

const MOST_COLUMNS = 16_384;

function sheetsIn(xml: string, looks: Looks): Sheet[] {
  const hasBackdrop = /<(calcext:conditional-format|table:table-template)\b/.test(xml);
  const sheets: Sheet[] = [];
  const open: { attributes: Attributes; look: Look }[] = [];
  let sheet = emptySheet("");
  let [row, column, size] = [0, 0, 0];
  let cells: string[] = [];
  /** The style of each column's cells. */
  let styles: (string | undefined)[] = [];
  /** The words of the open cell; and then of each comment or shape that is open inside it. */
  const texts: Run[][] = [[]];
  const take = (): string => marked(texts.pop() ?? []).trim();
  const isAside = (name: string): boolean =>
    /^(office:annotation|draw:(frame|custom-shape))$/.test(name);
  let aside = "";

  function onopentag(name: string, attributes: Attributes): void {
    const isCell = name.endsWith("table-cell");
    const style = attributes["text:style-name"] ?? attributes["table:style-name"];
    const own = looks.get(style ?? (isCell ? styles[column] : ""));
    const outer =
      isCell || isAside(name) ? { hasBackdrop: hasBackdrop || !isCell } : open.at(-1)?.look;
    const link = attributes["xlink:href"];
    open.push({ attributes, look: { ...outer, ...own, ...(link && { link }) } });
    if (isCell || isAside(name)) texts.push([]);
    texts.at(-1)?.push({ text: GAPS[name] ?? "" });
    if (name === "table:table") {
      sheet = { ...emptySheet(attributes["table:name"] ?? ""), isHidden: !!own?.hidden };
      [row, styles] = [0, []];
      sheets.push(sheet);
    }
  }

  function closeCell(attributes: Attributes): void {
    const [words, day] = [take(), attributes["office:date-value"]];
    const formula = attributes["table:formula"]?.replace(/^\w+:/, "");
    const hasNoResult = !!formula && !words && !attributes["office:value-type"];
    sheet.uncomputed += Number(hasNoResult);
    // Year first, since 03/04 could be either day.
    const date = day && words.replace(/[^~]+/, day.replace(/T00:00:00$/, "").replace("T", " "));
    const text =
      (hasNoResult ? formula : date || words || (attributes["office:value"] ?? "")) + aside;
    const [rows, columns] = [
      countOf(attributes, "rows-spanned"),
      countOf(attributes, "columns-spanned"),
    ];
    if (rows * columns > 1) sheet.merges.push({ row, column, rows, columns });
    const end = Math.min(column + countOf(attributes, "columns-repeated"), MOST_COLUMNS);
    for (; text && column < end; column++) cells[column] = text;
    [column, aside] = [end, ""];
  }

  function onclosetag(name: string): void {
    const { attributes = {} } = open.pop() ?? {};
    const isHidden = (attributes["table:visibility"] ?? "visible") !== "visible";
    if (name === "office:annotation") aside = comment(take());
    else if (isAside(name)) sheet.boxes.push(...[take()].filter(Boolean));
    else if (name.endsWith("table-cell")) closeCell(attributes);
    else if (name === "table:table-column") {
      const end = Math.min(styles.length + countOf(attributes, "columns-repeated"), MOST_COLUMNS);
      while (styles.length < end) {
        if (isHidden) sheet.hiddenColumns.add(styles.length);
        styles.push(attributes["table:default-cell-style-name"]);
      }
    } else if (name === "table:table-row") {
      const end = row + countOf(attributes, "rows-repeated");
      for (; cells.length > 0 && row < end; row++) {
        requireWithinLimit((size += cells.join().length) + row * 50);
        sheet.cells[row] = cells;
        if (isHidden) sheet.hiddenRows.add(row);
      }
      [row, column, cells] = [end, 0, []];
    }
  }

  const ontext = (text: string): void => void texts.at(-1)?.push({ ...open.at(-1)?.look, text });
  const body = xml.replace(elements("(?:dc:date|dc:creator|table:tracked-changes)"), "");
  new Parser({ onopentag, onclosetag, ontext }, { xmlMode: true }).end(body);
  return sheets;
}

export function readOds(parts: Parts): Extraction {
  const content = xmlOf(parts, "content.xml");
  return composeWorkbook(sheetsIn(content, looksIn(xmlOf(parts, "styles.xml") + content)), [
    ...leftOut(countParts(parts, /^[^/]+\/content\.xml$/), "embedded object"),
    ...leftOut(countParts(parts, /^Pictures\/./), "picture"),
    ...leftOut(content.match(/<draw:control\b/g)?.length ?? 0, "form field"),
  ]);
}
