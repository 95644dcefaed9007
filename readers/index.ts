// Tells what a file is by what is in it. The readers of large formats are loaded only when they are needed.
import { extname } from "node:path";
import CFB from "cfb";
import { fileTypeFromBuffer } from "file-type";
import { clip, oneLine } from "../core/base/text.ts";
import {
  IMAGE,
  OverLimit,
  requireWithinLimit,
  Unreadable,
  type Extraction,
  type ReadPart,
} from "./extraction.ts";
import { CODE, PROSE, readText } from "./text/text.ts";
import { namesIn, unpack } from "./zip.ts";

export interface FileText extends Extraction {
  kind: string;
}

type Read = [kind: string, Extraction];

const ENCRYPTED =
  "is an encrypted Word or Excel file, or other document. Save a copy without its password";

async function readArchive(bytes: Buffer, readPart: ReadPart): Promise<Read> {
  const names = namesIn(bytes);
  if (names.includes("xl/workbook.xml"))
    return ["xlsx", await (await import("./sheets/xlsx.ts")).readXlsx(unpack(bytes))];
  if (names.some((name) => /^word\/document\d*\.xml$/.test(name)))
    return ["docx", await (await import("./office/docx.ts")).readDocx(unpack(bytes), readPart)];
  if (names.includes("ppt/presentation.xml"))
    return ["pptx", (await import("./office/pptx.ts")).readPptx(unpack(bytes))];
  if (!names.includes("[Content_Types].xml") && !names.includes("mimetype"))
    throw new Unreadable("is a ZIP archive. Unpack it, and send the files");
  const parts = unpack(bytes);
  if (parts.get("META-INF/manifest.xml")?.includes("encryption-data"))
    throw new Unreadable(ENCRYPTED);
  const [, kind] = /opendocument\.(\w+)/.exec(parts.get("mimetype")?.toString() ?? "") ?? [];
  if (kind === "spreadsheet") return ["ods", (await import("./sheets/ods.ts")).readOds(parts)];
  const format = kind === "text" ? "odt" : kind === "presentation" && "odp";
  if (format) return [format, (await import("./office/odf.ts")).readOdf(parts, format)];
  throw new Unreadable(
    "is a kind of office document that is not read. Save it as DOCX, XLSX or PDF",
  );
}

/** The container of Outlook's messages, of old Office files, and of encrypted new ones. */
async function readCompound(bytes: Buffer, readPart: ReadPart): Promise<Read> {
  const container = CFB.parse(bytes);
  const stream = (name: string): CFB.CFB$Blob | undefined =>
    CFB.find(container, `/${name}`)?.content;
  if (stream("__properties_version1.0"))
    return ["mail", await (await import("./mail/outlook.ts")).readOutlook(bytes, readPart)];
  const workbook = stream("Workbook");
  if (workbook)
    return ["xls", await (await import("./sheets/xls.ts")).readXls(bytes, Buffer.from(workbook))];
  throw new Unreadable(
    stream("EncryptedPackage")
      ? ENCRYPTED
      : "is in an old Office format. Save it as DOCX, XLSX or PPTX",
  );
}

/** It opens with headers, and they are those of mail. Other texts, such as a proposal's, may open with a Subject too. */
function isMail(start: string, extension: string): boolean {
  const [head = ""] = start.replace(/^From .*\d{4}\r?\n/, "").split(/\r?\n\r?\n/, 1);
  if (!/^[\w-]+:/.test(head) || CODE.test(extension) || PROSE.test(extension)) return false;
  return (
    /^(eml|mht|mhtml)$/.test(extension) ||
    /^(MIME-Version|Content-Transfer-Encoding|Message-ID|Received):/im.test(head)
  );
}

/** Why a file that is not text cannot be taken, if its kind can be told. */
async function binaryKind(bytes: Buffer): Promise<string | undefined> {
  const { ext, mime = "" } = (await fileTypeFromBuffer(bytes).catch(() => undefined)) ?? {};
  return mime.startsWith("image/") ? IMAGE : ext && `is a binary file (${ext}), and not a document`;
}

async function extract(
  name: string,
  bytes: Buffer,
  encoding: string | undefined,
  readPart: ReadPart,
): Promise<Read> {
  const extension = extname(name).slice(1).toLowerCase();
  const start = bytes.toString("latin1", 0, 1024).replace(/^\xef\xbb\xbf/, "");
  if (/^\W{0,10}%PDF-\d/.test(start) || (extension === "pdf" && start.includes("%PDF-")))
    return ["pdf", await (await import("./pdf/pdf.ts")).readPdf(bytes)];
  if (start.startsWith("PK\x03\x04")) return readArchive(bytes, readPart);
  if (start.startsWith("\xd0\xcf\x11\xe0")) return readCompound(bytes, readPart);
  if (start.startsWith("{\\rtf")) return ["rtf", (await import("./office/rtf.ts")).readRtf(bytes)];
  if (isMail(start, extension)) {
    const unmarked = bytes.subarray(bytes.indexOf(start.slice(0, 2)));
    return ["mail", await (await import("./mail/mime.ts")).readMime(unmarked, readPart)];
  }
  // Text may begin with the two or three letters that mark some binary format.
  const mayBeBinary =
    /[^\P{Cc}\s\x80-\x9f]/u.test(start.replaceAll("\x1b", "")) &&
    !/^(\xff\xfe|\xfe\xff)/.test(start);
  const kind = mayBeBinary && !encoding && (await binaryKind(bytes));
  if (kind) throw new Unreadable(kind);
  return readText(bytes, extension, encoding);
}

/** Of files inside files. */
const DEEPEST = 5;

async function readAt(
  name: string,
  bytes: Buffer,
  encoding: string | undefined,
  depth: number,
  tally: { size: number },
): Promise<FileText> {
  if (bytes.length === 0) throw new Unreadable("is empty");
  if (depth > DEEPEST) throw new Unreadable("is inside too many other files");
  const readPart: ReadPart = async (inner, contents, declared) => {
    const about = `"${clip(oneLine(inner), 100)}"`;
    try {
      const read = await readAt(inner, contents, declared ?? encoding, depth + 1, tally);
      requireWithinLimit((tally.size += read.text.length));
      return { ...read, notes: read.notes.map((note) => `In ${about}: ${note}`) };
    } catch (error) {
      if (!(error instanceof Unreadable) || error instanceof OverLimit) throw error;
      return { text: "", spans: [], notes: [`Not read: ${about}, which ${error.message}.`] };
    }
  };
  const [kind, read] = await extract(name, bytes, encoding, readPart).catch((error: unknown) => {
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

/** `encoding` is that of text which does not declare its own. */
export const readFile = (name: string, bytes: Buffer, encoding?: string): Promise<FileText> =>
  readAt(name, bytes, encoding, 0, { size: 0 });
