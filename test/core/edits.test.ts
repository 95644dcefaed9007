import fc from "fast-check";
import { expect, test } from "vitest";
import { editsBetween } from "../../core/wording/edits.ts";

const edits = (before, after) => editsBetween(Buffer.from(before), Buffer.from(after));
const without = (all, type) => all.flatMap((one) => (one.type === type ? [] : one.text)).join("");
const changed = (all) =>
  all.filter(({ type }) => type !== "same").map(({ type, text }) => [type, text]);

test("the edits of short texts give each of them back", () => {
  const text = fc
    .array(fc.constantFrom("a", "é", "日", "😀", " ", "\n", "$1,0"), { maxLength: 14 })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const all = edits(`<${before}>`, `[${after}]`);
      expect([without(all, "added"), without(all, "removed")]).toEqual([
        `<${before}>`,
        `[${after}]`,
      ]);
    }),
    { seed: 1 },
  );
});

test.each(["Routine words. ", "A line of them.\n", "日本語の文。 "])(
  "figures far apart in %j are each shown whole, with a little around them",
  (filler) => {
    const text = (fee, days) =>
      [filler.repeat(999), fee, filler.repeat(999), days, filler.repeat(999)].join(" ");
    const all = edits(text("$10,000", "30"), text("$900,000", "5"));
    expect(changed(all)).toEqual([
      ["removed", "$10,000"],
      ["added", "$900,000"],
      ["removed", "30"],
      ["added", "5"],
    ]);
    expect(without(all)).toMatch(/^…[^\ufffd]{200,300}…$/);
  },
);

test("a text that is changed all through says that more changed than is shown", () => {
  const lines = (word) => Array.from({ length: 20_000 }, (_, at) => `${word} ${at}`).join("\n");
  const all = edits(lines("old"), lines("new"));
  expect(all.map(({ type }) => type)).toEqual(["removed", "added", "left_out"]);
});

test("new line ends hide no change", () => {
  const text = (end, fee) =>
    Array.from({ length: 2000 }, (_, at) => (at === 1900 ? fee : at)).join(end);
  expect(changed(edits(text("\n", "$10,000"), text("\r\n", "$900,000")))).toEqual([
    ["removed", "$10,000"],
    ["added", "$900,000"],
  ]);
});
