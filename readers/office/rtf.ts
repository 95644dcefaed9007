// Rich Text Format.
import { isAscii, isUtf8 } from "node:buffer";
import { tick } from "../../core/evidence/legend.ts";
import { leftOut, MARGINS, TRACKED, Unreadable, type Extraction } from "../extraction.ts";
import { isUnseen, type Look } from "../runs.ts";
import { inFont, symbolFontIn } from "../symbols.ts";
import { readDocument } from "./document.ts";

/** A brace, a control word with its number, a byte in hexadecimal, an escaped character, or plain text. */
const TOKEN = /[{}]|\\([a-z]+)(-?\d*) ?|\\'(..)|\\.|[^{}\\\r\n]+/gs;

/** A control word that means nothing, to keep the place of one that is taken out. */
const NOTHING = "\\lang0 ";

function recoded(whole: string, word = "", number = ""): string {
  if (/^(a?[bi]|v)$/.test(word)) return NOTHING;
  if (word === "super" || (word === "up" && Number(number || 6) > 5)) return "\\i1 ";
  return /^(nosupersub|sub|up)$/.test(word) ? "\\i0 " : whole;
}

const asRtf = (text: string): string =>
  `{\\uc0${text.replace(/[^]/g, (unit) => `\\u${(unit.charCodeAt(0) << 16) >> 16}`)}}`;

/** What holds from here to the end of a group. */
interface State extends Look {
  isText: boolean;
  isDeleted?: boolean;
  isHighlighted?: boolean;
  /** Its paragraph has a colour, or is in a table or a frame that may have one. */
  isShaded?: boolean;
  isInShape?: boolean;
}

const isUnseenIn = ({ hidden, isWhite, isHighlighted, isShaded, isInShape }: State): boolean =>
  isUnseen({ hidden, isWhite, hasBackdrop: isHighlighted || isShaded || isInShape });

const PLAIN: Partial<State> = {
  font: undefined,
  hidden: false,
  isWhite: false,
  isDeleted: false,
  isHighlighted: false,
};

/** Gives what a control word changes, by the document's own fonts and colours. */
function changesIn(source: string): (word: string, number: string) => Partial<State> | undefined {
  const fonts = new Map(
    [...source.matchAll(/\\f(\d+)(?:\\[a-z]+\d* ?|\s|\{[^{}]*\})*([^\\{};]+)[;{]/g)]
      .map(([, number, name]) => [number, symbolFontIn(name)])
      .toReversed() as [string, string | undefined][],
  );
  const isWhite = (/\\colortbl([^}]*)/.exec(source)?.[1] ?? "")
    .split(";")
    .map((colour) => /\\red255\s*\\green255\s*\\blue255/.test(colour));
  const isPageBare = !/\\background\b|\\shpfblwtxt1/.test(source);
  return (word, number) => {
    const isColour = number !== "0" && !isWhite[Number(number)];
    if (/^(fonttbl|stylesheet|listtext|pntext|pict)$/.test(word)) return { isText: false };
    if (word === "plain") return PLAIN;
    if (word === "f") return { font: fonts.get(number) };
    if (word === "deleted") return { isDeleted: number !== "0" };
    if (word === "v") return { hidden: number !== "0" };
    if (word === "cf") return { isWhite: isPageBare && isWhite[Number(number)] };
    if (isColour && /^(highlight|chcbpat|cb)$/.test(word)) return { isHighlighted: true };
    if (word === "pard") return { isShaded: false };
    if (word === "shp") return { isInShape: true };
    if (word === "cbpat" && isColour) return { isShaded: true };
    if (word === "shading" && number !== "0") return { isShaded: true };
    return /^(intbl|absw)$/.test(word) ? { isShaded: true } : undefined;
  };
}

/** Recodes its looks, leaves out what was deleted, and writes out what is in a symbol font. */
function rewritten(source: string): string {
  const changeBy = changesIn(source);
  const groups: State[] = [{ isText: true }];
  let isStandIn = false;
  return source.replace(TOKEN, (token, word = "", number = "", byte?: string) => {
    const group = groups.at(-1) ?? { isText: true };
    // A Unicode character is followed by another, for programs that do not know it.
    const skipped = Number(isStandIn);
    isStandIn = word === "u";
    if (token === "{") groups.push({ ...group });
    else if (token === "}") groups.pop();
    else if (token === "\\*") group.isText = false;
    else if (word && word !== "u") {
      const wasUnseen = isUnseenIn(group) && word !== "plain";
      Object.assign(group, changeBy(word, number));
      if (word === "v" || isUnseenIn(group) !== wasUnseen)
        return `${recoded(token, word, number)}\\b${Number(isUnseenIn(group))} `;
    } else if (group.isText) {
      if (group.isDeleted) return "{}";
      const code = word ? Number(number) & 0xffff : byte && Number.parseInt(byte, 16);
      const text = code ? String.fromCharCode(code) : token.replace(/^\\/, "");
      return group.font ? asRtf(inFont(text.slice(skipped), group.font)) : token;
    }
    return recoded(token, word, number);
  });
}

/** What a form's field has in place of a value, if it was never set. */
const UNSET = "25";

/** `field` runs on to the next one. */
function valueOf(field: string): string {
  const [settings = ""] = field.split("\\fldrslt", 1);
  const set = /\\ffres(\d+)/.exec(settings)?.[1];
  const value = set && set !== UNSET ? set : (/\\ffdefres(\d+)/.exec(settings)?.[1] ?? "0");
  const [, code, font] = /SYMBOL (\d+) \\\\f ["']([^"']*)/.exec(settings) ?? [];
  if (code) return asRtf(inFont(String.fromCharCode(Number(code)), symbolFontIn(font)));
  if (settings.includes("FORMCHECKBOX"))
    return settings.includes("\\formfield") ? `{${tick(value === "1")} }` : "{[?] }";
  const entries = [...settings.matchAll(/\\ffl\b ?([^{}]*)/g)];
  return `{${entries[Number(value)]?.[1] ?? ""}}`;
}

/** anydoc drops the looks that a heading shares with its style. Each paragraph repeats them, so the style can do without. */
const withShownHeadingStyles = (source: string): string =>
  source.replace(/\{\\s\d+[^{}]*/g, (style) =>
    /\\outlinelevel.*;$/s.test(style) ? style.replace(/\\v(?![a-z])\d*/g, NOTHING) : style,
  );

/** A program that fills in a template may write them so. */
const RAW_UTF8 =
  "It has letters in plain UTF-8. RTF is read by its own code page, so they may be garbled. Send it as DOCX or as text.";

export function readRtf(bytes: Buffer): Extraction {
  const source = bytes.toString("latin1");
  if (!/\}[\s\0]*$/.test(source.slice(-1000)))
    throw new Unreadable("is damaged: its end is missing");
  const edited = rewritten(withShownHeadingStyles(source))
    .split(/(?=\{\\field\b)/)
    .map((field, at) => (at > 0 ? valueOf(field) : "") + field)
    .join("");
  return readDocument(Buffer.from(edited, "latin1"), "rtf", [
    ...(edited.includes("{[?] }") ? ["It does not say whether the boxes at [?] are ticked."] : []),
    ...(isUtf8(bytes) && !isAscii(bytes) ? [RAW_UTF8] : []),
    ...leftOut(source.match(/\\annotation\b/g)?.length ?? 0, "comment"),
    ...(/\{\\(header|footer)[lrf]?\b/.test(source) ? [MARGINS] : []),
    ...(/\\(deleted|revised)\b/.test(source) ? [TRACKED] : []),
  ]);
}
