import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { search } from "../../core/evidence/search.ts";
import { readProse } from "../../readers/text/prose.ts";
import { haystack } from "../support/haystack.ts";

const packOf = (...texts) => ({
  id: randomUUID(),
  items: texts.map((text, at) => ({
    id: `E${at + 1}`,
    content: { file: null, bytes: Buffer.from(text), spans: readProse(text).spans },
  })),
});

const PACK = packOf(
  "The migration was planned for 2026.",
  "Le CAFÉ a fermé.",
  "const maxRetries = 20;",
  "データベースを移行する。",
  "A category of its own.",
  "Базы данных работают медленно.",
  "The cat sat on 20GB of logs from version 3.6.",
  "A fee of 90,000, with taxes.",
);

test.each([
  ["migrating plans", ["E1.1"]],
  ["cafe", ["E2.1"]],
  ["retries", ["E3.1"]],
  ["移行の計画", ["E4.1"]],
  ["МЕДЛЕННО", ["E6.1"]],
  ["cat", ["E7.1"]],
  ["20", ["E3.1", "E7.1"]],
  ["3.6", ["E7.1"]],
  ["log", ["E7.1"]],
  ["fees", ["E8.1"]],
  ["tax", ["E8.1"]],
  ["90000", ["E8.1"]],
  ["the .* of", []],
])("a search for %s finds %j", async (query, found) => {
  expect((await search(PACK, query)).best).toEqual(found);
});

test("a rare word outweighs common ones; other work runs during the search, and it is made once", async () => {
  const { text, number } = haystack(
    1_000_000,
    `The kestrel ${"is seen but once here, ".repeat(5)}`,
  );
  const query = "disk queue replica kestrel";
  const pack = packOf(text);
  let [ranking, turns] = [null, 0];
  const searching = search(pack, query).then((result) => (ranking = result));
  for (; !ranking; turns++) await setImmediate();
  expect((await searching).best[0]).toBe(`E1.${number}`);
  expect(turns).toBeGreaterThan(5);
  expect(await search({ ...pack }, query)).toBe(ranking);
});

test("a long first line does not crowd out a later one", async () => {
  const long = Array.from({ length: 500 }, (_, at) => `word${at}x`).join(" ");
  expect((await search(PACK, `${long}\ncafe`)).best).toEqual(["E2.1"]);
});
