// The build prunes the readers' libraries, and the other tests here read the source.
import { readdirSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { FileReader } from "../../readers/process/parent.ts";
import { fixture, read } from "../support/reading.ts";

const FILES = {
  ...Object.fromEntries(
    readdirSync(new URL("../fixtures", import.meta.url))
      .filter((name) => !/\.fod.$/.test(name))
      .map((name) => [name, fixture(name)]),
  ),
  "prices.csv": Buffer.from("\ufeffitem;price\r\ntea;3,50\r\n", "utf16le"),
  "styled.html": Buffer.from("<style>.a{display:none}</style><p class=a>Gone<p>Caf\xe9", "latin1"),
  "offer.eml": Buffer.from(
    "From: a@example.com\r\nSubject: =?utf-8?q?R=C3=A9?=\r\n\r\nNow 52.\r\n",
  ),
};

const reader = new FileReader(100_000);
afterAll(() => reader.close());

test.each(Object.keys(FILES))("the built reader reads %s as the source does", async (name) => {
  const bytes = FILES[name];
  const [built, { text, kind, notes }] = [
    await reader.read({ name, bytes }),
    await read(name, bytes),
  ];
  expect(built).toMatchObject({ kind, notes });
  expect(Buffer.from(built.text ?? bytes).toString()).toBe(text);
});
