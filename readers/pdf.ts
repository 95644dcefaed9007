import { getDocumentProxy } from "unpdf";
import { Composer } from "./composer.ts";
import { placeOf, Unreadable, type Extraction } from "./extraction.ts";
import { bodySize, composePage, isCharts, linesOf, type Line } from "./pdf-layout.ts";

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

interface Page {
  lines: Line[];
  /** What was typed into its form, and the comments on it. */
  added: string[];
  letters: number;
  /** Why some of its text could not be made out. */
  flaw: string | null;
}

async function open(bytes: Uint8Array): ReturnType<typeof getDocumentProxy> {
  // A file that was cut short may still open, with pages or words gone.
  if (!Buffer.from(bytes.subarray(-65_536)).includes("%%EOF"))
    throw new Unreadable("is a damaged PDF: its end is missing");
  try {
    return await getDocumentProxy(new Uint8Array(bytes), { stopAtErrors: true });
  } catch (error) {
    if ((error as Error).name !== "PasswordException") throw error;
    throw new Unreadable("is an encrypted PDF. Save a copy without its password");
  }
}

interface Annotation {
  subtype: string;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: unknown;
  contentsObj?: { str: string };
}

function wordsOf({
  subtype,
  fieldName,
  alternativeText,
  fieldValue,
  contentsObj,
}: Annotation): string[] {
  const value = [fieldValue]
    .flat()
    .filter((one) => typeof one === "string")
    .join(", ");
  if (subtype === "Widget")
    return value.trim() ? [`Form field "${alternativeText || fieldName}": ${value}`] : [];
  return contentsObj?.str.trim() && !/^(Link|Popup)$/.test(subtype)
    ? [`Comment: ${contentsObj.str}`]
    : [];
}

async function pagesOf(bytes: Uint8Array): Promise<Page[]> {
  const pdf = await open(bytes);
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
      const runs = (await page.getTextContent()).items
        .filter((item) => "str" in item)
        .map((run) => ({ ...run, str: run.str.replace(BULLET, "•") }));
      const added = [...new Set(((await page.getAnnotations()) as Annotation[]).flatMap(wordsOf))];
      page.cleanup();
      const text = [...runs.map(({ str }) => str), ...added].join("");
      const letters = text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
      const flaw = warned ?? ((text.match(GARBLED)?.length ?? 0) > letters / 5 ? UNMAPPED : null);
      const legible = runs.map((run) => ({ ...run, str: run.str.replace(GARBLED, "\ufffd") }));
      pages.push({ lines: linesOf(legible), added, letters, flaw });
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
  const body = bodySize(pages.flatMap(({ lines }) => lines));
  pages.forEach(({ lines, added }, at) => {
    composePage(composer, lines, body, ["page", at + 1]);
    for (const words of added) composer.entry(words, ["page", at + 1]);
  });
  const bare = pagesWhere(pages, (page) => isBare(page) && !page.flaw);
  const charts = pagesWhere(pages, (page) => isCharts(page.lines));
  const flawed = pagesWhere(pages, (page) => page.flaw !== null);
  return composer.finish([
    ...(bare ? [`Little or no text, as on a scan or a picture: ${bare}.`] : []),
    ...(flawed ? [`Some text could not be made out: ${flawed}.`] : []),
    ...(charts
      ? [`Mostly charts, whose figures come without the labels that they belong to: ${charts}.`]
      : []),
    ...(hasPictures ? ["Not read: its pictures, and any words or figures in them."] : []),
  ]);
}
