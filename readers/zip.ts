// Office and OpenDocument files are ZIP archives of XML.
import { Unzip, UnzipInflate, unzipSync, zipSync } from "fflate";
import { textOf } from "../core/base/decode.ts";
import { requireWithinLimit, Unreadable } from "./extraction.ts";

/** Deflate packs at most about a thousand to one, so this much can swell only a little past the limit. */
const STEP_BYTES = 16_384;

export type Parts = Map<string, Buffer>;

/** The names in the archive's directory, which is at its end, so an archive that was cut short has none. */
export function namesIn(archive: Uint8Array): string[] {
  const names: string[] = [];
  try {
    unzipSync(archive, { filter: ({ name }) => names.push(name) < 0 });
  } catch {
    throw new Unreadable(
      "is damaged: it begins as a ZIP archive, such as a Word or Excel file is, and is cut short",
    );
  }
  return names;
}

/** Counts what comes out, since the sizes that an archive states may be false. */
export function unpack(archive: Uint8Array): Parts {
  const parts: Parts = new Map();
  let size = 0;
  const unzip = new Unzip((entry) => {
    const chunks: Uint8Array[] = [];
    entry.ondata = (error, chunk, last) => {
      if (error) throw error;
      chunks.push(chunk);
      requireWithinLimit((size += chunk.length));
      if (last) parts.set(entry.name, Buffer.concat(chunks));
    };
    entry.start();
  });
  unzip.register(UnzipInflate);
  for (let at = 0; at < archive.length; at += STEP_BYTES)
    unzip.push(archive.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= archive.length);
  if (namesIn(archive).some((name) => !parts.has(name))) throw new Error("a part of it is missing");
  return parts;
}

export const countParts = (parts: Parts, name: RegExp): number =>
  [...parts.keys()].filter((one) => name.test(one)).length;

/** A library is given the parts that were counted, so that no other reading of the archive can swell. */
export const repack = (parts: Parts): Uint8Array =>
  zipSync(Object.fromEntries(parts), { level: 0 });

/** The libraries read what they can of XML that was cut short, and say nothing. */
export function xmlOf(parts: Parts, name: string): string {
  const xml = textOf(parts.get(name) ?? Buffer.alloc(0));
  const [, root] = /<([\w:.-]+)/.exec(xml) ?? [];
  const end = xml.slice(-1000).replace(/<!--.*?-->|\s/gs, "");
  if (root && !end.endsWith(`</${root}>`) && xml.includes("<", xml.indexOf(`<${root}`) + 1))
    throw new Error("a part of it is cut short");
  return xml;
}

/** With each XML part whose name matches put through `edit`. */
export const edited = (
  parts: Parts,
  names: RegExp,
  edit: (xml: string, name: string) => string,
): Parts =>
  new Map(
    [...parts].map(([name, bytes]) => [
      name,
      names.test(name)
        ? Buffer.from(edit(xmlOf(parts, name), name).replace(/^\s*<\?xml.*?\?>/s, ""))
        : bytes,
    ]),
  );
