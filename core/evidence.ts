import { z } from "zod";
import { anyText, listOf, noRepeats, text } from "./fields.ts";
import { invalidField, Refusal } from "./refusal.ts";
import { byteLength } from "./text.ts";

export const MOST_ITEMS = 1000;
const MOST_BYTES = 100_000_000;

export const labelSchema = z.enum(["fact", "assumption", "disputed", "missing"]);

const itemId = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,39}$/, "must be an ASCII word of up to 40 characters, such as E1")
  .refine((id) => id.toLowerCase() !== "brief", 'must not be "brief", which cites the brief');

const offeredItem = z.strictObject({
  id: itemId.optional(),
  label: labelSchema.nullish(),
  source: text(500).nullish(),
  as_of: z.iso.date("must be a date such as 2026-03-31").nullish(),
  text: anyText,
});
export type OfferedItem = z.infer<typeof offeredItem>;

export const offeredEvidence = listOf(offeredItem, MOST_ITEMS).superRefine(
  noRepeats((item) => item.id, "id"),
);

export interface Item {
  id: string;
  label: z.infer<typeof labelSchema> | null;
  source: string | null;
  as_of: string | null;
  text: string;
}

export interface Passage {
  /** The item's id, a dot, and the passage's number from 1. */
  id: string;
  /** Where a reader finds it in the original, such as "lines 12-18". */
  locator: string;
  text: string;
}

export interface PackItem extends Item {
  cid: string;
  passages: Passage[];
}

export interface Pack {
  id: string;
  items: PackItem[];
}

/** E2 before E10, and the same order in every locale. */
export function byId(a: Item, b: Item): number {
  return a.id.length - b.id.length || (a.id < b.id ? -1 : Number(a.id > b.id));
}

const detailsOf = (item: OfferedItem): Omit<Item, "id"> => ({
  label: item.label ?? null,
  source: item.source ?? null,
  as_of: item.as_of ?? null,
  text: item.text,
});

export function sameContent(item: Item, offered: OfferedItem): boolean {
  const { label, source, as_of } = detailsOf(offered);
  const sameDetails = item.label === label && item.source === source && item.as_of === as_of;
  return sameDetails && item.text === offered.text;
}

function numbered(offered: OfferedItem[], taken: Item[], from: number): Item[] {
  const used = new Set([...taken, ...offered].map((item) => item.id));
  let next = from;
  return offered.map((item) => {
    while (item.id === undefined && used.has(`E${next}`)) next++;
    return { id: item.id ?? `E${next++}`, ...detailsOf(item) };
  });
}

function withinLimits(items: Item[]): Item[] {
  if (items.length > MOST_ITEMS) {
    throw new Refusal("too_large", "The pack would be over the limit of 1,000 items.");
  }
  if (items.reduce((sum, item) => sum + byteLength(item.text), 0) > MOST_BYTES) {
    throw new Refusal("too_large", "The pack would be over the limit of 100 MB.");
  }
  return items;
}

/** A stored item decodes its text at each look, and these compare every item with every other. */
const decoded = (items: Item[]): Item[] => items.map((item) => ({ ...item }));

/** An item with no id keeps the id that its text already has. A new one takes the lowest free id. */
export function replaceItems(stored: Item[], offered: OfferedItem[]): Item[] {
  const current = decoded(stored);
  const unclaimed = new Set(current.filter(({ id }) => !offered.some((item) => item.id === id)));
  const claim = (matches: (known: Item, item: OfferedItem) => boolean) => (item: OfferedItem) => {
    const known = item.id ? undefined : [...unclaimed].find((other) => matches(other, item));
    return known && unclaimed.delete(known) ? { ...item, id: known.id } : item;
  };
  const matched = offered.map(claim(sameContent)).map(claim((a, b) => a.text === b.text));
  return withinLimits(numbered(matched, [], 1));
}

/** Items that the pack already holds are passed over. New ones are numbered after the highest id. */
export function addItems(stored: Item[], offered: OfferedItem[]): Item[] {
  const current = decoded(stored);
  const fresh = offered.filter((item, index) => {
    if (item.id === undefined) return !current.some((known) => sameContent(known, item));
    const known = current.find(({ id }) => id === item.id);
    if (known && !sameContent(known, item)) {
      const detail = `the pack already has a different item ${item.id}; PUT the pack to edit it`;
      throw invalidField(`/evidence/${index}/id`, detail);
    }
    return !known;
  });
  const numbers = current.map(({ id }) => Number(/^E(\d{1,9})$/.exec(id)?.[1] ?? 0));
  return withinLimits([...current, ...numbered(fresh, current, Math.max(0, ...numbers) + 1)]);
}

export function findCited(
  pack: Pack,
  citation: string,
): { item: PackItem; passage: Passage | null } | null {
  const [, id, number] = /^([^.]+)(?:\.([1-9]\d*))?$/.exec(citation) ?? [];
  const item = pack.items.find((candidate) => candidate.id === id);
  if (!item) return null;
  if (number === undefined) return { item, passage: null };
  const passage = item.passages[Number(number) - 1];
  return passage ? { item, passage } : null;
}
