import { zipSync } from "fflate";
import mammoth from "mammoth";
import { withNumbers } from "./docx-numbers.ts";
import { leftOut, type Extraction } from "./extraction.ts";
import { readHtml } from "./html.ts";
import { countParts, type Parts } from "./zip.ts";

const styleMap = ["p[style-name='Title'] => h1:fresh", "comment-reference => sup"];

export async function readDocx(parts: Parts): Promise<Extraction> {
  // Packed again from the parts that were counted, so that no other reading of the archive can swell.
  const buffer = Buffer.from(zipSync(Object.fromEntries(withNumbers(parts)), { level: 0 }));
  const convertImage = mammoth.images.imgElement(() => Promise.resolve({ src: "" }));
  const { value } = await mammoth.convertToHtml({ buffer }, { styleMap, convertImage });
  const read = readHtml(value.replaceAll("<ol>", '<ol type="none">'));
  const body = parts.get("word/document.xml") ?? Buffer.alloc(0);
  const margins = [...parts].some(
    ([name, xml]) =>
      /^word\/(header|footer)\d*\.xml$/.test(name) && /<w:t[ >][^<]*\p{L}{2}/u.test(xml.toString()),
  );
  const notes = [
    ...leftOut(countParts(parts, /^word\/charts\/chart\d+\.xml$/), "chart"),
    ...leftOut(countParts(parts, /^word\/diagrams\/data\d+\.xml$/), "diagram"),
    ...leftOut(body.toString().match(/<m:oMath>/g)?.length ?? 0, "equation"),
    ...(margins ? ["Not read: the page header and footer."] : []),
    ...(body.includes("<w:del ") || body.includes("<w:ins ")
      ? ["It has tracked changes, and was read as if they were accepted."]
      : []),
  ];
  return { ...read, notes: [...read.notes, ...notes] };
}
