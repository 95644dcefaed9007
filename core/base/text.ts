import { base32 } from "multiformats/bases/base32";
import { sha256 } from "multiformats/hashes/sha2";
import type { MultihashDigest } from "multiformats/interface";

const encoder = new TextEncoder();

export const utf8 = (text: string): Uint8Array => encoder.encode(text);

export const byteLength = (text: string): number => Buffer.byteLength(text);

/** SHA-256, in base32. On Node the hasher answers at once. */
export const digestOf = (text: string): string =>
  base32.baseEncode((sha256.digest(utf8(text)) as MultihashDigest).digest);

export const oneLine = (text: string): string =>
  text.replace(/[\s\u0085]{2,}|[^\S ]|\u0085/g, " ").trim();

/** Control characters would act in a terminal, and direction overrides would reorder what is read. */
export const printable = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

export const countWords = (text: string): number => text.match(/\S+/g)?.length ?? 0;

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** Such as "a, b and c". */
export const inSeries = (entries: string[]): string =>
  [entries.slice(0, -1).join(", "), entries.at(-1)].filter(Boolean).join(" and ");

/** A time from a record may be any number, and a Date has an end. */
export const isoTime = (milliseconds: number): string =>
  new Date(Math.min(milliseconds, 8.64e15)).toISOString();

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Shortens to about `length` characters, marks the cut, and splits no surrogate pair. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The same by UTF-8 bytes, which go with tokens far better than characters do. */
export function clipBytes(text: string, bytes: number): string {
  return clip(text, encoder.encodeInto(text, new Uint8Array(bytes)).read);
}

/** What is left once letter case, punctuation and spacing are set aside. C++, C# and -5% survive it. */
export function gist(text: string): string {
  const words = text
    .normalize("NFKC")
    .toLowerCase()
    .match(/(?:(?<![\p{L}\p{N}])-(?=\d))?[\p{L}\p{M}\p{N}\p{S}#%]+/gu);
  return words?.join(" ") ?? "";
}

/** With no spacing either, so that "can't" is "cant" and "1,000" is "1000". But 1.5, -5, C++ and 5% stay apart. */
export function bare(text: string): string {
  const kept =
    /[\p{L}\p{M}\p{N}\p{Sc}<=>]+|(?<=\d)[./:](?=\d)|(?<![\p{L}\p{N}])-(?=\d)|(?<=[\p{L}\p{N}])(?:\++|#)|%/gu;
  return text.normalize("NFKC").toLowerCase().match(kept)?.join("") ?? "";
}

/** The words that carry a text's meaning, near enough. */
export const keywords = (text: string): Set<string> =>
  new Set(
    gist(text)
      .split(" ")
      .filter((word) => word.length > 3 || /\d/.test(word)),
  );

/** Runs of characters, not of words, so that scripts written without spaces compare too. */
function shingles(text: string): Set<string> {
  const plain = gist(text);
  const size = Math.min(12, plain.length);
  const count = plain.length - size + 1;
  return new Set(Array.from({ length: count }, (_, at) => plain.slice(at, at + size)));
}

/** The share of `text`, from 0 to 1, that also stands in `source`. */
export function copiedShare(text: string, source: string): number {
  const plain = gist(source);
  const runs = [...shingles(text)];
  return runs.filter((run) => plain.includes(run)).length / runs.length;
}

/** Every string inside a JSON value, keys aside. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** A label as it stands before its text. */
export const labelOf = (label: string): string => label.trim().replace(/(?<![.:?!])$/, ".");

/** Undoes JSON's escapes, however often they were applied. */
export const unescaped = (text: string): string =>
  text.replace(/\\+(?:u([\da-fA-F]{4})|.)?/gs, (escape, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : escape.replace(/\\[bfnrt]$/, " "),
  );
