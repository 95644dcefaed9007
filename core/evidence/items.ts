// What offered evidence does to a pack's items, and to their ids.
import { z } from "zod";
import { invalidField, Refusal } from "../base/refusal.ts";
import { MOST_ITEMS, MOST_PACK_BYTES, TOO_MANY_BYTES, TOO_MANY_ITEMS } from "./offers.ts";
import type { Content, Item } from "./pack.ts";

/** An offered item whose text or file has been read. */
export type Offer = Omit<Item, "id"> & { id: string | undefined };

/** An item that an earlier pack of the council had. Earlier rounds may cite it, so no other gets its id unasked. */
export const removedSchema = z.strictObject({ id: z.string(), original: z.string() });
export type Removed = z.infer<typeof removedSchema>;

export interface Held {
  items: Item[];
  removed: Removed[];
}

export const NO_ITEMS: Held = { items: [], removed: [] };

export function removedAfter({ items, removed }: Held, after: Item[]): Removed[] {
  const kept = new Set(after.map(({ id }) => id));
  const had = items.map(({ id, content }) => ({ id, original: content.links.original }));
  return [...removed, ...had].filter(({ id }) => !kept.has(id));
}

const sameOriginal = (a: Content, b: Content): boolean =>
  a.links.original === b.links.original && a.file?.name === b.file?.name;

const sameName = (a: Offer, b: Offer): boolean =>
  a.content.file !== null && a.content.file.name === b.content.file?.name;

const sameItem = (a: Offer, b: Offer): boolean =>
  sameOriginal(a.content, b.content) &&
  a.content.links.text === b.content.links.text &&
  a.label === b.label &&
  a.source === b.source &&
  a.as_of === b.as_of;

/** One that was removed gets its own id back. */
function numbered(offers: Offer[], { items, removed }: Held, from: number): Item[] {
  const asked = new Set(offers.map(({ id }) => id));
  const used = new Set([...asked, ...[...items, ...removed].map(({ id }) => id)]);
  let next = from;
  return offers.map((offer) => {
    const { original } = offer.content.links;
    const id =
      offer.id ?? removed.find((one) => one.original === original && !asked.has(one.id))?.id;
    asked.add(id);
    while (id === undefined && used.has(`E${next}`)) next++;
    return { ...offer, id: id ?? `E${next++}` };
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

/** An item with no id keeps the id that its original, or its file's name, already has. A new one takes the lowest that was never used. */
export function replaceItems(held: Held, offers: Offer[]): Item[] {
  const unclaimed = new Set(held.items.filter(({ id }) => !offers.some((one) => one.id === id)));
  const claim = (matches: (known: Item, offer: Offer) => boolean) => (offer: Offer) => {
    const known = offer.id ? undefined : [...unclaimed].find((other) => matches(other, offer));
    return known && unclaimed.delete(known) ? { ...offer, id: known.id } : offer;
  };
  const matched = offers
    .map(claim(sameItem))
    .map(claim((a, b) => sameOriginal(a.content, b.content)))
    .map(claim(sameName));
  return withinLimits(numbered(matched, held, 1));
}

/** Items that the pack already holds are passed over. New ones are numbered after the highest id. */
export function addItems(held: Held, offers: Offer[]): Item[] {
  const { items: current, removed } = held;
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
  const highest = [...current, ...removed].reduce(
    (most, { id }) => Math.max(most, Number(/^E(\d{1,9})$/.exec(id)?.[1] ?? 0)),
    0,
  );
  return withinLimits([...current, ...numbered(fresh, held, highest + 1)]);
}

/** As `addItems`, but a file takes the place of the one of its name. It keeps that one's id, label and source, and not its date. */
export function updateItems(held: Held, offers: Offer[]): Item[] {
  const updates = new Map<Item, Item>();
  const others = offers.filter((offer, index) => {
    const named = held.items.filter(
      (one) => sameName(one, offer) && one.id === (offer.id ?? one.id),
    );
    const [known] = named;
    if (named.length > 1 || (known && updates.has(known))) {
      const detail = `is needed, since more than one item is named ${known?.content.file?.name}`;
      throw invalidField(`/evidence/${index}/id`, detail);
    }
    if (!known) return true;
    const isUnchanged = sameOriginal(known.content, offer.content);
    const updated = {
      ...offer,
      id: known.id,
      label: offer.label ?? known.label,
      source: offer.source ?? known.source,
      as_of: offer.as_of ?? (isUnchanged ? known.as_of : null),
    };
    updates.set(known, sameItem(known, updated) ? known : updated);
    return false;
  });
  return addItems({ ...held, items: held.items.map((one) => updates.get(one) ?? one) }, others);
}

/** A line for each name that several files have, if one of them is among `added`. */
export function namesakes(items: Item[], added: Offer[]): string[] {
  const names = new Set(added.flatMap(({ content }) => content.file?.name ?? []));
  return [...names].flatMap((name) => {
    const ids = items.filter(({ content }) => content.file?.name === name).map(({ id }) => id);
    return ids.length > 1
      ? `${ids.join(" and ")} are both ${name}. Remove one, or next time ask to replace it.`
      : [];
  });
}

/** Their ids go to no other item. */
export function withoutErased(held: Held): Held {
  const items = held.items.filter(({ content }) => !content.isWithheld);
  return { items, removed: removedAfter(held, items) };
}
