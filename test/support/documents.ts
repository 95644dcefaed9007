// Small files of each kind, made here.
import { deflateSync } from "node:zlib";
import CFB from "cfb";
import { strToU8, zipSync } from "fflate";

const HELVETICA = "/Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding";

/** A page is a list of `[x, y, size, text]`, or the bytes of a compressed content stream. */
export function pdf(pages, trailer = "", onEachPage = "", font = HELVETICA) {
  const drawn = (runs) =>
    runs.map(([x, y, size, text]) => `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET`).join("\n");
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}] >>`,
    `<< /Type /Font ${font} >>`,
    ...pages.flatMap((page, at) => {
      const stream = Array.isArray(page) ? deflateSync(Buffer.from(drawn(page), "latin1")) : page;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> /Contents ${5 + 2 * at} 0 R ${onEachPage} >>`,
        `<< /Filter /FlateDecode /Length ${stream.length} >>\nstream\n${stream.toString("latin1")}\nendstream`,
      ];
    }),
  ];
  let body = "%PDF-1.4\n";
  const offsets = objects.map((object, at) => {
    const offset = body.length;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
    return `${String(offset).padStart(10, "0")} 00000 n \n`;
  });
  const size = objects.length + 1;
  const end = `xref\n0 ${size}\n0000000000 65535 f \n${offsets.join("")}trailer\n<< /Size ${size} /Root 1 0 R ${trailer} >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + end, "latin1");
}

export const PASSWORD = `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <${"11".repeat(32)}> /U <${"22".repeat(32)}> >>`;

export const zip = (parts) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(parts).map(([name, part]) => [
          name,
          typeof part === "string" ? strToU8(part) : part,
        ]),
      ),
      { level: 1 },
    ),
  );

const paragraph = (text, style = "") =>
  `<w:p>${style && `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>`}<w:r><w:t>${text}</w:t></w:r></w:p>`;

/** A block is a paragraph, `{ heading }`, a table as a list of rows, or `{ xml }`. */
export function docx(blocks, others = {}) {
  const cells = (row) => row.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("");
  const body = blocks.map((block) => {
    if (typeof block === "string") return paragraph(block);
    if (Array.isArray(block))
      return `<w:tbl>${block.map((row) => `<w:tr>${cells(row)}</w:tr>`).join("")}</w:tbl>`;
    return block.xml ?? paragraph(block.heading, "Heading1");
  });
  const parts = Object.entries({ ...others, document: `<w:body>${body.join("")}</w:body>` }).map(
    ([name, xml]) => [
      `word/${name}.xml`,
      `<w:${name} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">${xml}</w:${name}>`,
    ],
  );
  return zip(Object.fromEntries(parts));
}

export const STYLES = { percent: 1, date: 2, money: 3 };

/** Each sheet is a list of rows. A cell is text, a number, null, or `{ value, style, formula }`. */
export function xlsx(sheets, workbook = "") {
  const strings = [];
  function cell(given, column, row) {
    if (given === null) return "";
    const at = `r="${String.fromCharCode(65 + column)}${row + 1}"`;
    if (typeof given === "string") return `<c ${at} t="s"><v>${strings.push(given) - 1}</v></c>`;
    const { value = "", style = 0, formula } = typeof given === "number" ? { value: given } : given;
    return `<c ${at} s="${style}">${formula ? `<f>${formula}</f>` : ""}<v>${value}</v></c>`;
  }
  const names = Object.keys(sheets);
  const parts = Object.values(sheets).map((rows, at) => [
    `xl/worksheets/sheet${at}.xml`,
    `<worksheet><sheetData>${rows.map((cells, row) => `<row r="${row + 1}">${cells.map((one, column) => cell(one, column, row)).join("")}</row>`).join("")}</sheetData></worksheet>`,
  ]);
  const relation = (id, type, target) =>
    `<Relationship Id="${id}" Type="relationships/${type}" Target="${target}"/>`;
  return zip({
    ...Object.fromEntries(parts),
    "xl/workbook.xml": `<workbook>${workbook}<sheets>${names.map((name, at) => `<sheet name="${name}" r:id="s${at}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${names.map((_, at) => relation(`s${at}`, "worksheet", `worksheets/sheet${at}.xml`)).join("")}${relation("a", "sharedStrings", "/xl/strings.xml")}${relation("b", "styles", "styles.xml")}</Relationships>`,
    "xl/strings.xml": `<sst>${strings.map((text) => `<si><t>${text}</t></si>`).join("")}</sst>`,
    "xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="#,##0.00 &quot;€&quot;"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="9"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
  });
}

export const PNG = Buffer.from(
  "89504e470d0a1a0a0000000d4948445200000001000000010100000000376ef9240000000a49444154789c636000000002000148afa4710000000049454e44ae426082",
  "hex",
);

/** The container of old Office files, and of encrypted new ones. */
export function compoundFile(streams) {
  const container = CFB.utils.cfb_new();
  for (const [name, bytes] of Object.entries(streams))
    CFB.utils.cfb_add(container, `/${name}`, bytes);
  return Buffer.from(CFB.write(container, { type: "buffer" }));
}

/** A multipart body. `files` maps names to their contents, or is a list of such pairs. */
export function form(request, files) {
  const body = new FormData();
  if (request) body.append("request", JSON.stringify(request));
  for (const [name, bytes] of Array.isArray(files) ? files : Object.entries(files))
    body.append("files", new Blob([bytes]), name);
  return body;
}
