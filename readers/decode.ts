// From bytes to text, for a file that does not say how it is encoded.
import { isUtf8 } from "node:buffer";
import { analyse } from "chardet";
import iconv from "iconv-lite";
import { plural } from "../core/base/text.ts";
import { Unreadable } from "./extraction.ts";

const MARKS: [hex: string, encoding: string][] = [
  ["efbbbf", "utf-8"],
  ["fffe0000", "utf-32le"],
  ["0000feff", "utf-32be"],
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
];

const WESTERN = "windows-1252";

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

export const markedEncoding = (bytes: Buffer): string | undefined =>
  MARKS.find(([hex]) => bytes.toString("hex", 0, 4).startsWith(hex))?.[1];

/** In UTF-16 every space, digit and line end has a zero byte, and always on the same side. */
function unmarkedUtf16(bytes: Buffer): string | undefined {
  const zeros = [0, 0];
  bytes
    .subarray(0, 4000)
    .forEach((byte, at) => byte === 0 && (zeros[at % 2] = (zeros[at % 2] ?? 0) + 1));
  const [even = 0, odd = 0] = zeros;
  const [fewer, more] = [Math.min(even, odd), Math.max(even, odd)];
  if (bytes.length % 2 > 0 || more < Math.min(bytes.length, 4000) / 30 || fewer > more / 4)
    return undefined;
  return odd > even ? "utf-16le" : "utf-16be";
}

function legacyEncoding(bytes: Buffer): string {
  const asUtf8 = bytes.toString();
  // A log with a few stray bytes is still UTF-8.
  if (count(asUtf8, /[^\p{ASCII}\ufffd]/gu) >= count(asUtf8, /\ufffd/g)) return "utf-8";
  // The detector goes by language, and on a few accents in English it guesses at random.
  const [guess] = analyse(bytes.subarray(0, 200_000));
  const high = bytes.subarray(0, 200_000).toString("latin1");
  const isDense = count(high, /[\x80-\xff]/g) > count(high, /[a-z]/gi) * 0.06;
  if (!guess || !isDense || guess.confidence < 20 || guess.name === "ISO-8859-1") return WESTERN;
  return iconv.encodingExists(guess.name) ? guess.name : WESTERN;
}

/** With one kind of line end and one spelling of each accent, so that a file reads the same however it was saved. */
export function decode(bytes: Buffer): { text: string; notes: string[] } {
  const certain =
    markedEncoding(bytes) ?? unmarkedUtf16(bytes) ?? (isUtf8(bytes) ? "utf-8" : undefined);
  const encoding = certain ?? legacyEncoding(bytes);
  const decoded = iconv.decode(bytes, encoding).toWellFormed();
  // Terminal colours and page breaks are common in text.
  const sample = decoded.slice(0, 100_000).replaceAll("\x1b", "");
  if (count(sample, /[^\P{Cc}\s]|\ufffd/gu) > Math.max(1, sample.length / 50))
    throw new Unreadable("is a binary file, and not text");
  const lost = encoding === "utf-8" && isUtf8(bytes) ? 0 : count(decoded, /\ufffd/g);
  return {
    text: decoded.replace(/\r+\n|\r/g, "\n").normalize("NFC"),
    notes: [
      ...(certain || encoding === "utf-8"
        ? []
        : [`It is not Unicode, and was read as ${encoding}.`]),
      ...(lost > 0
        ? [`Not valid ${encoding}, and replaced with \ufffd: ${plural(lost, "character")}.`]
        : []),
    ],
  };
}
