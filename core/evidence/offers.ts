// Evidence as a caller offers it, and what that does to a pack's items.
import { z } from "zod";
import { anyText, listOf, noRepeats, text } from "../base/fields.ts";
import { invalidField, Refusal } from "../base/refusal.ts";
import { readDate } from "./dates.ts";
import { fileSchema, labelSchema, type Content, type Item } from "./pack.ts";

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

const itemId = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,39}$/, "must be an ASCII word of up to 40 characters, such as E1")
  .refine((id) => id.toLowerCase() !== "brief", 'must not be "brief", which cites the brief');

/** macOS spells an accent in a file's name as two characters. */
export const fileName = text(500).normalize("NFC");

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
    about: fileSchema.omit({ name: true }).optional().describe("As it was read. It is ignored"),
  })
  .refine((item) => item.text !== undefined || item.file !== undefined, {
    path: ["text"],
    message: 'is required, unless "file" names an upload',
  });
export type OfferedItem = z.infer<typeof offeredItem>;

export const offeredEvidence = listOf(offeredItem, MOST_ITEMS).superRefine(
  noRepeats((item) => item.id, "id"),
);

/** An offered item whose text or file has been read. */
export type Offer = Omit<Item, "id"> & { id: string | undefined };

const sameOriginal = (a: Content, b: Content): boolean =>
  a.links.original === b.links.original && a.file?.name === b.file?.name;

const sameItem = (a: Offer, b: Offer): boolean =>
  sameOriginal(a.content, b.content) &&
  a.label === b.label &&
  a.source === b.source &&
  a.as_of === b.as_of;

function numbered(offers: Offer[], taken: Item[], from: number): Item[] {
  const used = new Set([...taken, ...offers].map((item) => item.id));
  let next = from;
  return offers.map((offer) => {
    while (offer.id === undefined && used.has(`E${next}`)) next++;
    return { ...offer, id: offer.id ?? `E${next++}` };
  });
}

/** An item counts for its original or its text, whichever is larger. */
function withinLimits(items: Item[]): Item[] {
  if (items.length > MOST_ITEMS) throw new Refusal("too_large", TOO_MANY_ITEMS);
  const sizes = items.map(({ content }) => Math.max(content.bytes.length, content.file?.size ?? 0));
  if (sizes.reduce((sum, size) => sum + size, 0) > MOST_PACK_BYTES)
    throw new Refusal("too_large", TOO_MANY_BYTES);
  return items;
}

/** An item with no id keeps the id that its original already has. A new one takes the lowest free id. */
export function replaceItems(current: Item[], offers: Offer[]): Item[] {
  const unclaimed = new Set(current.filter(({ id }) => !offers.some((offer) => offer.id === id)));
  const claim = (matches: (known: Item, offer: Offer) => boolean) => (offer: Offer) => {
    const known = offer.id ? undefined : [...unclaimed].find((other) => matches(other, offer));
    return known && unclaimed.delete(known) ? { ...offer, id: known.id } : offer;
  };
  const matched = offers
    .map(claim(sameItem))
    .map(claim((a, b) => sameOriginal(a.content, b.content)))
    .map(claim((a, b) => a.content.file !== null && a.content.file.name === b.content.file?.name));
  return withinLimits(numbered(matched, [], 1));
}

/** Items that the pack already holds are passed over. New ones are numbered after the highest id. */
export function addItems(current: Item[], offers: Offer[]): Item[] {
  const fresh = offers.filter((offer, index) => {
    const isBare = offer.label === null && offer.source === null && offer.as_of === null;
    if (offer.id === undefined)
      return !current.some((known) =>
        sameItem(isBare ? { ...offer, content: known.content } : known, offer),
      );
    const known = current.find(({ id }) => id === offer.id);
    if (known && !sameItem(known, offer)) {
      const detail = `the pack already has a different item ${offer.id}; PUT the pack to edit it`;
      throw invalidField(`/evidence/${index}/id`, detail);
    }
    return !known;
  });
  const numbers = current.map(({ id }) => Number(/^E(\d{1,9})$/.exec(id)?.[1] ?? 0));
  return withinLimits([...current, ...numbered(fresh, current, Math.max(0, ...numbers) + 1)]);
}
