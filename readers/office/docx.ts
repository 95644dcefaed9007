// Word. What anydoc passes over is written into the document as plain words.
import { posix } from "node:path";
import { tick } from "../../core/evidence/legend.ts";
import { leftOut, MARGINS, TRACKED, type Extraction, type ReadPart } from "../extraction.ts";
import { comment } from "../runs.ts";
import { inFont, symbolFontIn } from "../symbols.ts";
import { countParts, edited, repack, xmlOf, type Parts } from "../zip.ts";
import { readDocument } from "./document.ts";
import { inherited, type Looks, type Style } from "./styles.ts";
import { attribute, elements, escaped, withWords, wordsIn } from "./xml.ts";

const asText = (words: string): string => `<w:t xml:space="preserve">${words}</w:t>`;

const first = (xml: string, name: string): string | undefined => elements(name).exec(xml)?.[0];

const valueOf = (xml: string, name: string): string | undefined => {
  const element = first(xml, name);
  return element && (attribute(element, "w(?:14)?:val") ?? "1");
};

const isOn = (value = "0"): boolean => !/^(0|false|off)$/.test(value);

const withLooks = (xml: string): string =>
  xml
    .replace(elements("w:(?:b|i|bCs|iCs)"), "")
    // A generated document may name a heading's style, and not define it.
    .replace(/<w:pStyle w:val="(Title|Heading\d)"\/>/g, '$&<w:outlineLvl w:val="0"/>')
    .replace(/(<\/?w:)vanish\b/g, "$1b")
    .replace(elements("w:vertAlign"), (one) => `<w:i w:val="${+one.includes("superscript")}"/>`)
    .replace(elements("w:position"), (one) =>
      Number(attribute(one, "w:val")) > 5 ? "<w:i/>" : "",
    );

function styleOf(style: string): Style {
  const hiding = valueOf(style, "w:vanish");
  const lines = ["w:strike", "w:dstrike"].flatMap((one) => valueOf(style, one) ?? []);
  return {
    name: attribute(style, "w:styleId"),
    parent: valueOf(style, "w:basedOn"),
    own: {
      ...(hiding && { hidden: isOn(hiding) }),
      ...(lines.length > 0 && { struck: lines.some(isOn) }),
    },
  };
}

/** anydoc drops the looks that a heading has from its style, so one that is hidden or struck out is made no heading. */
const withMarkedHeadings = (xml: string, looks: Looks): string =>
  xml.replace(elements("w:pStyle"), (named) => {
    const look = looks.get(attribute(named, "w:val"));
    return look?.hidden || look?.struck ? `<w:outlineLvl w:val="9"/>${named}` : named;
  });

const WHITE = /<w:color\b[^>]*w:val="FFFFFF"[^>]*>/gi;

/** White words on the bare page. In a table, a box or a paragraph with a style, there may be a colour behind them. */
function withWhiteHidden(xml: string): string {
  if (/<w:background\b|behindDoc="1"|z-index:-/.test(xml)) return xml;
  let depth = 0;
  return xml.replace(
    /<(\/?)w:(?:tbl|txbxContent)>|<w:p[ >](?:(?!<\/w:p>|<w:txbxContent>).)*/gs,
    (found, closes?: string) => {
      if (closes !== undefined) depth += closes ? -1 : 1;
      const isBare = depth === 0 && !/<w:(shd|highlight|[pr]Style|framePr)\b/.test(found);
      return isBare ? found.replace(WHITE, "<w:vanish/>") : found;
    },
  );
}

/** An older form's field has its value in its settings alone. */
function withValue(field: string): string {
  const [box, list] = [first(field, "w:checkBox"), first(field, "w:ddList")];
  if (box)
    return asText(tick(isOn(valueOf(box, "w:checked") ?? valueOf(box, "w:default")))) + field;
  if (!list) return field;
  const chosen = Number(valueOf(list, "w:result") ?? valueOf(list, "w:default") ?? 0);
  const entry = list.match(elements("w:listEntry"))?.[chosen] ?? "";
  return asText(attribute(entry, "w:val") ?? "") + field;
}

/** A box may be drawn in any symbol font, so its state is taken from its settings. */
const TICK_BOX =
  /(<w14:checkbox>.*?<\/w14:checkbox>)(.*?<w:sdtContent>.*?)(?:<w:t[ >].*?<\/w:t>|<w:sym\b[^>]*>)/gs;

