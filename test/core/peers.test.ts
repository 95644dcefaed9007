import { expect, test } from "vitest";
import { renamed } from "../../core/protocols/evidence/peers.ts";

const IDS = new Map(Object.entries({ 1: "S3", 2: "S1", 3: "S2" }));

test.each([
  ["Seat 3 misread it, and seat 1's point stands.", "S2 misread it, and S3's point stands."],
  ["Seats 1, 2 and 3 agree.", "S3, S1 and S2 agree."],
  ["Seat 1 and 3 agree.", "S3 and S2 agree."],
  ["Seats 1-3 agree.", "S3, S1, S2 agree."],
  ["As Seat 1 and 30 users say.", "As S3 and 30 users say."],
])("%j is put on the right seats", (text, named) => expect(renamed(text, "seat", IDS)).toBe(named));

test.each([
  "Buy 40 seats 3 months early.",
  "It is $12 per seat 2 years running.",
  "Seat 12 is free.",
  "Seat 1.5 metres apart.",
])("%j names no seat", (text) => expect(renamed(text, "seat", IDS)).toBe(text));

test("a person's words are kept", () => {
  expect(renamed({ note: "Seat 1 is mine.", why: "Seat 1" }, "seat", IDS)).toEqual({
    note: "Seat 1 is mine.",
    why: "S3",
  });
});
