import fc from "fast-check";
import { expect, test } from "vitest";
import { splitPassages } from "../../core/passages.ts";

const texts = (text) =>
  splitPassages(text).map(({ start, end }) => Buffer.from(text).toString("utf8", start, end));

const LONG =
  "This sentence is here to make a paragraph long enough to stand as a passage, all by itself, twice over.";

test("a heading goes with what follows it, and a passage knows its lines, whatever ends them", () => {
  for (const end of ["\n", "\r\n"]) {
    const text = `# Één\n\n${LONG}\n \n\nTwo\n---\n\n${LONG}\n${LONG}\n`.replaceAll("\n", end);
    expect(splitPassages(text).map(({ locator }) => locator)).toEqual(["lines 1-3", "lines 6-10"]);
    expect(texts(text)[1]).toMatch(/^Two/);
  }
});

test("passages hold all of any text but its white space, in order, in whole characters and bounded pieces", () => {
  const piece = fc.oneof(
    fc.constantFrom("\n", "\n\n", "\r\n\r\n", " ", "# Title\n\n", "\0", "\ufeff", LONG),
    fc
      .tuple(fc.constantFrom("数", "🙂", "a🙂", "word ", " ", "One. "), fc.nat(1500))
      .map(([unit, times]) => unit.repeat(times)),
    fc.string({ unit: "binary" }),
  );
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const text = pieces.join("");
    const passages = texts(text);
    expect(passages.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    for (const passage of passages) expect(passage).toMatch(/^\S[^]{0,1299}$/);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
