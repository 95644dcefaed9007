import type { Sheet } from "hucre";
import { readXlsx as parse } from "hucre/xlsx";
import { getFormatFromId } from "numfmt";
import { tick } from "../../core/evidence/legend.ts";
import { leftOut, type Extraction } from "../extraction.ts";
import { attribute, elements, escaped, wordsIn } from "../office/xml.ts";
import { countParts, edited, repack, xmlOf, type Parts } from "../zip.ts";
import { sheetOf } from "./excel.ts";
import { composeWorkbook, emptySheet } from "./workbook.ts";

/** The parts that only say where the workbook is. Some programs leave them out. */
const USUAL: [string, Buffer][] = Object.entries({
  "[Content_Types].xml": "<Types/>",
  "_rels/.rels":
    '<Relationships><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>',
}).map(([name, xml]) => [name, Buffer.from(xml)]);

/** A tick box floats over the cells, so it is given with the row that it begins in. */
function tickBox(shape: string): string[] {
  if (!/ObjectType="(Checkbox|Radio)"/.test(shape)) return [];
  const label = wordsIn(elements("v:textbox").exec(shape)?.[0] ?? "");
  const row = Number(/<x:Anchor>([^<]*)/.exec(shape)?.[1]?.split(",")[2] ?? 0) + 1;
  return [`${tick(/<x:Checked>\s*1/.test(shape))} ${label} (at row ${row})`];
}

/** The words of every shape. hucre gives only those of text boxes. */
const boxesOf = (parts: Parts): string[] =>
  [...parts].flatMap(([name, bytes]) => {
    if (!/^xl\/drawings\/[^/]+$/.test(name)) return [];
    const xml = bytes.toString();
    const shapes = xml.match(elements("(?:\\w+:)?txBody"))?.map(wordsIn) ?? [];
    return [...shapes.filter(Boolean), ...(xml.match(elements("v:shape")) ?? []).flatMap(tickBox)];
  });

/** hucre knows only some of Excel's own number formats. */
const ACCOUNTING = [5, 6, 7, 8, 41, 42, 43, 44]
  .map(
    (id) =>
      `<numFmt numFmtId="${id}" formatCode="${escaped(getFormatFromId(id) ?? "").replaceAll('"', "&quot;")}"/>`,
  )
  .join("");

/** Without what hucre takes for damage: a sheet that is a chart, and empty cells far from the rest. */
function withoutOddities(parts: Parts): Parts {
  const relations =
    xmlOf(parts, "xl/_rels/workbook.xml.rels").match(elements("Relationship")) ?? [];
  const others = relations
    .filter((one) => !one.includes('/worksheet"'))
    .map((one) => attribute(one, "Id"));
  return edited(parts, /^xl\/(workbook|styles|worksheets\/[^/]+)\.xml$/, (xml) =>
    xml
      .replace(elements("(?:\\w+:)?sheet"), (sheet) =>
        others.includes(attribute(sheet, "\\w+:id")) ? "" : sheet,
      )
      .replace(/<c r="\w+"[^>]*?(\/>|><\/c>)/g, "")
      .replace(/<(\w+:)?styleSheet\b[^>]*>/, (root) => `${root}<numFmts>${ACCOUNTING}</numFmts>`),
  );
}

const isPainted = ({ tables, conditionalRules, backgroundImage }: Sheet): boolean =>
  [tables, conditionalRules, backgroundImage].some((some) => some?.length);

export async function readXlsx(parts: Parts): Promise<Extraction> {
  const isUncalculated = /\sfullCalcOnLoad="(1|true)"/.test(xmlOf(parts, "xl/workbook.xml"));
  const { sheets, dateSystem } = await parse(
    repack(new Map([...USUAL, ...withoutOddities(parts)])),
    {
      readStyles: true,
    },
  );
  const book = { isUncalculated, is1904: dateSystem === "1904" };
  return composeWorkbook(
    [
      ...sheets.splice(0).map((sheet) => sheetOf(sheet, book, isPainted(sheet))),
      { ...emptySheet("Text boxes"), boxes: boxesOf(parts) },
    ],
    [
      ...leftOut(countParts(parts, /^xl\/charts\/chart\d+\.xml$/), "chart"),
      ...leftOut(countParts(parts, /^xl\/media\/./), "picture"),
    ],
  );
}
