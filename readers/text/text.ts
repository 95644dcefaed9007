// A file that is text: which kind, and whether it is text at all.
import { isUtf8 } from "node:buffer";
import { textOf } from "../../core/base/decode.ts";
import { plural } from "../../core/base/text.ts";
import { IMAGE, Unreadable, type Extraction } from "../extraction.ts";
import { readHtml } from "../html/html.ts";
import { delimiterOf, readCsv } from "./csv.ts";
import { readCode, readJson } from "./nested.ts";
import { readProse } from "./prose.ts";

export const PROSE = /^(md|markdown|mdx|rst|rest|adoc|org|tex)$/;
export const CODE =
  /^(log|jsonl|ndjson|ya?ml|toml|ini|cfg|conf|xml|[cm]?[jt]sx?|vue|svelte|s?css|pyi?|rb|go|rs|java|kts?|scala|swift|[ch](pp|c|s)?|php|(ba|z)?sh|ps1|sql|tf|proto|lua|r|pl|exs?|hs|dart|diff|patch)$/;

const HTML = /^\s*(<\?xml[^>]*>\s*)?(<!--[^]{0,2000}?-->\s*)?<(!doctype html|html|head|body)[\s>]/i;
const SVG = /^\s*(<[?!][^>]*>\s*){0,5}<svg[\s>]/;

function isJson(text: string): boolean {
  try {
    return /^\s*[[{]/.test(text) && typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

/** Many of its lines are indented or end as statements do, or it names the program that runs it. */
function isCode(text: string): boolean {
  const lines = text
    .slice(0, 20_000)
    .split("\n")
    .filter((line) => line.trim());
  const marked = lines.filter((line) =>
    /[;{}]$|^\s*(- )?[\w.-]+:( |$)|^\s*(def|import|return|func) /.test(line),
  );
  return text.startsWith("#!") || marked.length > lines.length * 0.4;
}

function readAs(text: string, extension: string): [string, Extraction] {
  if (CODE.test(extension)) return ["code", readCode(text)];
  if (SVG.test(text)) throw new Unreadable(IMAGE);
  const hasTags = /^(x?html?|xls|doc)$/.test(extension) && /<\/[a-z]\w*>/i.test(text);
  if (HTML.test(text) || hasTags) return ["html", readHtml(text)];
  if (isJson(text)) return ["json", readJson(text)];
  if (PROSE.test(extension)) return ["text", readProse(text)];
  const delimiter = delimiterOf(text, /^(csv|tsv|tab|xlsx?)$/.test(extension));
  if (delimiter) return ["csv", readCsv(text, delimiter)];
  return isCode(text) ? ["code", readCode(text)] : ["text", readProse(text)];
}

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** What another script, or UTF-8 with a broken character, looks like in Windows-1252. */
const GARBLED = /[À-ÿ]{5}|[ÃÂ][\x80-¿]|â€|[\x80-\x9f]|[ƒ‚][^\s\d][ƒ‚]/;

const NAME_IT = 'Name its "encoding", such as shift_jis or windows-1250';

/** With one kind of line end and one spelling of each accent, so that a file reads the same however it was saved. */
export function readText(
  bytes: Buffer,
  extension: string,
  encoding?: string,
): [string, Extraction] {
  const decoded = textOf(bytes, encoding);
  const isDeclared = /<meta[^>]*charset|<\?xml[^>]*encoding/i.test(decoded.slice(0, 8192));
  const isAssumed = !encoding && !isDeclared && !isUtf8(bytes) && decoded.length === bytes.length;
  // Terminal colours and page breaks are common in text.
  const sample = decoded.slice(0, 100_000).replaceAll("\x1b", "");
  const isBinary = count(sample, /[^\P{Cc}\s]|\ufffd/gu) > Math.max(1, sample.length / 50);
  if (isBinary && encoding) throw new Unreadable(`is not text in the encoding ${encoding}`);
  if (isBinary || (isAssumed && GARBLED.test(decoded)))
    throw new Unreadable(
      `is a binary file, or text in an encoding that it does not declare. ${NAME_IT}`,
    );
  const [kind, read] = readAs(decoded.replace(/\r+\n|\r/g, "\n").normalize("NFC"), extension);
  const lost = isUtf8(bytes) ? 0 : count(decoded, /\ufffd/g);
  const notes = [
    ...(isAssumed
      ? [
          "It is not Unicode, and was read as windows-1252. If letters are wrong, name its encoding.",
        ]
      : []),
    ...(lost > 0
      ? [`Not valid in its encoding, and replaced with \ufffd: ${plural(lost, "character")}.`]
      : []),
  ];
  return [kind, { ...read, notes: [...notes, ...read.notes] }];
}
