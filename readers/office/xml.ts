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

const plain = (xml: string): string => DomUtils.textContent(parseDocument(xml, { xmlMode: true }));

export const wordsIn = (xml: string): string => plain(xml.replace(/<\/\w+:p>/g, " $&")).trim();

/** Changes the words between its tags. */
export const withWords = (xml: string, change: (words: string) => string): string =>
  xml.replace(/>([^<]*[^<\s][^<]*)/g, (_, words: string) => `>${escaped(change(plain(words)))}`);
