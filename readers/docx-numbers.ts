// Word works out the numbers of clauses and headings as it shows them. Mammoth does not, so they are written in.
import { isTag, type Element } from "domhandler";
import { DomUtils, parseDocument } from "htmlparser2";
import { numeral } from "./numerals.ts";
import type { Parts } from "./zip.ts";

const STYLES: Record<string, string> = {
  decimalZero: "01",
  lowerLetter: "a",
  upperLetter: "A",
  lowerRoman: "i",
  upperRoman: "I",
};

type Found = Element | undefined;

const elementsOf = (xml: string, name: string): Element[] =>
  DomUtils.getElementsByTagName(name, parseDocument(xml, { xmlMode: true, withEndIndices: true }));

const childrenOf = (parent: Found, name: string): Element[] =>
  parent?.children.filter(isTag).filter((child) => child.name === `w:${name}`) ?? [];

const under = (parent: Found, ...path: string[]): Found =>
  path.reduce((element: Found, name) => childrenOf(element, name)[0], parent);

const valueAt = (parent: Found, ...path: string[]): string | undefined =>
  under(parent, ...path)?.attribs["w:val"];

const byAttribute = (elements: Element[], name: string): Map<string | undefined, Element> =>
  new Map(elements.map((element) => [element.attribs[`w:${name}`], element]));

/** Gives each paragraph's number, when it is called on their properties in order. */
function counter(parts: Parts): (properties: Element) => string | null {
  const partOf = (name: string): string => parts.get(`word/${name}.xml`)?.toString() ?? "";
  const [numbering] = elementsOf(partOf("numbering"), "w:numbering");
  const lists = byAttribute(childrenOf(numbering, "num"), "numId");
  const kinds = byAttribute(childrenOf(numbering, "abstractNum"), "abstractNumId");
  const styles = byAttribute(elementsOf(partOf("styles"), "w:style"), "styleId");
  const kindOf = (list: Found): Found => kinds.get(valueAt(list, "abstractNumId"));
  /** Lists of one kind count on from each other, unless one says to start again. */
  const counts = new Map<Element, number[]>();
  const restarted = new Set<Element>();

  function inherited(properties: Element, name: string): string | undefined {
    let style = styles.get(valueAt(properties, "pStyle"));
    let value = valueAt(properties, "numPr", name);
    for (let depth = 0; value === undefined && style && depth < 20; depth++) {
      value = valueAt(style, "pPr", "numPr", name);
      style = styles.get(valueAt(style, "basedOn"));
    }
    return value;
  }

  return (properties) => {
    const list = lists.get(inherited(properties, "numId"));
    const linked = styles.get(valueAt(kindOf(list), "numStyleLink") ?? "");
    const kind = kindOf(linked ? lists.get(valueAt(linked, "pPr", "numPr", "numId")) : list);
    const depth = Number(inherited(properties, "ilvl") ?? 0);
    if (!kind || !(depth >= 0 && depth < 9) || under(properties, "rPr", "del")) return null;

    const overrides = byAttribute(childrenOf(list, "lvlOverride"), "ilvl");
    const levels = byAttribute(childrenOf(kind, "lvl"), "ilvl");
    const levelAt = (at: number): Found =>
      under(overrides.get(String(at)), "lvl") ?? levels.get(String(at));
    const startOf = (at: number): number => Number(valueAt(levelAt(at), "start") ?? 1);

    const before = counts.get(kind) ?? [];
    const now = Array.from({ length: depth }, (_, at) => before[at] ?? startOf(at));
    const restart = under(overrides.get(String(depth)), "startOverride");
    const next = (before[depth] ?? startOf(depth) - 1) + 1;
    now.push(restart && !restarted.has(restart) ? Number(valueAt(restart)) : next);
    if (restart) restarted.add(restart);
    counts.set(kind, now);

    const level = levelAt(depth);
    if (valueAt(level, "numFmt") === "bullet") return null;
    return (valueAt(level, "lvlText") ?? "").slice(0, 100).replace(/%([1-9])/g, (_, place) => {
      const format = valueAt(levelAt(place - 1), "numFmt") ?? "";
      if (format === "none") return "";
      return numeral(under(level, "isLgl") ? "1" : (STYLES[format] ?? "1"), now[place - 1] ?? 1);
    });
  };
}

export function withNumbers(parts: Parts): Parts {
  const xml = parts.get("word/document.xml")?.toString();
  if (!xml || !parts.has("word/numbering.xml")) return parts;
  const numberOf = counter(parts);
  const pieces: string[] = [];
  let copied = 0;
  for (const paragraph of elementsOf(xml, "w:p")) {
    const properties = under(paragraph, "pPr");
    const number = properties && numberOf(properties);
    if (!number) continue;
    const end = (properties.endIndex ?? 0) + 1;
    const text = number.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    pieces.push(xml.slice(copied, end), `<w:r><w:t xml:space="preserve">${text} </w:t></w:r>`);
    copied = end;
  }
  return new Map(parts).set("word/document.xml", Buffer.from(pieces.join("") + xml.slice(copied)));
}
