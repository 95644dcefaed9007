// What a pack is.
import { z } from "zod";

export const labelSchema = z.enum(["fact", "assumption", "disputed", "missing"]);

const whole = z.int().nonnegative();

const rangeSchema = z.strictObject({ start: whole, end: whole });

/** A passage's place in its item's text, in UTF-8 bytes, and in the original. */
export const spanSchema = rangeSchema.extend({
  /** Such as "lines 12-18", "page 3" or "rows 2-9". */
  place: z.string(),
  heading: z.string().nullable(),
  /** The header of the table that the passage is from, if the passage does not begin with it. */
  header: rangeSchema.nullable(),
});
export type Span = z.infer<typeof spanSchema>;

export const fileSchema = z.strictObject({
  name: z.string(),
  /** In bytes. */
  size: whole,
  /** Such as "pdf" or "csv". */
  read_as: z.string(),
  /** What of the file is not in its text, and how it was read where that was a judgement. */
  notes: z.array(z.string()),
  /** Only if the caller named one. */
  encoding: z.string().optional(),
});
export type FileFacts = z.infer<typeof fileSchema>;

export const checkoutSchema = z
  .strictObject({
    commit: z.string().regex(/^([\da-f]{40}|[\da-f]{64})$/, "must be a whole commit id"),
    clean: z.boolean().describe("The tree had no changed or untracked file"),
  })
  .describe("The git checkout that it was gathered from, as the caller says");
export type Checkout = z.infer<typeof checkoutSchema>;

/** What was made of a text or a file. It does not depend on an item's id or labels. */
export interface Content {
  file: FileFacts | null;
  /** The text, in UTF-8. */
  bytes: Buffer;
  spans: Span[];
  links: { original: string; text: string; passages: string[] };
  /** Only of a sealed item. It is in each block that holds its words. */
  salt?: string;
  /** It then has no text, and no passage. */
  isWithheld?: true;
}

export interface Item {
  id: string;
  label: z.infer<typeof labelSchema> | null;
  source: string | null;
  as_of: string | null;
  git?: Checkout;
  content: Content;
}

export interface PackItem extends Item {
  cid: string;
}

export interface Pack {
  id: string;
  items: PackItem[];
}

export interface Passage {
  /** The item's id, a dot, and the passage's number from 1. */
  id: string;
  item: PackItem;
  number: number;
  /** Where a reader finds it in the original. */
  locator: string;
  text: string;
}

/** E2 before E10, and the same order in every locale. */
export function byId(a: Pick<Item, "id">, b: Pick<Item, "id">): number {
  return a.id.length - b.id.length || (a.id < b.id ? -1 : Number(a.id > b.id));
}

export function textAt({ bytes }: Content, { start, end, header }: Span): string {
  const above = header ? `${bytes.toString("utf8", header.start, header.end)}\n` : "";
  return above + bytes.toString("utf8", start, end);
}

/** Passages are made when they are asked for, so that a pack is in memory only once. */
export function passageOf(item: PackItem, number: number): Passage | null {
  const span = item.content.spans[number - 1];
  if (!span) return null;
  const locator = span.heading === null ? span.place : `"${span.heading}", ${span.place}`;
  return { id: `${item.id}.${number}`, item, number, locator, text: textAt(item.content, span) };
}

/** From the passage `first` to `last`, as far as the item has them. */
export const passagesOf = (
  item: PackItem,
  first = 1,
  last = item.content.spans.length,
): Passage[] =>
  Array.from({ length: last - first + 1 }, (_, at) => passageOf(item, first + at) ?? []).flat();

export const passageCount = ({ items }: Pack): number =>
  items.reduce((sum, { content }) => sum + content.spans.length, 0);

export const textBytes = ({ items }: Pack): number =>
  items.reduce((sum, { content }) => sum + content.bytes.length, 0);

/** Going through it takes long enough to hold up other work. */
export const isLarge = (pack: Pack): boolean => textBytes(pack) > 200_000;

/** Enough of an item's text to recognise it by. */
export const beginningOf = ({ content }: Item): string => content.bytes.toString("utf8", 0, 2000);

/** Where an item is from: what the caller says, and its file. */
export function originOf({ source, content: { file } }: Item): string | null {
  if (!file || source === file.name) return source;
  return source === null ? file.name : `${source}, ${file.name}`;
}

/** What a reader should know of how the pack's files were read. */
export const readingNotes = ({ items }: Pack): string[] =>
  items.flatMap(({ id, content: { file } }) =>
    (file?.notes ?? []).map((note) => `${id} (${file?.name}): ${note}`),
  );

export function findCited(
  pack: Pack,
  citation: string,
): { item: PackItem; passage: Passage | null } | null {
  const [, id, number] = /^([^.]+)(?:\.([1-9]\d*))?$/.exec(citation) ?? [];
  const item = pack.items.find((candidate) => candidate.id === id);
  if (!item) return null;
  if (number === undefined) return { item, passage: null };
  const passage = passageOf(item, Number(number));
  return passage && { item, passage };
}

/** The passages with these ids. An id that names none is passed over. */
export const passagesNamed = (pack: Pack, ids: string[]): Passage[] =>
  ids.flatMap((id) => findCited(pack, id)?.passage ?? []);

/** What salts the requests that are made on a pack. Empty if it has no sealed item. */
export const sealOf = ({ items }: Pack): string =>
  items.map(({ content }) => content.salt ?? "").join("");