const withControls = (xml: string): string =>
  xml
    .replace(elements("w:fldChar"), withValue)
    .replace(TICK_BOX, (_, box: string, between: string) =>
      [box, between, asText(tick(isOn(valueOf(box, "w14:checked"))))].join(""),
    )
    // Rows inside a control would be passed over.
    .replace(elements("w:sdt(?:End)?Pr"), "")
    .replace(/<\/?w:(sdt|sdtContent|customXml)(\s[^>]*)?>/g, "");

function withSymbols(run: string): string {
  const font = symbolFontIn(attribute(run, "w:ascii"));
  return (
    font
      ? run.replace(elements("w:t"), (text) => withWords(text, (words) => inFont(words, font)))
      : run
  )
    .replace(elements("w:noBreakHyphen"), asText("‑"))
    .replace(elements("w:sym"), (symbol) => {
      const letter = String.fromCharCode(Number.parseInt(attribute(symbol, "w:char") ?? "", 16));
      return asText(escaped(inFont(letter, symbolFontIn(attribute(symbol, "w:font")))));
    });
}

/** Of words with a reading above them, the words. */
const withCharacters = (xml: string): string =>
  xml
    .replace(elements("w:ruby"), (ruby) =>
      asText(escaped(wordsIn(first(ruby, "w:rubyBase") ?? ""))),
    )
    .replace(elements("w:r"), withSymbols);

function withComments(xml: string, parts: Parts): string {
  const all = xmlOf(parts, "word/comments.xml").match(elements("w:comment")) ?? [];
  const byId = new Map(all.map((one) => [attribute(one, "w:id"), wordsIn(one)]));
  return xml.replace(elements("w:commentReference"), (reference) =>
    asText(escaped(comment(byId.get(attribute(reference, "w:id")) ?? ""))),
  );
}

/** The paragraphs of each file that the document includes, by the id that it goes by. */
async function includedIn(parts: Parts, read: ReadPart): Promise<Map<string, Extraction>> {
  const included = new Map<string, Extraction>();
  const relations = xmlOf(parts, "word/_rels/document.xml.rels").match(elements("Relationship"));
  for (const relation of relations?.filter((one) => one.includes("/aFChunk")) ?? []) {
    const name = posix.resolve("/word", attribute(relation, "Target") ?? "").slice(1);
    const file = await read(posix.basename(name), parts.get(name) ?? Buffer.alloc(0));
    included.set(attribute(relation, "Id") ?? "", file);
  }
  return included;
}

export async function readDocx(parts: Parts, read: ReadPart): Promise<Extraction> {
  const included = await includedIn(parts, read);
  const paragraphsOf = (chunk: string): string =>
    (included.get(attribute(chunk, "r:id") ?? "")?.text.split("\n") ?? [])
      .map((line) => `<w:p><w:r>${asText(escaped(line))}</w:r></w:p>`)
      .join("");
  const styles = xmlOf(parts, "word/styles.xml").match(elements("w:style")) ?? [];
  const looks = inherited(styles.map(styleOf));
  const rewritten = edited(parts, /^word\/(document\d*|styles|footnotes|endnotes)\.xml$/, (xml) =>
    withComments(
      withCharacters(withControls(withLooks(withMarkedHeadings(withWhiteHidden(xml), looks)))),
      parts,
    ).replace(elements("w:altChunk"), paragraphsOf),
  );
  const body = parts.get("word/document.xml") ?? Buffer.alloc(0);
  const margins = [...parts].some(
    ([name, xml]) =>
      /^word\/(header|footer)\d*\.xml$/.test(name) && /<w:t[ >][^<]*\p{L}{2}/u.test(xml.toString()),
  );
  return readDocument(repack(rewritten), "docx", [
    ...[...included.values()].flatMap(({ notes }) => notes),
    ...leftOut(countParts(parts, /^word\/charts\/chart\d+\.xml$/), "chart"),
    ...leftOut(countParts(parts, /^word\/diagrams\/data\d+\.xml$/), "diagram"),
    ...(margins ? [MARGINS] : []),
    ...(body.includes("<w:del ") || body.includes("<w:ins ") ? [TRACKED] : []),
  ]);
}
