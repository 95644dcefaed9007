import { existsSync, readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { compoundFile, docx, PASSWORD, pdf, PNG, STYLES, xlsx, zip } from "../support/documents.ts";
import { fixture, read } from "../support/reading.ts";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at + 1));

const SENTENCE =
  "The café in Zürich took 1.200 € a day, which is more than the plan had allowed for in its first year of trade.";
const SALES = [
  ["Town", "Note", "Sales"],
  ...times(80, (n) => [`Town ${n}`, `Crème brûlée, batch ${n}`, `${n}00`]),
];
const HEADER = "| Town | Note | Sales |\n";

const delimited = (rows, mark) =>
  rows
    .map((row) =>
      row
        .map((cell) =>
          cell.includes(mark) || /["\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell,
        )
        .join(mark),
    )
    .join("\n") + "\n";

const htmlTable = (rows) =>
  `<table>${rows.map((row) => `<tr><td>${row.join("<td>")}`).join("")}</table>`;

describe("a passage knows where it is from", () => {
  test("Markdown: its heading and lines, and a comment in a code block is no heading", async () => {
    const { holding } = await read(
      "a.md",
      `# Plan\n${SENTENCE}\n\n\`\`\`sh\n\n# build\nmake all # ${SENTENCE}\n\`\`\`\n## Risks ##\nFew.`,
    );
    expect(holding("make all").locator).toBe('"Plan", lines 4-8');
    expect(holding("Few.").locator).toBe('"Risks", lines 9-10');
  });

  test("reStructuredText: a title with a rule beneath it, or above it too", async () => {
    const { passages } = await read(
      "a.rst",
      `=====\nTitle\n=====\n\n${SENTENCE}\n\nSub\n~~~\n\n${SENTENCE}\n\nLast\n----\nEnd.`,
    );
    expect(passages.map(([locator]) => locator)).toEqual([
      '"Title", lines 1-5',
      '"Sub", lines 7-10',
      '"Last", lines 12-14',
    ]);
  });

  test("source code: cut between definitions, with their comments, and named by what it is inside of", async () => {
    const method = (n) =>
      `    # Step ${n}.\n    def step_${n}(self):\n${times(6, (k) => `        total_${n} += weight * ${k}`).join("\n")}\n`;
    const { passages, holding } = await read(
      "a.py",
      `import os\n\nclass Plan:\n${times(12, method).join("\n")}\ndef main():\n    pass\n`,
    );
    for (const [, text] of passages.slice(1)) expect(text).toMatch(/^(# Step|def main)/);
    expect(holding("step_9").locator).toMatch(/^"class Plan", lines \d+-\d+$/);
    expect(holding("def main").locator).toMatch(/^lines/);
  });

  test("YAML and JSON: the keys above it, also when all is on one line", async () => {
    const hosts = times(90, (n) => ({ name: `host-${n}`, memory: `${n} GB` }));
    const yaml = `fleet:\n  hosts:\n${hosts.map(({ name, memory }) => `    - name: ${name}\n      memory: ${memory}\n`).join("")}`;
    const inYaml = (await read("a.yml", yaml)).holding("host-60");
    expect(inYaml).toMatchObject({
      locator: expect.stringMatching(/^"fleet > hosts", lines/),
      text: expect.stringMatching(/^- name/),
    });
    const inJson = (await read("a.json", JSON.stringify({ fleet: { hosts } }))).holding("host-60");
    const [, first] = /^"fleet\.hosts\[(\d+)\]", line 1$/.exec(inJson.locator);
    expect(inJson.text).toMatch(new RegExp(`^{"name":"host-${Number(first) + 1}"`));
  });

  test("a log: its lines, with a stack trace kept by the line that it follows", async () => {
    const log = times(
      40,
      (n) => `2026-01-01 10:00:${n}, ERROR, job ${n} failed\n    at run (job.js:${n})\n`,
    ).join("");
    for (const name of ["a.log", "output"]) expect((await read(name, log)).text).toBe(log);
    for (const [, text] of (await read("a.log", log)).passages) expect(text).toMatch(/^2026/);
  });

  test("HTML: its heading, with scripts left out, and lists and struck words kept as such", async () => {
    const page = `<!doctype html><style>p{}</style><h1>Plan &amp; cost</h1><script>alert(1)</script><p>It costs <s>9</s> 10<sup>3</sup>&nbsp;€.<br>So<b>on</b>.<ol start=3><li>Buy<li><p>Sell</ol><img src=a.png>`;
    expect(await read("page", page)).toMatchObject({
      passages: [
        [
          '"Plan & cost", paragraphs 1-4',
          "Plan & cost\n\nIt costs ~~9~~ 10^3 €.\nSoon.\n3. Buy\n4. Sell",
        ],
      ],
      notes: ["Not read: 1 picture."],
    });
  });

  test("PDF: its page and heading, and a page with no text is named", async () => {
    const body = (y, words) =>
      times(3, (n) => [72, y - 14 * n, 11, `${words}, and this is line ${n} of the paragraph.`]);
    const table = [["Town", "Sales"], ...times(3, (n) => [`Town ${n}`, `${n}00`])].flatMap(
      (row, at) => row.map((cell, column) => [72 + 150 * column, 700 - 14 * at, 11, cell]),
    );
    const { holding, notes } = await read(
      "a.pdf",
      pdf([
        [[72, 720, 18, "Café plan"], ...body(700, "It is open")],
        [],
        body(700, "It is shut"),
        table,
      ]),
    );
    expect(holding("is open").locator).toBe('"Café plan", page 1');
    expect(holding("is shut").locator).toBe('"Café plan", page 3');
    expect(holding("Town 2").text).toMatch(/^\| Town \| Sales \|\n\| Town 1 \| 100 \|/);
    expect(notes).toEqual(["Little or no text, as on a scan or a picture: page 2."]);
  });

  test("DOCX: its heading, with tracked changes taken as accepted and said so", async () => {
    const xml =
      '<w:p><w:del w:id="1"><w:r><w:delText>Nine</w:delText></w:r></w:del><w:ins w:id="2"><w:r><w:t>Ten</w:t></w:r></w:ins></w:p>';
    const { passages, notes } = await read(
      "a.docx",
      docx([{ heading: "Cost" }, SENTENCE, { heading: "Staff" }, { xml }]),
    );
    expect(passages).toEqual([
      ['"Cost", paragraphs 1-2', `Cost\n\n${SENTENCE}`],
      ['"Staff", paragraphs 3-4', "Staff\n\nTen"],
    ]);
    expect(notes).toEqual([expect.stringContaining("tracked changes")]);
  });

  test("XLSX: its sheet and rows, with cells as they are shown and dates year first", async () => {
    const row = [
      { value: 0.12, style: STYLES.percent },
      { value: 46085, style: STYLES.date },
      { value: 1234.5, style: STYLES.money },
      null,
      0.1 + 0.2,
      { formula: "E4*2" },
    ];
    const sheets = {
      Empty: [],
      "Q1 plan": [["Draft"], [], ["Growth", "Due", "Cost", null, "Sum", "Twice"], row],
    };
    expect(await read("a.xlsx", xlsx(sheets))).toMatchObject({
      passages: [
        ['"Q1 plan", row 1', "Q1 plan\nDraft"],
        [
          '"Q1 plan", rows 3-4',
          "| Growth | Due | Cost | Sum | Twice |\n| 12% | 2026-03-04 | 1,234.50 € | 0.3 | =E4*2 |",
        ],
      ],
      notes: [expect.stringContaining("1 formula with no saved result")],
    });
    expect((await read("a.xlsx", xlsx(sheets, '<workbookPr date1904="1"/>'))).text).toContain(
      "2030-03-05",
    );
  });
});

describe("a passage of a table carries its header", () => {
  test.each([
    ["a.csv", delimited(SALES, ","), /^rows \d+-\d+$/],
    ["a.tsv", delimited(SALES, "\t"), /^rows \d+-\d+$/],
    ["a.xlsx", xlsx({ Sales: SALES }), /^"Sales", rows \d+-\d+$/],
    ["a.docx", docx([{ heading: "Sales" }, SALES]), /^"Sales", table 1, rows \d+-\d+$/],
    ["a.html", `<h2>Sales</h2>${htmlTable(SALES)}`, /^"Sales", table 1, rows \d+-\d+$/],
  ])("%s", async (name, contents, locator) => {
    const passage = (await read(name, contents)).holding(
      "| Town 70 | Crème brûlée, batch 70 | 7000 |",
    );
    expect(passage.locator).toMatch(locator);
    const [first] = /\d+(?=-)/.exec(passage.locator);
    expect(passage.text).toMatch(
      new RegExp(`^${HEADER.replaceAll("|", "\\|")}\\| Town ${first - 1} `),
    );
  });

  test("in Markdown and reStructuredText", async () => {
    const body = SALES.slice(1)
      .map((row) => `| ${row.join(" | ")} |\n`)
      .join("");
    for (const top of [`${HEADER}|---|:--|--:|\n`, `+--+--+--+\n${HEADER}+==+==+==+\n`])
      expect(
        (await read("a.md", `# Één\n\n${top}${body}`)).holding("Town 70").text.startsWith(top),
      ).toBe(true);
  });

  test("in each cell, when it is too wide to repeat", async () => {
    const rows = [
      times(200, (n) => `Measure ${n}`),
      times(200, String),
      times(200, (n) => `${n}.5`),
    ];
    expect(
      (await read("a.csv", delimited(rows, ","))).holding("| Measure 190: 190.5 |").locator,
    ).toBe("row 3");
  });

  test("and a second table on a sheet has its own", async () => {
    const staff = [["Name", "Hours"], ...times(200, (n) => [`Person ${n}`, `${n}`])];
    const { holding } = await read("a.csv", delimited([...SALES, [], ["Staff"], ...staff], ","));
    expect(holding("Person 190").text).toMatch(/^\| Name \| Hours \|\n/);
  });

  test("and a cell that spans rows is in each of them", async () => {
    const { text } = await read(
      "a.html",
      "<table><tr><th>Town<th>Year<tr><td rowspan=2>Bern<td>2025<tr><td>2026</table>",
    );
    expect(text).toContain("| Bern | 2026 |");
  });
});

describe("as really saved, a file reads the same as a clean one", () => {
  const NOTES = `# Notes\n\n${SENTENCE}\n\nThey said “later”.\n`;
  const SAVED = {
    "a byte order mark": (text) => `\ufeff${text}`,
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    "CR alone": (text) => text.replaceAll("\n", "\r"),
    "accents apart from their letters": (text) => text.normalize("NFD"),
    "UTF-16": (text) => iconv.encode(text, "utf-16le", { addBOM: true }),
    "UTF-16, big end first": (text) => iconv.encode(text, "utf-16be", { addBOM: true }),
    "Windows-1252": (text) => iconv.encode(text, "windows-1252"),
  };
  const CLEAN = {
    "a.md": NOTES,
    "a.csv": delimited(SALES, ","),
    "a.json": JSON.stringify({ SENTENCE }, null, 1),
    "a.html": `<html><p>${SENTENCE}</p>`,
  };

  test.each(Object.entries(SAVED))("%s", async (_, save) => {
    for (const [name, clean] of Object.entries(CLEAN))
      expect((await read(name, save(clean))).passages).toEqual((await read(name, clean)).passages);
  });

  test.each([
    ["semicolons", delimited(SALES, ";")],
    ["tabs", delimited(SALES, "\t")],
    ["a line that names the delimiter", `sep=;\n${delimited(SALES, ";")}`],
    [
      "line breaks in cells",
      delimited(
        SALES.map((row) => row.map((cell) => cell.replace(" batch", "\nbatch"))),
        ",",
      ),
    ],
    [
      "empty columns",
      delimited(
        SALES.map((row) => ["", ...row, "", ""]),
        ",",
      ),
    ],
    ["spaces after commas", delimited(SALES, ",").replace(/,(?! )/g, ", ")],
  ])("%s", async (_, saved) => {
    expect((await read("a.csv", saved)).passages).toEqual(
      (await read("a.csv", CLEAN["a.csv"])).passages,
    );
  });

  test("title rows are kept, and are not taken for the header", async () => {
    const { passages, holding } = await read(
      "a.csv",
      delimited([["Sales, 2026", "", ""], ["Draft"], [], ...SALES], ";"),
    );
    expect(passages[0]).toEqual(["rows 1-2", "Sales, 2026\nDraft"]);
    expect(holding("Town 70").text.startsWith(HEADER)).toBe(true);
  });

  test.each([
    [
      "windows-1251",
      "Совет решил перенести базу данных в следующем квартале, потому что старый сервер работает слишком медленно.",
    ],
    [
      "shift_jis",
      "評議会は、古いサーバーが遅すぎるため、来四半期にデータベースを移行することを決定しました。",
    ],
    ["gbk", "委员会决定在下个季度迁移数据库，因为旧服务器太慢了。"],
    ["utf-16le", SENTENCE],
  ])(
    "%s with no mark is refused for its encoding, and read once that is named",
    async (encoding, text) => {
      const bytes = iconv.encode(text, encoding);
      await expect(read("a.txt", bytes)).rejects.toThrow(/Name its "encoding"/);
      expect(await read("a.txt", bytes, encoding)).toMatchObject({ text, notes: [] });
    },
  );

  test("UTF-16 has every script", async () => {
    const text = "قرر المجلس نقل قاعدة البيانات. परिषद ने निर्णय लिया। 🙂";
    expect((await read("a.txt", iconv.encode(text, "utf-16"))).text).toBe(text);
  });

  test("a page is read in the encoding that it declares, unless it is plainly UTF-8", async () => {
    const page = '<html><meta charset="iso-8859-2"><p>Łódź';
    for (const bytes of [iconv.encode(page, "iso-8859-2"), page])
      expect(await read("a.html", bytes)).toMatchObject({ text: "Łódź", notes: [] });
  });

  test("UTF-8 with a stray byte is not taken for Windows-1252, and once named loses one character", async () => {
    const bytes = Buffer.concat([Buffer.from(SENTENCE), Buffer.of(0xff)]);
    await expect(read("a.log", bytes)).rejects.toThrow(/Name its "encoding"/);
    const { text, notes } = await read("a.log", bytes, "utf-8");
    expect([text, notes]).toEqual([`${SENTENCE}\ufffd`, [expect.stringContaining("1 character")]]);
  });

  test("a wrong or missing extension", async () => {
    const files = {
      ...CLEAN,
      "a.pdf": pdf([[[72, 700, 11, "The plan is to wait a year."]]]),
      "a.docx": docx([SENTENCE]),
      "a.xlsx": xlsx({ Sales: SALES }),
    };
    for (const [name, contents] of Object.entries(files)) {
      for (const wrong of ["a", "a.txt", "a.PDF", "a.docx", "a.csv", "a.png"])
        expect((await read(wrong, contents)).passages, `${name} as ${wrong}`).toEqual(
          (await read(name, contents)).passages,
        );
    }
  });
});

test.each([
  ["nothing", "", /is empty/],
  ["white space", "\ufeff \r\n", /has no text/],
  ["a scan", pdf([[], [[300, 40, 9, "2"]]]), /no text, such as a scan/],
  [
    "a PDF with a password",
    pdf([[[72, 700, 11, "A secret plan for next year"]]], PASSWORD),
    /encrypted PDF/,
  ],
  [
    "half a PDF",
    pdf([[[72, 700, 11, "The plan is to wait a year."]]]).subarray(0, 400),
    /damaged PDF/,
  ],
  ["a PDF with a spoilt page", pdf([Buffer.from("78efbfbd0102", "hex")]), /contents are damaged/],
  ["half a Word file", docx([SENTENCE]).subarray(0, 200), /is damaged/],
  ["a Word file of bad XML", zip({ "word/document.xml": "<w:document><w:bo" }), /is damaged/],
  ["a Word file with no words", docx([""]), /has no text/],
  ["a workbook with no cells", xlsx({ Sheet1: [] }), /has no text/],
  ["an encrypted Office file", compoundFile({ EncryptedPackage: PNG }), /encrypted Word or Excel/],
  ["an old Office file", compoundFile({ WordDocument: PNG }), /old Office format/],
  [
    "a diagram",
    zip({ "[Content_Types].xml": "", "visio/document.xml": "" }),
    /Save it as DOCX, XLSX or PDF/,
  ],
  ["half an old Excel file", fixture("costs.xls").subarray(0, 3000), /is damaged/],
  ["half of some RTF", fixture("terms.rtf").subarray(0, 6000), /is damaged/],
  ["an image", PNG, /is an image/],
  ["a drawing", '<?xml version="1.0"?><svg xmlns="a"><path d="M0"/></svg>', /is an image/],
  ["an archive", zip({ "a.txt": "a" }), /ZIP archive/],
  ["a compressed log", gzipSync(SENTENCE), /binary file \(gz\)/],
  ["bytes of no known kind", Buffer.from(times(3000, (n) => (n * n * 7919) % 251)), /binary file/],
  ["a table with a quotation left open", 'a,b\n1,2\n3,4\n5,"6\n7,8\n', /row 4 opens a quotation/],
  [
    "a page whose cells span without end",
    `<html><table>${"<tr><td rowspan=999 colspan=999>a<td>b".repeat(999)}</table>`,
    /swells/,
  ],
])("%s is refused, with the cause", async (_, contents, cause) => {
  await expect(read("a.csv", contents)).rejects.toThrow(cause);
});

const SHARED = "../shared/data/evidence";

test.skipIf(!existsSync(SHARED))(
  "real documents are read, and a damaged one is refused",
  async () => {
    const real = (name) => read(name, readFileSync(`${SHARED}/${name}`));
    for (const name of readdirSync(SHARED).filter((one) => /\.(md|rst)$/.test(one)))
      expect((await real(name)).text).toBe(readFileSync(`${SHARED}/${name}`, "utf8").normalize());
    expect((await real("pep-0779.rst")).holding("Acceptable memory use").locator).toMatch(
      /^"Specification"/,
    );
    expect(
      (await real("18f-quality-assurance-plan.docx")).holding("90% test coverage").text,
    ).toMatch(/^\| Deliverable/);
    const survey = await real("kubernetes-prr-survey-2022q2.pdf");
    expect(survey.holding("more reliable than one year ago").locator).toBe("page 1");
    expect(survey.notes).toContainEqual(expect.stringContaining("Mostly charts"));
    await expect(real("kubernetes-storage-notes-2016.pdf")).rejects.toThrow(/contents are damaged/);
  },
);

test.each([3994, 3997, 3999, 4000, 9000])(
  "a table of %i rows, which is written as it is read, loses no row and ends where the next begins",
  async (count) => {
    const long = times(count, (n) => `${n},${n === count ? "late" : ""},5`);
    const rows = ["id,,sum", ...long, "", "town,people", "Leeds,800", "York,200"];
    const { text, holding } = await read("long.csv", rows.join("\n"));
    expect(text.match(/^\| \d+ \|/gm)).toHaveLength(count);
    expect(holding("late").text).toMatch(/^\| id \| {2}\| sum \|\n/);
    expect(holding("York").text).toBe("| town | people |\n| Leeds | 800 |\n| York | 200 |");
  },
);

describe("nothing is misread in silence", () => {
  test("Word's own numbers run on over other paragraphs, by level and by style, and start again where told", async () => {
    const level = (at, format, text) =>
      `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
    const numbered = (list, depth) =>
      `<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${list}"/></w:numPr>`;
    const clause = (text, properties) => ({
      xml: `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`,
    });
    const file = docx(
      [
        clause("Scope", numbered(1, 0)),
        "Plain words.",
        clause("Fees", '<w:pStyle w:val="Clause"/>'),
        clause("Late fees", numbered(1, 1)),
        clause("Interest", numbered(1, 2)),
        clause("Costs", numbered(1, 2)),
        clause("Annex", numbered(2, 0)),
      ],
      {
        numbering: `<w:abstractNum w:abstractNumId="0">${level(0, "decimal", "%1.")}${level(1, "decimal", "%1.%2")}${level(2, "lowerRoman", "(%3)")}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>`,
        styles: `<w:style w:type="paragraph" w:styleId="Clause"><w:pPr>${numbered(1, 0)}</w:pPr></w:style>`,
      },
    );
    expect((await read("a.docx", file)).text.split(/\n+/)).toEqual([
      "1. Scope",
      "Plain words.",
      "2. Fees",
      "2.1 Late fees",
      "(i) Interest",
      "(ii) Costs",
      "1. Annex",
    ]);
  });

  test.each([
    ['<ol type="a"><li value="7">Buy<li>Sell</ol>', "g. Buy\nh. Sell"],
    ["<pre>limit 10<br>20 users</pre>", "limit 10\n20 users"],
    ["<table><div>Net</div><tr><td>a<td>b<tr><td>1<td>2</table>", "Net\n\n| a | b |\n| 1 | 2 |"],
  ])("%s", async (html, text) => {
    expect((await read("a.html", html)).text).toBe(text);
  });

  test.each([
    ["Account:,12345\n\nDate,What,Sum", "| Date | What | Sum |"],
    ["Prepared by:,Finance,\nDate,What,Sum", "| Date | What | Sum |"],
    ["Costs\n,Q1,,Q2\nTeam,Plan,Real,Plan", "| Team | Q1: Plan | Q1: Real | Q2: Plan |"],
    [",What,Sum", "|  | What | Sum |"],
  ])("under %j each passage carries the header", async (top, header) => {
    const width = top.split("\n").at(-1).split(",").length;
    const rows = times(200, (n) => [`Row ${n}`, 1, 2, 3].slice(0, width).join());
    const { holding } = await read("a.csv", [top, ...rows].join("\n"));
    expect(holding("Row 190").text.split("\n")[0]).toBe(header);
  });

  test.each([
    ["a.txt", "Budget is 20,000 a year\nThey quoted 1,200\nAnn said no, Bo yes", "20,000"],
    ["a.csv", "Ware;Preis, netto\nA;0,50\nB;1,50\nC;2,50\nStand: Mai, 2026", "| B | 1,50 |"],
    ["a.tsv", 'Item\tNote\tCost\nA\t"Big\t10\nB\t27"\t30', '| A | "Big | 10 |'],
  ])("the figures of %s stay whole", async (name, contents, words) => {
    expect((await read(name, contents)).text).toContain(words);
  });

  test("Excel: a merged cell is in each of its rows, and text boxes are read", async () => {
    const parts = unzipSync(
      xlsx({
        Bids: [
          ["Firm", "Cost"],
          ["Acme", 1],
          [null, 2],
        ],
      }),
    );
    const sheet = "xl/worksheets/sheet0.xml";
    const { text } = await read(
      "a.xlsx",
      zip({
        ...parts,
        [sheet]: Buffer.from(parts[sheet])
          .toString()
          .replace("</sheetData>", '$&<mergeCells><mergeCell ref="A2:A3"/></mergeCells>'),
        "xl/drawings/drawing1.xml": "<x:txBody><a:p><a:t>Prices exclude VAT</a:t></a:p></x:txBody>",
      }),
    );
    expect(text).toMatch(/\| Acme \| 2 \|[^]*Prices exclude VAT/);
  });

  test("PDF: form fields are read, and a picture with only a scanner's stamp is refused", async () => {
    const field =
      "/Annots [<< /Subtype /Widget /FT /Tx /T (price) /V (48000 EUR) /Rect [0 0 9 9] >>]";
    const page = [[72, 700, 11, "Scanned with a phone app"]];
    expect((await read("a.pdf", pdf([page], "", field))).text).toContain('"price": 48000 EUR');
    await expect(read("a.pdf", pdf([page], "", "/Thumb << /Subtype /Image >>"))).rejects.toThrow(
      /a scan/,
    );
  });
});

test("a PDF's figures that are drawn from right to left do not run together", async () => {
  const page = [
    [72, 700, 11, "Rollbacks by size of cluster"],
    [300, 600, 11, "3"],
    [100, 602, 11, "3.2"],
  ];
  expect((await read("a.pdf", pdf([page]))).text).toContain("3 3.2");
});
