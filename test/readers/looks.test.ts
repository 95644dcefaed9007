// What a reader of the original sees is what is stored: ticks, struck, raised and hidden text, and cells in their places.
import { existsSync, readFileSync } from "node:fs";
import CFB from "cfb";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { compoundFile, docx, xlsx, zip } from "../support/documents.ts";
import { fixture, read, readFixture } from "../support/reading.ts";

const MARKS = "Notice is ~~90 days~~ 30 days, or ~~60~~ 45. We serve 10^9 requests in Łódź for 5 €";

const PLANS = `| Item | Basic | Plus |
| Servers | 9000 [one cell for 2 rows] | 12 |
| Racks | [merged] | 14 |
| Audit log | Included | Included |
| Help |  | 7 |`;

/** A fixture with one of its parts changed. */
function withPart(name, part, edit) {
  const parts = unzipSync(fixture(name));
  return zip({ ...parts, [part]: edit(Buffer.from(parts[part]).toString()) });
}

describe.each(["docx", "odt", "rtf"])("a document in %s", (kind) => {
  test.each([
    ["struck and raised text", MARKS],
    ["hidden text", "The supplier may [Hidden: not] raise its prices."],
    ["a choice from a list", "Plan: Plus\n"],
    ["a footnote's number", "It costs $40^[1] a seat."],
    ["the footnote", "[1] An estimate."],
    ["a link's address", "here (https://example.com/terms)"],
    ["the numbers of clauses", "1. Scope\n2. Fees\n(a) Late fees\n(b) Interest"],
    ["merged cells", PLANS],
    ["a text box", "Prices exclude tax."],
  ])("has %s", async (_, words) => {
    expect(await readFixture(`terms.${kind}`)).toMatchObject({
      kind,
      text: expect.stringContaining(words),
    });
  });
});

test.each(["docx", "odt"])("%s has its ticks and comments", async (kind) => {
  const { text } = await readFixture(`terms.${kind}`);
  expect(text).toMatch(/Encrypted\? \[ \] ?Yes \[x\] ?No/);
  expect(text).toContain("[Comment: Too high.]");
});

describe.each(["xlsx", "xls", "ods"])("a workbook in %s", (kind) => {
  test.each([
    ["merged cells", PLANS],
    ["struck words in a cell", "| ~~50~~80 |"],
    ["raised words in a cell", "| Cells | 10^6 |"],
    ["a struck cell", "| Gone | ~~70~~ |"],
    ["a hidden column", "| Item | Now | [Hidden: Old] |"],
    ["a hidden row", "| [Hidden: Dropped] | [Hidden: 900] |"],
    ["a hidden sheet", "| [Hidden: Least] | [Hidden: 5] |"],
    ["numbers as they are shown", "| Growth | 12% |"],
    ["dates year first", "| Due | 2026-03-04 |"],
    ["a formula's result", "| Łódź | 21 |"],
  ])("has %s", async (_, words) => {
    expect(await readFixture(`costs.${kind}`)).toMatchObject({
      kind,
      text: expect.stringContaining(words),
    });
  });
});

test.each(["pptx", "odp"])("slides in %s have their notes, and each its place", async (kind) => {
  const { holding } = await readFixture(`pitch.${kind}`);
  expect(holding(MARKS).locator).toBe('"Terms", slide 1');
  expect(holding("promise")).toMatchObject({
    locator: '"Terms", notes of slide 1',
    text: "Speaker's notes: Do not promise a date.",
  });
  expect(holding(PLANS).locator).toBe('"Plans", slide 2, rows 1-5');
  expect(holding("[Hidden: Our floor is 5.]").locator).toMatch(/slide 3$/);
});

test("a shape that is hidden on a slide is marked", async () => {
  const file = withPart("pitch.pptx", "ppt/slides/slide1.xml", (xml) =>
    xml.replaceAll("<p:cNvPr ", '<p:cNvPr hidden="1" '),
  );
  expect((await read("a.pptx", file)).text).toContain("[Hidden: Notice is ~~90 days~~");
});

