import { dirname } from "node:path";
import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { built } from "../../core/base/built.ts";
import { Composer } from "../composer.ts";
import { placeOf, Unreadable, type Extraction } from "../extraction.ts";
import { withTicks } from "../symbols.ts";
import { linksIn, strokesIn, withBoxes, wordsOf, type Annotation } from "./annotations.ts";
import type { Box } from "./geometry.ts";
import { inkOf, type Ink, type Operation } from "./ink.ts";
import { looksOn } from "./looks.ts";
import { bodySize, composePage, layoutOf, type Layout } from "./page.ts";
import { piecesOf, type Piece } from "./pieces.ts";

// PDF.js needs it for fonts, and Node 20 lacks it.
(ArrayBuffer.prototype as { transferToFixedLength?: unknown }).transferToFixedLength ??= function (
  this: ArrayBuffer,
  length: number,
): ArrayBuffer {
  return this.slice(0, length);
};

const cMapUrl = `${dirname(built("readers/pdf/cmaps/LICENSE"))}/`;

/** A page with fewer letters than this has at most a page number or a stamp. */
const FEWEST_LETTERS = 12;

/** As many as a scanner's own line may have. */
const STAMP_LETTERS = 40;

/** What a font that does not say which letters it draws comes out as. */
const GARBLED = /[\p{Cc}\p{Co}\ufffd]/gu;

/** Word's and LibreOffice's bullets, which are private characters of a symbol font. */
const BULLET = /^[\uf0b7\uf0a7\uf0d8\uf076](?=\s|$)/;

const DAMAGED = "its contents are damaged";
const UNMAPPED = "its fonts do not say which letters they draw";

const WARNINGS: [RegExp, flaw: string | null][] = [
  [/standard ?font/i, null],
  [/font|cmap/i, UNMAPPED],
  [/stream|xref|ignoring errors/i, DAMAGED],
];

interface Page extends Layout {
  pieces: Piece[];
  /** What was typed into its form, and the comments on it. */
  added: string[];
  letters: number;
  /** Why some of its text could not be made out. */
  flaw: string | null;
}

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

async function open(bytes: Uint8Array, options: object): Promise<Pdf> {
  // A file that was cut short may still open, with pages or words gone.
  if (!Buffer.from(bytes.subarray(-65_536)).includes("%%EOF"))
    throw new Unreadable("is a damaged PDF: its end is missing");
  try {
    return await getDocumentProxy(new Uint8Array(bytes), { cMapUrl, cMapPacked: true, ...options });
  } catch (error) {
    if ((error as Error).name !== "PasswordException") throw error;
    throw new Unreadable("is an encrypted PDF. Save a copy without its password");
  }
}

async function inkOn(pdf: Pdf, number: number): Promise<Ink> {
  const { OPS, AnnotationMode } = await getResolvedPDFJS();
  const names = new Map(Object.entries(OPS).map(([name, code]) => [code, name]));
  const nameOf = (code: number): string => names.get(code) ?? "";
  const page = await pdf.getPage(number);
  const list = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const operations = list.fnArray.map((code, at): Operation => [
    nameOf(code),
    (list.argsArray[at] ?? []) as never[],
  ]);
  page.cleanup();
  return inkOf(operations, page.view as Box, nameOf);
}

async function pagesOf(bytes: Uint8Array): Promise<Page[]> {
  const pdf = await open(bytes, { stopAtErrors: true });
  // Decoding pictures takes long. Leaving them out counts as an error, so the drawing is read from a second copy.
  const drawn = await open(bytes, { maxImageSize: 0, disableFontFace: true });
  const pages: Page[] = [];
  const { warn } = console;
  let warned: string | null = null;
  // PDF.js tells of text that it passes over in no other way.
  console.warn = (message: unknown) =>
    void (warned ??= WARNINGS.find(([words]) => words.test(String(message)))?.[1] ?? null);
  try {
    for (let number = 1; number <= pdf.numPages; number++) {
      warned = null;
      const page = await pdf.getPage(number);
      const items = (await page.getTextContent()).items
        .filter((item) => "str" in item)
        .map((item) => ({ ...item, str: withTicks(item.str.replace(BULLET, "•")) }));
      const annotations = (await page.getAnnotations()) as Annotation[];
      const added = [...new Set(annotations.flatMap(wordsOf))];
      page.cleanup();
      const text = [...items.map(({ str }) => str), ...added].join("");
      const letters = text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
      const flaw = warned ?? ((text.match(GARBLED)?.length ?? 0) > letters / 5 ? UNMAPPED : null);
      const legible = items.map((item) => ({ ...item, str: item.str.replace(GARBLED, "\ufffd") }));
      const ink = await inkOn(drawn, number);
      ink.lines.push(...strokesIn(annotations));
      const pieces = piecesOf(withBoxes(legible, annotations), looksOn(ink, linksIn(annotations)));
      pages.push({ ...layoutOf(pieces), pieces, added, letters, flaw });
    }
  } finally {
    console.warn = warn;
  }
  return pages;
}

/** Such as "page 2, pages 5-7". */
function pagesWhere(pages: Page[], holds: (page: Page) => boolean): string {
  const marks = pages.map((page) => (holds(page) ? "x" : " ")).join("");
  const runs = [...marks.matchAll(/x+/g)].map(({ index, 0: run }) =>
    placeOf("page", index + 1, index + run.length),
  );
  return runs.length > 30 ? `${runs.slice(0, 30).join(", ")} and others` : runs.join(", ");
}

export async function readPdf(bytes: Uint8Array): Promise<Extraction> {
  const pages = await pagesOf(bytes);
  const hasPictures = /\/Subtype\s*\/Image\b/.test(Buffer.from(bytes).toString("latin1"));
  const isBare = ({ letters }: Page): boolean =>
    letters < (hasPictures ? STAMP_LETTERS : FEWEST_LETTERS);
  if (pages.every(isBare)) {
    const flaw = pages.find((page) => page.flaw)?.flaw;
    throw new Unreadable(
      flaw
        ? `is a PDF with no text that can be read, because ${flaw}`
        : "is a PDF with no text, such as a scan. Run OCR on it, and send the result",
    );
  }
  const composer = new Composer();
  const body = bodySize(pages.flatMap(({ pieces }) => pieces));
  pages.forEach((page, at) => {
    composePage(composer, page, body, ["page", at + 1]);
    for (const words of page.added) composer.entry(words, ["page", at + 1]);
  });
  const bare = pagesWhere(pages, (page) => isBare(page) && !page.flaw);
  const charts = pagesWhere(pages, (page) => page.isCharts);
  const unclear = pagesWhere(pages, (page) => page.isUnclear && !page.isCharts);
  const flawed = pagesWhere(pages, (page) => page.flaw !== null);
  return composer.finish([
    ...(bare ? [`Little or no text, as on a scan or a picture: ${bare}.`] : []),
    ...(flawed ? [`Some text could not be made out: ${flawed}.`] : []),
    ...(charts
      ? [`Mostly charts, whose figures come without the labels that they belong to: ${charts}.`]
      : []),
    ...(unclear
      ? [
          `Its layout could not be told, so lines are as they are drawn, and a figure may be parted from its label: ${unclear}.`,
        ]
      : []),
    ...(hasPictures ? ["Not read: its pictures, and any words or figures in them."] : []),
  ]);
}
