import fc from "fast-check";
import { expect, test } from "vitest";
import { readCode, readJson } from "../../readers/text/nested.ts";
import { readProse } from "../../readers/text/prose.ts";

const texts = (text, read = readProse) =>
  read(text).spans.map(({ start, end }) => Buffer.from(text).toString("utf8", start, end));

const LONG =
  "This sentence is here to make a paragraph long enough to stand as a passage, all by itself, twice over.";

test("a heading goes with what follows it, and a passage knows its lines, whatever ends them", () => {
  for (const end of ["\n", "\r\n"]) {
    const text = `# Één\n\n${LONG}\n \n\nTwo\n---\n\n${LONG}\n${LONG}\n`.replaceAll("\n", end);
    expect(readProse(text).spans).toMatchObject([
      { place: "lines 1-3", heading: "Één" },
      { place: "lines 6-10", heading: "Two" },
    ]);
    expect(texts(text)[1]).toMatch(/^Two/);
  }
});

test.each([readProse, readCode])(
  "passages hold all of any text but its white space, in order, in whole characters and bounded pieces (%#)",
  (read) => {
    const piece = fc.oneof(
      fc.constantFrom(
        "\n",
        "\n\n",
        "\r\n\r\n",
        " ",
        "# Title\n\n",
        "\n===\n",
        "\n```\n",
        "a|b\n-|-\n",
        "\n  ",
        "\0",
        "\ufeff",
        LONG,
      ),
      fc
        .tuple(fc.constantFrom("数", "🙂", "a🙂", "word ", " ", "One. "), fc.nat(1500))
        .map(([unit, times]) => unit.repeat(times)),
      fc.string({ unit: "binary" }),
    );
    const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const text = pieces.join("");
      const passages = texts(text, read);
      expect(passages.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
      for (const passage of passages) expect(passage).toMatch(/^\S[^]{0,1299}$/);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  },
);

test("the passages of any JSON hold all of it", () => {
  const property = fc.property(
    fc.array(fc.jsonValue(), { minLength: 40, maxLength: 80 }),
    fc.nat(2),
    (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(texts(text, readJson).join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
});