describe("Word", () => {
  const run = (text, properties = "") =>
    `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
  const box = (checked, drawn) =>
    `<w:sdt xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"><w:sdtPr><w14:checkbox><w14:checked w14:val="${checked}"/></w14:checkbox></w:sdtPr><w:sdtContent><w:r>${drawn}</w:r></w:sdtContent></w:sdt>`;
  const field = (settings) =>
    `<w:r><w:fldChar w:fldCharType="begin"><w:ffData>${settings}</w:ffData></w:fldChar></w:r><w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>`;
  const styles = `<w:style w:type="character" w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style><w:style w:type="character" w:styleId="Strong"><w:name w:val="Strong"/><w:rPr><w:b/><w:i/></w:rPr></w:style>`;

  test.each([
    [box(0, "<w:t>☐</w:t>") + run(" Yes ") + box(1, "<w:t>☒</w:t>") + run(" No"), "[ ] Yes [x] No"],
    [box(1, '<w:sym w:font="Wingdings 2" w:char="F052"/>') + run(" No"), "[x] No"],
    [field('<w:checkBox><w:default w:val="1"/></w:checkBox>') + run(" No"), "[x] No"],
    [
      field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>') + run(" No"),
      "[ ] No",
    ],
    ['<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run(" No"), "[x] No"],
    [run("May ") + run("not", '<w:rStyle w:val="Aside"/>'), "May [Hidden: not]"],
    [run("May ") + run("not", '<w:vanish w:val="0"/>'), "May not"],
    [run("Bold", "<w:b/><w:i/>") + run(" too", '<w:rStyle w:val="Strong"/>'), "Bold too"],
    [
      '<w:r><w:sym w:font="Wingdings 2" w:char="00A3"/><w:t>A</w:t><w:sym w:font="Wingdings 2" w:char="0052"/><w:t>B</w:t></w:r>',
      "[ ]A[x]B",
    ],
    [run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"],
    ["<w:r><w:t>10</w:t><w:noBreakHyphen/><w:t>20</w:t></w:r>", "10‑20"],
    [
      `<w:r><w:ruby><w:rt>${run("きん")}</w:rt><w:rubyBase>${run("金")}</w:rubyBase></w:ruby></w:r>`,
      "金",
    ],
    [run("31") + run("st", '<w:vertAlign w:val="superscript"/>') + run(" May"), "31st May"],
    [run("H") + run("2", '<w:vertAlign w:val="subscript"/>') + run("O"), "H2O"],
  ])("%#: %2$s", async (xml, text) => {
    const file = docx([{ xml: `<w:p>${xml}</w:p>` }], { styles });
    expect((await read("a.docx", file)).text).toBe(text);
  });

  const cell = (inner) =>
    `<w:tc>${inner.startsWith("<") ? inner : `<w:p>${run(inner)}</w:p>`}</w:tc>`;
  const table = (...rows) =>
    `<w:tbl>${rows.map((row) => `<w:tr>${row.map((one) => (one.startsWith("<w:trPr") ? one : cell(one))).join("")}</w:tr>`).join("")}</w:tbl>`;

  test("a row that starts late, and a table in a cell, keep their columns", async () => {
    const late = ['<w:trPr><w:gridBefore w:val="1"/></w:trPr>', "70", "80"];
    const nested = ["Oak", "", `${table(["Year 1", "5"], ["Year 2", "6"])}<w:p/>`];
    const xml = table(["Firm", "Setup", "Monthly"], late, nested);
    expect((await read("a.docx", docx([{ xml }]))).text).toBe(
      "| Firm | Setup | Monthly |\n|  | 70 | 80 |\n| Oak |  | (Year 1 / 5; Year 2 / 6) |",
    );
  });

  test("rows inside a content control are read", async () => {
    const xml = table(["Item", "Cost"], ["Roof", "90"]).replace(
      /<w:tr>(?!.*<w:tr>).*<\/w:tr>/,
      "<w:sdt><w:sdtPr/><w:sdtContent>$&</w:sdtContent></w:sdt>",
    );
    expect((await read("a.docx", docx([{ xml }]))).text).toContain("| Roof | 90 |");
  });

  test("a page that is included in it is read in its place", async () => {
    const chunk = '<w:altChunk xmlns:r="r" r:id="page"/>';
    const file = zip({
      ...unzipSync(docx(["Before", { xml: chunk }, "After"])),
      "word/_rels/document.xml.rels":
        '<Relationships><Relationship Id="page" Type="r/aFChunk" Target="/word/a.htm"/></Relationships>',
      "word/a.htm": "<html><p>The boiler <s>works</s> leaks &amp; rusts.</p></html>",
    });
    expect((await read("a.docx", file)).text).toBe(
      "Before\n\nThe boiler ~~works~~ leaks & rusts.\n\nAfter",
    );
  });

  test("a long struck stretch is marked in every passage that it reaches", async () => {
    const xml = `<w:p>${run("All of this was withdrawn. ".repeat(200), "<w:strike/>")}</w:p>`;
    const { passages } = await read("a.docx", docx([{ xml }]));
    expect(passages.length).toBeGreaterThan(3);
    for (const [, text] of passages)
      expect(text.replace(/~~\S.*?\S~~/g, "").length).toBeLessThan(500);
  });
});

test("RTF: Word's tick boxes have their state, and one that has none says so", async () => {
  const box = (state) =>
    String.raw`{\field{\*\fldinst { FORMCHECKBOX }{\*\formfield{\fftype1${state}}}}{\fldrslt }}`;
  const source = String.raw`{\rtf1\ansi {\b Bold} \\v {\i too}: ${box("\\ffres25\\ffdefres1")}Yes ${box("\\ffres0\\ffdefres1")}No\par}`;
  expect((await read("a.rtf", source)).text).toBe("Bold \\v too: [x] Yes [ ] No");
  expect((await readFixture("terms.rtf")).notes).toContainEqual(expect.stringContaining("[?]"));
});

test.each([
  [String.raw`Fee {\deleted\revauthdel1 5\'30\u8364?}{\revised 80}`, "Fee 80"],
  [String.raw`5 {\f3 m}g, {\f3\'b3} 9 {\f4\u-3842\'fe} No`, "5 μg, ≥ 9 [x] No"],
  [String.raw`Up {\field{\*\fldinst SYMBOL 179 \\f "Symbol"}{\fldrslt\f3}} 9`, "Up ≥ 9"],
])("RTF: %s", async (body, text) => {
  const fonts = String.raw`{\fonttbl{\f0 Arial;}{\f3\fcharset2{\*\panose 05}Symbol;}{\f4\fnil Wingdings;}}`;
  expect((await read("a.rtf", String.raw`{\rtf1\ansi${fonts}\pard ${body}\par}`)).text).toBe(text);
});

describe("Excel", () => {
  const sums = [
    ["Item", "Cost"],
    ["Rent", 5],
    ["Total", { formula: "SUM(B2:B2)", value: 0 }],
  ];

  test("a 0 only holds a formula's place if the file asks to be calculated", async () => {
    expect(await read("a.xlsx", xlsx({ sums }, '<calcPr fullCalcOnLoad="1"/>'))).toMatchObject({
      text: expect.stringContaining("| Total | =SUM(B2:B2) |"),
      notes: [expect.stringContaining("1 formula with no saved result")],
    });
    expect((await read("a.xlsx", xlsx({ sums }))).text).toContain("| Total | 0 |");
  });

  test("a sheet that is a chart, a far empty cell and a built-in format are no obstacle", async () => {
    const parts = unzipSync(xlsx({ sums: [...sums, ["Tax", { value: 1200.5, style: 1 }]] }));
    const edit = (name, from, to) => ({
      [name]: Buffer.from(parts[name]).toString().replace(from, to),
    });
    const file = zip({
      ...parts,
      ...edit("xl/workbook.xml", "</sheets>", '<sheet name="Chart" r:id="c"/>$&'),
      ...edit(
        "xl/_rels/workbook.xml.rels",
        "</Rel",
        '<Relationship Id="c" Type="r/chartsheet" Target="c.xml"/>$&',
      ),
      ...edit(
        "xl/worksheets/sheet0.xml",
        "</sheetData>",
        '<row r="9000"><c r="XFD9000" s="1"/></row>$&',
      ),
      ...edit("xl/styles.xml", 'numFmtId="9"', 'numFmtId="44"'),
    });
    expect((await read("a.xlsx", file)).text).toMatch(/\| Tax \| \$ ?1,200.50 \|/);
  });

  test("a number that only its colour shows to be negative keeps its sign", async () => {
    const parts = unzipSync(xlsx({ sums: [...sums, ["Loss", { value: -5, style: 3 }]] }));
    const styles = Buffer.from(parts["xl/styles.xml"])
      .toString()
      .replace(/formatCode="[^"]*"/, 'formatCode="0;[Red]0"');
    expect((await read("a.xlsx", zip({ ...parts, "xl/styles.xml": styles }))).text).toContain(
      "| Loss | -5 |",
    );
  });

  test("a tick box that floats over the cells is read", async () => {
    const shape = `<v:shape><v:textbox><div>Audited</div></v:textbox><x:ClientData ObjectType="Checkbox"><x:Anchor>1, 0, 2, 0</x:Anchor><x:Checked>1</x:Checked></x:ClientData></v:shape>`;
    const file = zip({ ...unzipSync(xlsx({ sums })), "xl/drawings/vmlDrawing1.vml": shape });
    expect((await read("a.xlsx", file)).text).toContain("[x] Audited (at row 3)");
  });
});

test.each([
  ['<p>Was <span style="text-decoration: underline line-through">$9</span> $6', "Was ~~$9~~ $6"],
  ["<style>.old b { text-decoration: line-through }</style><p class=old><b>$9</b> $6", "~~$9~~ $6"],
  [
    "<style>p { color red } s2 { } .old { text-decoration: line-through }</style><p><i class=old>$9</i> $6",
    "~~$9~~ $6",
  ],
  [
    "<style>.no { display: none } @media (min-width: 768px) { .md\\:on { display: block } }</style><p class='no md:on'>A",
    "A",
  ],
  ['<p style="display:flex"><span>10</span><span>20</span></p>', "10 20"],
  ['<p>$40<span style="position:relative;top:-.5em">1</span>', "$40^1"],
  ['<p><font face="Wingdings">þ</font> No', "[x] No"],
  [
    "<table><tfoot><tr><td>Sum<td>3</tfoot><tr><th>Item<th>Cost<tr><td>Oak<td>3</table>",
    "| Item | Cost |\n| Oak | 3 |\n| Sum | 3 |",
  ],
  [
    "<table><tr><th>Cost<th>Item<tr><td rowspan=2>900<td>Oak<tr><td>Elm</table>",
    "| Cost | Item |\n| 900 [one cell for 2 rows] | Oak |\n| [merged] | Elm |",
  ],
  ["<del><p>One<p>Two</del>", "~~One~~\n\n~~Two~~"],
  [
    "<style>.t { display: none } .t.on { display: block }</style><p class=t>A<p class='t on'>B",
    "[Hidden: A]\n\nB",
  ],
  ["<style>@media print { p { display: none } } p::after { display: none }</style><p>Seen", "Seen"],
  ["<p>May <span hidden>not</span> go", "May [Hidden: not] go"],
  ['<p>10<span style="vertical-align:super">-6</span> m<sup>2 or 3</sup>', "10^-6 m^(2 or 3)"],
  ["<p><input type=radio> Yes <input type=radio checked> No", "[ ] Yes [x] No"],
  [
    "<p>Plan: <select><option>Basic<option selected>Plus</select> for <input value=40>",
    "Plan: Plus for 40",
  ],
  [
    "<ul class=inline-task-list><li class=checked>Tested<li>Signed</ul>",
    "- [x] Tested\n- [ ] Signed",
  ],
  [
    '<p><a href="https://example.com/a">this</a> <a href="#top">up</a>',
    "this (https://example.com/a) up",
  ],
  ['<p><a href="https://example.com/">example.com</a>', "example.com"],
  [
    "<table><tr><th>Firm<th>Setup<th>Monthly<tr><td>Oak<td><td><table><tr><td>Y1<td>5<tr><td>Y2<td>6</table></table>",
    "| Firm | Setup | Monthly |\n| Oak |  | (Y1 / 5; Y2 / 6) |",
  ],
  [
    "<table><tr><th>Item<th>A<th>B<tr><td>Seats<td colspan=2>Up to 5</table>",
    "| Item | A | B |\n| Seats | Up to 5 [one cell for 2 columns] | [merged] |",
  ],
  [
    "<table><tr><th rowspan=2>Team<th colspan=2>Q1<tr><th>Plan<th>Real<tr><td>Ops<td>1<td>2<tr><td>Web<td>3<td>4</table>",
    "Team Q1\n\n| Team | Q1: Plan | Q1: Real |\n| Ops | 1 | 2 |\n| Web | 3 | 4 |",
  ],
])("HTML: %s", async (html, text) => {
  expect((await read("a.html", `<html>${html}`)).text).toBe(text);
});

const SHARED = "../shared/data/misread";

test.skipIf(!existsSync(SHARED)).each([
  ["confluence-export.doc", "148,000 €"],
  ["docx-altchunk.docx", "The roof must be replaced."],
  ["docx-checkbox.docx", "[ ] Yes [x] No"],
  ["docx-footnote-numbers.docx", "[2] An estimate."],
  ["docx-textbox-drawing.docx", "Prices exclude tax."],
  ["html-meta-charset.html", "Договор"],
  ["pdf-cjk-cmap.pdf", "本契約は三月末に終了し"],
  ["pdf-columns-by-row.pdf", "the lease and\nfound that"],
  ["pdf-empty-cells-wrapped.pdf", "| Transfer A |  | 250.00 |"],
  ["pdf-rtl.pdf", "המחיר עלה מ 300 ל 450"],
  ["pdf-rtl.pdf", "العقد قبل 30 يوما"],
  ["pdf-strike.pdf", "~~90 days~~ 30 days"],
  ["pdf-superscript.pdf", "$40^1 a seat"],
  ["public/REPAIR-2022-INV-001_multipage.pdf", "| Body Labor |  | 2 | 150 | 300 |"],
  ["public/msg_simple.msg", "This is a simple email body."],
  ["public/test.xls", "| Alpha | Beta | Gamma | Delta |"],
])("the sample %s has %j", async (name, words) => {
  expect((await read(name, readFileSync(`${SHARED}/${name}`))).text).toContain(words);
});

describe("words that are hidden or raised by other means", () => {
  const white =
    '<w:r><w:t xml:space="preserve">May </w:t></w:r><w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t>not</w:t></w:r>';

  test.each([
    [`<w:p>${white}</w:p>`, "May [Hidden: not]"],
    [`<w:p><w:pPr><w:shd w:fill="000080"/></w:pPr>${white}</w:p>`, "May not"],
    [
      `<w:tbl><w:tr><w:tc><w:p>${white}</w:p></w:tc></w:tr></w:tbl><w:p>${white}</w:p>`,
      "May not\n\nMay [Hidden: not]",
    ],
  ])("white in Word, %#", async (xml, text) =>
    expect((await read("a.docx", docx([{ xml }]))).text).toBe(text),
  );

  test.each([
    ['<p>May <span style="color:#FFF">not</span></p>', "May [Hidden: not]"],
    ['<p style="color:white">No <b style="color:red">Yes</b></p>', "[Hidden: No] Yes"],
    ['<div style="background:navy"><p style="color:white">Buy</p></div>', "Buy"],
    ['<p style="color:white"><a style="background-color:navy">Buy</a></p>', "Buy"],
    ['<link rel="stylesheet" href="a.css"><p style="color:white">Buy</p>', "Buy"],
    ['<p>$40<span style="vertical-align:text-top;font-size:60%">99</span></p>', "$40^99"],
    ['<p>$40<span style="vertical-align:top">0</span></p>', "$400"],
  ])("%s", async (html, text) => expect((await read("a.html", html)).text).toBe(text));

  test.each([
    [String.raw`May {\cf2 not} go`, "May [Hidden: not] go"],
    [String.raw`May \cf2\chcbpat2 n\u243?t\cf1  go`, "May [Hidden: nót] go"],
    [String.raw`\cf2 No\plain  Yes`, "[Hidden: No] Yes"],
    [String.raw`May {\v\cf2 n\cf1 ot} go`, "May [Hidden: not] go"],
    [String.raw`May {\cf2\highlight1 not} go`, "May not go"],
    [String.raw`\cbpat1\cf2 Title\par\pard Aside`, "Title\n\n[Hidden: Aside]"],
    [String.raw`\shading2\cf2 Title\par\pard\shading0 Aside`, "Title\n\n[Hidden: Aside]"],
    [String.raw`\trowd\cellx900\intbl\cf2 Title\cell\row`, "Title"],
  ])("white in RTF: %s", async (body, text) => {
    const colours = String.raw`{\colortbl;\red0\green0\blue128;\red255\green255\blue255;}`;
    expect((await read("a.rtf", String.raw`{\rtf1\ansi${colours}\pard ${body}\par}`)).text).toBe(
      text,
    );
  });

  const WHITE_INK = '<style:text-properties fo:color="#FFFFFF"/>';

  test.each([
    [WHITE_INK, "may [Hidden: not] raise"],
    [WHITE_INK.replace("/>", ' fo:background-color="#000080"/>'), "may not raise"],
  ])("white in OpenDocument text, %#", async (properties, words) => {
    const file = withPart("terms.odt", "content.xml", (xml) =>
      xml.replace('<style:text-properties text:display="none"/>', properties),
    );
    expect((await read("a.odt", file)).text).toContain(words);
  });

  test.each([
    [WHITE_INK, "| Gone | [Hidden: 70] |"],
    [`<style:table-cell-properties fo:background-color="#000080"/>${WHITE_INK}`, "| Gone | 70 |"],
  ])("white in an OpenDocument sheet, %#", async (properties, words) => {
    const file = withPart("costs.ods", "content.xml", (xml) =>
      xml.replaceAll(
        /<style:text-properties style:text-line-through-style="solid"[^>]*>/g,
        properties,
      ),
    );
    expect((await read("a.ods", file)).text).toContain(words);
  });

  const solid = (rgb) => `<patternFill patternType="solid"><fgColor rgb="${rgb}"/></patternFill>`;
  const RULE =
    '<conditionalFormatting sqref="B2"><cfRule type="cellIs" priority="1" operator="greaterThan"><formula>0</formula></cfRule></conditionalFormatting>';

  test.each([
    ['theme="0"', "<patternFill/>", "", "[Hidden: 5]"],
    ['rgb="FFFFFFFF"', solid("FFFFFFFF"), "", "[Hidden: 5]"],
    ['theme="0" tint="-0.5"', "<patternFill/>", "", "5"],
    ['theme="0"', solid("FF000080"), "", "5"],
    ['theme="0"', "<patternFill/>", RULE, "5"],
  ])("white in Excel, %#", async (colour, fill, rules, cell) => {
    const parts = unzipSync(
      xlsx({
        sums: [
          ["Item", "Cost"],
          ["Fee", { value: 5, style: 1 }],
        ],
      }),
    );
    const sheet = "xl/worksheets/sheet0.xml";
    const file = zip({
      ...parts,
      [sheet]: Buffer.from(parts[sheet]).toString().replace("</sheetData>", `$&${rules}`),
      "xl/styles.xml": `<styleSheet><fonts><font/><font><color ${colour}/></font></fonts><fills><fill/><fill/><fill>${fill}</fill></fills><cellXfs><xf/><xf fontId="1" fillId="2"/></cellXfs></styleSheet>`,
    });
    expect((await read("a.xlsx", file)).text).toContain(`| Fee | ${cell} |`);
  });

  test.each([
    [0, "| Gone | [Hidden: 70] |"],
    [1, "| Gone | 70 |"],
  ])("white in an old Excel file, on the fill %i", async (pattern, words) => {
    const stream = Buffer.from(CFB.find(CFB.read(fixture("costs.xls")), "Workbook").content);
    for (let at = 0; stream.readUInt16LE(at) !== 0x0a; at += 4 + stream.readUInt16LE(at + 2)) {
      const [type, data] = [stream.readUInt16LE(at), stream.subarray(at + 4)];
      // A struck font becomes a white one, and every cell's format gets the fill.
      if (type === 0x31 && data[2] & 8) data.set([0, 0, 9, 0], 2);
      if (type === 0xe0) data.set([pattern << 2, 12], 17);
    }
    expect((await read("a.xls", compoundFile({ Workbook: stream }))).text).toContain(words);
  });

  test("a hidden group on a slide", async () => {
    const box = (words) =>
      `<draw:frame><draw:text-box><text:p>${words}</text:p></draw:text-box></draw:frame>`;
    const file = withPart("pitch.odp", "content.xml", (xml) =>
      xml.replace(
        "</draw:frame>",
        `$&<draw:g drawooo:display="none">${box("Floor: 5")}</draw:g>${box("Ask: 9")}`,
      ),
    );
    expect((await read("a.odp", file)).text).toContain("[Hidden: Floor: 5]\nAsk: 9");
  });
});

test("letters that an RTF file has unescaped are read by its code page, with a note if they are UTF-8", async () => {
  const reading = (letters) =>
    read(
      "a.rtf",
      Buffer.concat([Buffer.from("{\\rtf1\\ansi\\ansicpg1251 "), letters, Buffer.from("}")]),
    );
  expect(await reading(Buffer.from("c4e0", "hex"))).toMatchObject({ text: "Да", notes: [] });
  expect((await reading(Buffer.from("Да"))).notes).toEqual([
    expect.stringContaining("plain UTF-8"),
  ]);
});

describe("a heading that its style hides or strikes out is marked", () => {
  const inWord = (id, look, parent) => ({
    style: `<w:style w:type="paragraph" w:styleId="${id}"><w:name w:val="heading ${id.at(-1)}"/>${parent ? `<w:basedOn w:val="${parent}"/>` : ""}<w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:rPr>${look}</w:rPr></w:style>`,
    xml: `<w:p><w:pPr><w:pStyle w:val="${id}"/></w:pPr><w:r><w:t>Fees</w:t></w:r></w:p>`,
  });
  const headings = [inWord("Heading1", "<w:vanish/>"), inWord("Heading2", "<w:strike/>")];
  const odfStyle = (name, look) =>
    `<style:style style:name="${name}" style:family="paragraph"><style:text-properties ${look}/></style:style>`;
  const odfHeading = (style) =>
    `<text:h text:style-name="${style}" text:outline-level="1">Fees</text:h>`;
  const odtHeadedIn = (styles, earlierStyles = "") =>
    withPart("terms.odt", "content.xml", (xml) =>
      xml
        .replace(
          "</office:automatic-styles>",
          `${earlierStyles}${odfStyle("Unseen", 'text:display="none"')}${odfStyle("Gone", 'style:text-line-through-style="solid"')}$&`,
        )
        .replace("</office:text>", `${styles.map(odfHeading).join("")}$&`),
    );

  test.each([
    ["docx", () => docx(headings, { styles: headings.map(({ style }) => style).join("") })],
    ["odt", () => odtHeadedIn(["Unseen", "Gone"])],
    [
      "rtf",
      () =>
        Buffer.from(
          String.raw`{\rtf1{\stylesheet{\s1\outlinelevel0\v heading 1;}{\s2\outlinelevel1\strike heading 2;}}\pard\plain\s1\outlinelevel0\v Fees\par\pard\plain\s2\outlinelevel1\strike Fees\par}`,
        ),
    ],
  ])("in %s", async (kind, file) => {
    expect((await read(`a.${kind}`, file())).text).toContain("[Hidden: Fees]\n\n~~Fees~~");
  });

  const heirs = [
    inWord("Heading3", "", "Heading1"),
    inWord("Heading4", "", "Heading2"),
    inWord("Heading5", '<w:vanish w:val="0"/>', "Heading1"),
  ];
  const odfHeir = (name, parent) =>
    `<style:style style:name="${name}" style:family="paragraph" style:parent-style-name="${parent}"/>`;

  test.each([
    [
      "docx",
      () => docx(heirs, { styles: [...heirs, ...headings].map(({ style }) => style).join("") }),
    ],
    [
      "odt",
      () =>
        odtHeadedIn(
          ["A", "B", "C"],
          odfHeir("A", "Unseen") + odfHeir("B", "Gone") + odfHeir("C", "Standard"),
        ),
    ],
  ])(
    "in %s, also if its style only inherits that, from one that comes later",
    async (kind, file) => {
      expect((await read(`a.${kind}`, file())).text).toMatch(
        /\[Hidden: Fees\]\n\n~~Fees~~\n\n(# )?Fees/,
      );
    },
  );
});
