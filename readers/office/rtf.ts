// Rich Text Format.
import { tick } from "../../core/evidence/legend.ts";
import { leftOut, MARGINS, TRACKED, Unreadable, type Extraction } from "../extraction.ts";
import { inFont, symbolFontIn } from "../symbols.ts";
import { readDocument } from "./document.ts";

/** A brace, a control word with its number, a byte in hexadecimal, an escaped character, or plain text. */
const TOKEN = /[{}]|\\([a-z]+)(-?\d*) ?|\\'(..)|\\.|[^{}\\\r\n]+/gs;

/** A control word that means nothing, to keep the place of one that is taken out. */
const NOTHING = "\\lang0 ";

function recoded(whole: string, word = "", number = ""): string {
  if (/^a?[bi]$/.test(word)) return NOTHING;
  if (word === "v") return `\\b${number} `;
  if (word === "super" || (word === "up" && Number(number || 6) > 5)) return "\\i1 ";
  return /^(nosupersub|sub|up)$/.test(word) ? "\\i0 " : whole;
}

const asRtf = (text: string): string =>
  `{\\uc0${text.replace(/[^]/g, (unit) => `\\u${(unit.charCodeAt(0) << 16) >> 16}`)}}`;

/** Recodes its looks, leaves out what was deleted, and writes out what is in a symbol font. */
function rewritten(source: string): string {
  const fonts = new Map(
    [...source.matchAll(/\\f(\d+)(?:\\[a-z]+\d* ?|\s|\{[^{}]*\})*([^\\{};]+)[;{]/g)]
      .map(([, number, name]) => [number, symbolFontIn(name)])
      .toReversed() as [string, string | undefined][],
  );
  const groups = [{ font: undefined as string | undefined, isDeleted: false, isText: true }];
  let isStandIn = false;
  return source.replace(TOKEN, (token, word = "", number = "", byte?: string) => {
    const group = groups.at(-1) ?? { font: undefined, isDeleted: false, isText: true };
    // A Unicode character is followed by another, for programs that do not know it.
    const skipped = Number(isStandIn);
    isStandIn = word === "u";
    if (token === "{") groups.push({ ...group });
    else if (token === "}") groups.pop();
    else if (token === "\\*" || /^(fonttbl|stylesheet|listtext|pntext|pict)$/.test(word))
      group.isText = false;
    else if (word === "plain") Object.assign(group, { font: undefined, isDeleted: false });
    else if (word === "f") group.font = fonts.get(number);
    else if (word === "deleted") group.isDeleted = number !== "0";
    else if (group.isText && (word === "u" || !word)) {
      if (group.isDeleted) return "{}";
      const code = word ? Number(number) & 0xffff : byte && Number.parseInt(byte, 16);
      const text = code ? String.fromCharCode(code) : token.replace(/^\\/, "");
      if (group.font) return asRtf(inFont(text.slice(skipped), group.font));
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

export function readRtf(bytes: Buffer): Extraction {
  const source = bytes.toString("latin1");
  if (!/\}[\s\0]*$/.test(source.slice(-1000)))
    throw new Unreadable("is damaged: its end is missing");
  const edited = rewritten(source)
    .split(/(?=\{\\field\b)/)
    .map((field, at) => (at > 0 ? valueOf(field) : "") + field)
    .join("");
  return readDocument(Buffer.from(edited, "latin1"), "rtf", [
    ...(edited.includes("{[?] }") ? ["It does not say whether the boxes at [?] are ticked."] : []),
    ...leftOut(source.match(/\\annotation\b/g)?.length ?? 0, "comment"),
    ...(/\{\\(header|footer)[lrf]?\b/.test(source) ? [MARGINS] : []),
    ...(/\\(deleted|revised)\b/.test(source) ? [TRACKED] : []),
  ]);
}
