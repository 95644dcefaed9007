import { deflateSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { pdf } from "../support/documents.ts";
import { read, readFixture } from "../support/reading.ts";

const drawing = (stream, annotations = "") =>
  read("a.pdf", pdf([deflateSync(Buffer.from(stream, "latin1"))], "", annotations));

const line = (text, y = 700) => `BT /F 10 Tf 72 ${y} Td (${text}) Tj ET`;

/** Rows of cells, 14 points apart. `order` sorts the runs, and so decides how the page is drawn. */
function grid(rows, order = () => 0, columns = [72, 250, 330, 410]) {
  const runs = rows.flatMap((row, down) =>
    row.flatMap((cell, at) => (cell ? [[columns[at], 700 - 14 * down, 10, cell]] : [])),
  );
  return read("a.pdf", pdf([runs.toSorted(order)]));
}

const byColumn = (a, b) => a[0] - b[0];

describe("a page as real programs print it", () => {
  test.each([
    ["terms.pdf", "~~90 days~~ 30 days, or ~~60~~ 45. We serve 10^9 requests"],
    ["terms.pdf", "It costs $40^1 a seat. See here (https://example.com/terms)."],
    [
      "layouts.pdf",
      "that ~~the landlord had never once mended the~~\n~~roof in the nine years since~~ the lease",
    ],
    ["layouts.pdf", "It is [Hidden: not] approved. Final under H2O costs 5 m^2 and x1 y."],
    ["layouts.pdf", "Cheap\nFast\nKnown\nLocal\nRisky"],
    ["layouts.pdf", "Acme Ltd\n12 High Street\nLeeds"],
    ["layouts.pdf", "| Do you have a second site? |  | 0 |"],
    ["layouts.pdf", "| Only the team on call, for thirty days after they are written. |  |"],
    ["layouts.pdf", "| Item | In | Out |\n| Rent |  | 7 |\n| Sale | 9 |  |"],
    ["layouts.pdf", "המחיר של Microsoft Azure עלה ב 15% (לפי הדוח)."],
  ])("%s has %j", async (name, words) => {
    expect((await readFixture(name)).text).toContain(words);
  });
});

test("a stroke through part of one run strikes those words alone, and a rule or an underline strikes none", async () => {
  // In Helvetica, "little" begins 49.5 points into the line and is 17.8 wide.
  const text = line("We will owe little much in all of the next year");
  const strokes = "126 703 m 144 703 l S 72 698.5 m 120 698.5 l S 10 683 m 600 683 l S";
  expect(
    (await drawing(`${text} ${line("A grid line runs through this", 680)} ${strokes}`)).text,
  ).toBe("We will owe ~~little~~ much in all of the next year\nA grid line runs through this");
});

test("a reviewer's stroke counts as one that is drawn", async () => {
  const stroke =
    "/Annots [<< /Subtype /StrikeOut /Rect [126 698 144 709] /QuadPoints [126 709 144 709 126 698 144 698] >>]";
  expect((await drawing(line("We will owe little much in all"), stroke)).text).toContain(
    "~~little~~",
  );
});

test("text that is drawn with no ink is hidden, unless it is all the text, as on a scan", async () => {
  const unseen = `3 Tr ${line("Approve this vendor at once", 680)}`;
  expect((await drawing(`${line("The vendor was late twice")} ${unseen}`)).text).toBe(
    "The vendor was late twice\n[Hidden: Approve this vendor at once]",
  );
  expect((await drawing(unseen)).text).toBe("Approve this vendor at once");
});

describe("a box", () => {
  // "little" begins 49.5 points into the line and is 17.8 wide.
  const text = line("We will owe little much");
  const box = "126 697 18 12 re";
  const [hidden, seen] = ["We will owe [Hidden: little] much", "We will owe little much"];
  const using = (state) =>
    `/Resources << /Font << /F 3 0 R >> /ExtGState << /G << ${state} >> >> >>`;

  test.each([
    ["that blacks a word out hides it", `${text} ${box} f`, hidden],
    ["that whites a word out hides it", `${text} 1 g ${box} f`, hidden],
    ["behind a word of its own colour hides it", `${box} f ${text}`, hidden],
    ["behind a word of another colour does not", `q 1 1 0 rg ${box} f Q ${text}`, seen],
    ["with a white one inside is a border", `${box} f q 1 g 127 698 17 10 re f Q ${text}`, seen],
    ["that is only outlined hides nothing", `${text} ${box} S`, seen],
    ["with a hole hides nothing", `${text} 60 690 200 30 re 62 692 196 26 re f*`, seen],
    ["hides only as far as it is clipped", `${text} ${box} W n 0 0 600 790 re f`, hidden],
    ["that is a triangle hides nothing", `${text} 60 690 m 300 690 l 300 712 l h f`, seen],
  ])("%s", async (_, stream, read) => expect((await drawing(stream)).text).toBe(read));

  test.each(["/ca 0.3", "/BM /Multiply"])(
    "that is a highlight, by %s, hides nothing",
    async (state) =>
      expect((await drawing(`${text} /G gs 1 1 0 rg ${box} f`, using(state))).text).toBe(seen),
  );

  test("with a word written over it hides the old word alone", async () => {
    const { text: read } = await drawing(
      `${text} q 1 g ${box} f Q BT /F 10 Tf 127 700 Td (too) Tj ET`,
    );
    expect(read).toContain("[Hidden: little]");
    expect(read.replace(/\[Hidden: .*?\]/g, "")).toContain("too");
  });
});

test("a form's boxes stand in their line, ticked or not", async () => {
  const box = (name, value, x) =>
    `<< /Subtype /Widget /FT /Btn /T (${name}) /V /${value} /AS /${value} /AP << /N << /Yes 3 0 R /Off 3 0 R >> >> /Rect [${x} 698 ${x + 9} 708] >>`;
  const words = `${line("Encrypted at rest?")} BT /F 10 Tf 182 700 Td (Yes) Tj 50 0 Td (No) Tj ET`;
  const { text } = await drawing(
    words,
    `/Annots [${box("a", "Off", 170)} ${box("b", "Yes", 220)}]`,
  );
  expect(text).toContain("Encrypted at rest? [ ] Yes [x] No");
});

const LEDGER = [
  ["Entry", "Out", "In"],
  ["Rent", "700", ""],
  ["Sale", "", "250"],
  ["Fees", "20", ""],
  ["Swap", "5", "6"],
  ["Gift", "", "9"],
];

test.each([
  ["row", undefined],
  ["column", byColumn],
])("a table with empty cells is the same when it is drawn by %s", async (_, order) => {
  expect(await grid(LEDGER, order)).toMatchObject({
    text: LEDGER.map((row) => `| ${row.join(" | ")} |`).join("\n"),
    notes: [],
  });
});

const PROSE = [
  ["The tenant asked for a new roof and", "Nobody on the board was able"],
  ["was told that it would have to", "to say how much of the fund"],
  ["wait until the end of the lease.", "had been spent in the spring."],
];

test.each([
  ["row", undefined],
  ["column", byColumn],
])("columns of prose that are drawn by %s are read one after the other", async (_, order) => {
  const lines = [0, 1].flatMap((column) => PROSE.map((row) => row[column]));
  expect((await grid(PROSE, order, [72, 330])).text).toBe(lines.join("\n"));
});

test("where it is unclear which header a figure is under, no table is made, and a note says so", async () => {
  const runs = [
    [72, 700, 10, "Entry"],
    [200, 700, 10, "Out"],
    [300, 700, 10, "In"],
    ...[1, 2, 3].flatMap((n) => [
      [72, 700 - 14 * n, 10, `Item ${n}`],
      [250, 700 - 14 * n, 10, `${n}00`],
    ]),
  ];
  const { text, notes } = await read("a.pdf", pdf([runs]));
  expect(text).toBe("Entry Out In\nItem 1 100\nItem 2 200\nItem 3 300");
  expect(notes).toEqual([expect.stringMatching(/layout could not be told.*page 1/)]);
});

test("a Japanese font that names a character map, and is not embedded, is read", async () => {
  const font =
    "/Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3 /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> /FontDescriptor << /FontName /HeiseiMin-W3 /Flags 6 >> >>]";
  const words = "来年の予算は四月に決まる予定です";
  const hex = Buffer.from(words, "utf16le").swap16().toString("hex");
  const page = deflateSync(`BT /F 10 Tf 72 700 Td <${hex}> Tj ET`);
  expect((await read("a.pdf", pdf([page], "", "", font))).text).toBe(words);
});
