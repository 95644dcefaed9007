// Tells what a file is by what is in it. Its name only chooses between the kinds of text.
import { extname } from "node:path";
import { fileTypeFromBuffer } from "file-type";
import { clip, oneLine } from "../core/base/text.ts";
import { delimiterOf, readCsv } from "./csv.ts";
import { decode, markedEncoding } from "./decode.ts";
import { Unreadable, type Extraction } from "./extraction.ts";
import { readHtml } from "./html.ts";
import { readCode, readJson } from "./nested.ts";
import { readProse } from "./prose.ts";
import { namesIn, unpack } from "./zip.ts";

export interface FileText extends Extraction {
  kind: string;
}

const PROSE = /^(md|markdown|mdx|rst|rest|adoc|org|tex)$/;
const CODE =
  /^(log|jsonl|ndjson|ya?ml|toml|ini|cfg|conf|xml|[cm]?[jt]sx?|vue|svelte|s?css|pyi?|rb|go|rs|java|kts?|scala|swift|[ch](pp|c|s)?|php|(ba|z)?sh|ps1|sql|tf|proto|lua|r|pl|exs?|hs|dart|diff|patch)$/;

const HTML = /^\s*(<\?xml[^>]*>\s*)?(<!--[^]{0,2000}?-->\s*)?<(!doctype html|html|head|body)[\s>]/i;
const SVG = /^\s*(<[?!][^>]*>\s*){0,5}<svg[\s>]/;

const IMAGE = "is an image. Send its words as text, or as a PDF that has been through OCR";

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

function readText(text: string, extension: string): [string, Extraction] {
  if (CODE.test(extension)) return ["code", readCode(text)];
  if (text.startsWith("{\\rtf")) throw new Unreadable("is in Rich Text Format. Save it as DOCX");
  if (SVG.test(text)) throw new Unreadable(IMAGE);
  const hasTags = /^(x?html?|xls|doc)$/.test(extension) && /<\/[a-z]\w*>/i.test(text);
  if (HTML.test(text) || hasTags) return ["html", readHtml(text)];
  if (isJson(text)) return ["json", readJson(text)];
  if (PROSE.test(extension)) return ["text", readProse(text)];
  const delimiter = delimiterOf(text, /^(csv|tsv|tab|xlsx?)$/.test(extension));
  if (delimiter) return ["csv", readCsv(text, delimiter)];
  return isCode(text) ? ["code", readCode(text)] : ["text", readProse(text)];
}

/** The readers of large formats are loaded only when they are needed. */
async function readArchive(bytes: Buffer): Promise<[string, Extraction]> {
  const names = namesIn(bytes);
  if (names.includes("xl/workbook.xml"))
    return ["xlsx", (await import("./xlsx.ts")).readXlsx(unpack(bytes))];
  if (names.some((name) => /^word\/document\d*\.xml$/.test(name)))
    return ["docx", await (await import("./docx.ts")).readDocx(unpack(bytes))];
  const isOffice = names.includes("[Content_Types].xml") || names.includes("mimetype");
  throw new Unreadable(
    isOffice
      ? "is a kind of office document that is not read. Save it as DOCX, XLSX or PDF"
      : "is a ZIP archive. Unpack it, and send the files",
  );
}

/** Why a file that is not text cannot be taken, if its kind can be told. */
async function binaryKind(bytes: Buffer): Promise<string | undefined> {
  const { ext, mime = "" } = (await fileTypeFromBuffer(bytes).catch(() => undefined)) ?? {};
  if (mime.startsWith("image/")) return IMAGE;
  if (ext !== "cfb") return ext && `is a binary file (${ext}), and not a document`;
  return bytes.includes("EncryptedPackage", "utf16le")
    ? "is an encrypted Word or Excel file. Save a copy without its password"
    : "is in an old Office format. Save it as DOCX or XLSX";
}

async function extract(name: string, bytes: Buffer): Promise<[string, Extraction]> {
  const extension = extname(name).slice(1).toLowerCase();
  const start = bytes.toString("latin1", 0, 1024);
  if (
    /^\W{0,10}%PDF-\d/.test(start.replace(/^\xef\xbb\xbf/, "")) ||
    (extension === "pdf" && start.includes("%PDF-"))
  )
    return ["pdf", await (await import("./pdf.ts")).readPdf(bytes)];
  if (start.startsWith("PK\x03\x04")) return readArchive(bytes);
  // Text may begin with the two or three letters that mark some binary format.
  const mayBeBinary =
    /[^\P{Cc}\s\x80-\x9f]/u.test(start.replaceAll("\x1b", "")) && !markedEncoding(bytes);
  const kind = mayBeBinary && (await binaryKind(bytes));
  if (kind) throw new Unreadable(kind);
  const { text, notes } = decode(bytes);
  const [as, read] = readText(text, extension);
  return [as, { ...read, notes: [...notes, ...read.notes] }];
}

export async function readFile(name: string, bytes: Buffer): Promise<FileText> {
  if (bytes.length === 0) throw new Unreadable("is empty");
  const [kind, read] = await extract(name, bytes).catch((error: unknown) => {
    if (error instanceof Unreadable) throw error;
    const why =
      error instanceof RangeError ? "is too large or too deeply nested to read" : "is damaged";
    throw new Unreadable(`${why} (${clip(oneLine((error as Error).message), 100)})`);
  });
  const words = read.text.replaceAll(/\[Picture: [^\]]{0,500}\]/g, "");
  if (!/[^\s\p{Cf}\p{Cc}]/u.test(words))
    throw new Unreadable(["has no text", ...read.notes].join(". ").replace(/\.$/, ""));
  const notes = read.notes.slice(0, 50).map((note) => clip(note.toWellFormed(), 500));
  return { ...read, notes, kind };
}
