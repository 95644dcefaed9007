import { readFileSync } from "node:fs";
import { passagesOf } from "../../core/evidence/pack.ts";
import { readFile } from "../../readers/index.ts";

export async function read(name, contents, encoding) {
  const { text, spans, notes, kind } = await readFile(name, Buffer.from(contents), encoding);
  const passages = passagesOf({ id: "E1", content: { bytes: Buffer.from(text), spans } });
  const holding = (words) => passages.find((passage) => passage.text.includes(words));
  return {
    text,
    notes,
    kind,
    passages: passages.map(({ locator, text: words }) => [locator, words]),
    holding,
  };
}

export const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url));

export const readFixture = (name) => read(name, fixture(name));
