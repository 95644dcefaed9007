import { readXlsx as parse } from "hucre/xlsx";
import { tick } from "../../core/evidence/legend.ts";
import { leftOut, type Extraction } from "../extraction.ts";
import { elements, wordsIn } from "../office/xml.ts";
import { countParts, repack, xmlOf, type Parts } from "../zip.ts";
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

export async function readXlsx(parts: Parts): Promise<Extraction> {
  const isUncalculated = /\sfullCalcOnLoad="(1|true)"/.test(xmlOf(parts, "xl/workbook.xml"));
  const { sheets, dateSystem } = await parse(repack(new Map([...USUAL, ...parts])), {
    readStyles: true,
  });
  const book = { isUncalculated, is1904: dateSystem === "1904" };
  return composeWorkbook(
    [
      ...sheets.splice(0).map((sheet) => sheetOf(sheet, book)),
      { ...emptySheet("Text boxes"), boxes: boxesOf(parts) },
    ],
    [
      ...leftOut(countParts(parts, /^xl\/charts\/chart\d+\.xml$/), "chart"),
      ...leftOut(countParts(parts, /^xl\/media\/./), "picture"),
    ],
  );
}
