// For the small edits that are made to a document's XML before it is parsed.
import { DomUtils, parseDocument } from "htmlparser2";

export const escaped = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** Each whole element of that name, which must be one that does not nest. */
export const elements = (name: string): RegExp =>
  new RegExp(`<${name}(?=[\\s/>])[^<>]*?(?:/>|>.*?(?:</${name}>|$))`, "gs");

/** The first such attribute in it, as written. */
export const attribute = (xml: string, name: string): string | undefined =>
  new RegExp(`\\s${name}=(["'])(.*?)\\1`, "s").exec(xml)?.[2];

export const wordsIn = (xml: string): string =>
  DomUtils.textContent(parseDocument(xml.replace(/<\/\w+:p>/g, " $&"), { xmlMode: true })).trim();
