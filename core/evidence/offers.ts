// Evidence as a caller offers it.
import { z } from "zod";
import { anyText, listOf, noRepeats, text } from "../base/fields.ts";
import { readDate } from "./dates.ts";
import { encodingNamed } from "./encodings.ts";
import { checkoutSchema, fileSchema, labelSchema, type Item } from "./pack.ts";

export const MOST_ITEMS = 1000;
export const MOST_FILE_BYTES = 25_000_000;
export const MOST_PACK_BYTES = 100_000_000;

export const TOO_MANY_ITEMS = "The pack would be over the limit of 1,000 items.";
export const TOO_MANY_BYTES = "The pack would be over the limit of 100 MB.";

const SPELLINGS: [RegExp, Item["label"]][] = [
  [/^fact(s|ual)?$/, "fact"],
  [/^assum(ptions?|ed)$/, "assumption"],
  [/^((in )?dispute[ds]?|contested)$/, "disputed"],
  [/^(missing|gaps?)$/, "missing"],
  [/^(unlabell?ed|none)?$/, null],
];

const label = z
  .string()
  .transform((written, { issues }) => {
    const known = SPELLINGS.find(([spelling]) => spelling.test(written.trim().toLowerCase()));
    const message = `must be one of ${labelSchema.options.join(", ")}`;
    if (!known) issues.push({ code: "custom", input: written, message });
    return known?.[1] ?? null;
  })
  .describe(`${labelSchema.options.join(", ")}; in any letter case`);

const date = z
  .string()
  .max(100)
  .transform((written, { issues }) => {
    if (/^\s*(undated\s*)?$/i.test(written)) return null;
    const read = readDate(written);
    if ("date" in read) return read.date;
    issues.push({ code: "custom", input: written, message: read.problem });
    return null;
  })
  .describe("A date, such as 2026-03-31 or 31 March 2026");

const encoding = z
  .string()
  .max(100)
  .transform((written, { issues }) => {
    const name = encodingNamed(written);
    const message = "is not the name of an encoding, such as utf-8, shift_jis or windows-1250";
    if (!name && written.trim()) issues.push({ code: "custom", input: written, message });
    return name ?? null;
  })
  .describe("Of a file's text that does not declare its own, such as shift_jis or windows-1250");

const itemId = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,39}$/, "must be an ASCII word of up to 40 characters, such as E1")
  .refine((id) => id.toLowerCase() !== "brief", 'must not be "brief", which cites the brief');

/** macOS spells an accent in a file's name as two characters. */
export const fileName = text(500).normalize("NFC");

export const aboutSchema = fileSchema.omit({ name: true, encoding: true });

const offeredItem = z
  .strictObject({
    id: itemId.optional(),
    label: label.nullish(),
    source: text(500).nullish(),
    as_of: date.nullish(),
    text: anyText.optional(),
    file: fileName
      .optional()
      .describe("In place of text: a file of this request, or one that the pack already has"),
    encoding: encoding.nullish(),
    git: checkoutSchema.nullish(),
    sealed: z
      .boolean()
      .nullish()
      .describe("Salts it, so that nobody can confirm a guess at it from its ids"),
    salt: z.string().optional().describe("As it was read. It is ignored"),
    about: aboutSchema.optional().describe("As it was read. It is ignored"),
  })
  .refine((item) => !item.encoding || item.file !== undefined, {
    path: ["encoding"],
    message: "goes with a file. Text in JSON is Unicode already",
  })
  .refine((item) => item.text !== undefined || item.file !== undefined, {
    path: ["text"],
    message: 'is required, unless "file" names an upload',
  });
export type OfferedItem = z.infer<typeof offeredItem>;

export const offeredEvidence = listOf(offeredItem, MOST_ITEMS).superRefine(
  noRepeats((item) => item.id, "id"),
);
