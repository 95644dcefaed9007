// Rich Text Format.
import { tick } from "../../core/evidence/legend.ts";
import { leftOut, MARGINS, TRACKED, Unreadable, type Extraction } from "../extraction.ts";
import { readDocument } from "./document.ts";

/** An escaped character, or a control word and its number. */
const CONTROL = /\\[^a-z]|\\([a-z]+)(-?\d*)/g;

/** A control word that means nothing, to keep the place of one that is taken out. */
const NOTHING = "\\lang0";

function recoded(whole: string, word = "", number = ""): string {
  if (/^a?[bi]$/.test(word)) return NOTHING;
  if (word === "v") return `\\b${number}`;
  if (word === "super" || (word === "up" && Number(number || 6) > 5)) return "\\i1";
  return /^(nosupersub|sub|up)$/.test(word) ? "\\i0" : whole;
}

/** What a form's field has in place of a value, if it was never set. */
const UNSET = "25";

/** `field` runs on to the next one. */
function valueOf(field: string): string {
  const [settings = ""] = field.split("\\fldrslt", 1);
  const set = /\\ffres(\d+)/.exec(settings)?.[1];
  const value = set && set !== UNSET ? set : (/\\ffdefres(\d+)/.exec(settings)?.[1] ?? "0");
  if (settings.includes("FORMCHECKBOX"))
    return settings.includes("\\formfield") ? `{${tick(value === "1")} }` : "{[?] }";
  const entries = [...settings.matchAll(/\\ffl\b ?([^{}]*)/g)];
  return `{${entries[Number(value)]?.[1] ?? ""}}`;
}

export function readRtf(bytes: Buffer): Extraction {
  const source = bytes.toString("latin1");
  if (!/\}[\s\0]*$/.test(source.slice(-1000)))
    throw new Unreadable("is damaged: its end is missing");
  const rewritten = source
    .replace(CONTROL, recoded)
    .split(/(?=\{\\field\b)/)
    .map((field, at) => (at > 0 ? valueOf(field) : "") + field)
    .join("");
  return readDocument(Buffer.from(rewritten, "latin1"), "rtf", [
    ...(rewritten.includes("{[?] }")
      ? ["It does not say whether the boxes at [?] are ticked."]
      : []),
    ...leftOut(source.match(/\\annotation\b/g)?.length ?? 0, "comment"),
    ...(/\{\\(header|footer)[lrf]?\b/.test(source) ? [MARGINS] : []),
    ...(/\\(deleted|revised)\b/.test(source) ? [TRACKED] : []),
  ]);
}
