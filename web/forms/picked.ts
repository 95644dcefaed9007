// Files and notes that are about to become evidence, and the request that they make.
import { randomKey, sendableName } from "../../client/transport.ts";
import type { Item, OfferedItem, Upload } from "../../client/types.ts";
import { hasSecretName, secretIn } from "../../core/evidence/secrets.ts";
import { contentOf, holdFile } from "./files.ts";
import { Mistakes, type Mistake, type Sent } from "./mistakes.ts";

/** Plain data, so that it can be kept. A file's content is held apart, under the item's key. */
export interface Picked extends Pick<Item, "source" | "sealed"> {
  git?: Item["git"] | null;
  key: string;
  /** Only for an item that the council has. */
  id?: string;
  label: string;
  asOf: string;
  /** A file, which the council has if it is stored; or with none, a note. */
  file?: { name: string; size: number; isStored?: boolean; lastModified?: number };
  /** Only for a text file that is not UTF-8, whose encoding may need naming. */
  encoding?: string;
  text: string;
}

export const picked = (fields: Partial<Picked>): Picked => ({
  key: randomKey(),
  label: "",
  asOf: "",
  source: null,
  text: "",
  ...fields,
});

export const pickedFrom = ({
  id,
  label,
  as_of,
  source,
  git,
  encoding,
  sealed,
  file,
  about,
  text,
}: Item): Picked => ({
  key: id,
  id,
  label: label ?? "",
  asOf: as_of ?? "",
  source,
  git,
  encoding,
  sealed,
  file: file === undefined ? undefined : { name: file, size: about?.size ?? 0, isStored: true },
  text: text ?? "",
});

export const nameOf = ({ id, file }: Picked, at: number): string =>
  file?.name ?? id ?? `note ${at + 1}`;

async function whyNot(file: File): Promise<string | null> {
  if (hasSecretName(file.name)) return "may hold secrets, so it was left out";
  if (file.size > 25e6) return "is over the limit of 25 MB";
  if (file.size === 0) return "is empty";
  const content = await file.text().catch(() => null);
  if (content === null) return "cannot be read";
  const secret = secretIn(content);
  return secret ? `seems to hold ${secret}, so it was left out` : null;
}

async function isLegacyText(file: File): Promise<boolean> {
  const start = await file
    .slice(0, 1e6)
    .text()
    .catch(() => "");
  return start.slice(0, -3).includes("\ufffd") && !/^(%PDF|PK)|\0{3}/.test(start);
}

export type Taken = Pick<Picked, "key" | "file" | "encoding" | "git">;

/** The fields that a file gives an item, or why it cannot be one. */
export async function takeFile(file: File): Promise<Taken | string> {
  const { name, size, lastModified } = file;
  const why = await whyNot(file);
  if (why) return `${name} ${why}.`;
  const [key, encoding] = [randomKey(), (await isLegacyText(file)) ? "" : undefined];
  await holdFile(key, file);
  return { key, file: { name, size, lastModified }, encoding, git: null };
}

let adding = 0;

/** Nothing is sent until `work` has put its items in the form, since it would go without them. */
export function whileAdding<T>(work: Promise<T>): Promise<T> {
  adding++;
  return work.finally(() => adding--);
}

export function requireAdded(): void {
  if (adding > 0) throw new Error("Files are still being added. Try again when they are listed.");
}

const UNSENDABLE = {
  changed: "has been saved again or moved since it was added. Add it again.",
  lost: "was not kept by the browser. Add it again, or remove it.",
};

export interface Offering {
  evidence: OfferedItem[];
  files: Upload[];
  sent: Sent;
}

/** It throws each file that cannot be sent. A new note with no text is passed over. */
export async function offering(items: Picked[]): Promise<Offering> {
  const filled = items
    .map((item, at) => ({ ...item, name: nameOf(item, at) }))
    .filter(({ id, file, text }) => id ?? file ?? text.trim());
  const fresh = filled.filter(({ file }) => file && !file.isStored);
  const [files, mistakes] = [[] as Upload[], [] as Mistake[]];
  for (const { key, name } of fresh) {
    const content = await contentOf(key);
    const wrong = (text: string): number =>
      mistakes.push({ field: key, name: null, text: `${name} ${text}` });
    if (typeof content === "string") wrong(UNSENDABLE[content]);
    // The service would give the upload to both.
    else if (filled.some(({ file }) => file?.isStored && file.name === name))
      wrong("is also the name of another item. Rename the file, or remove that item.");
    else files.push({ name: sendableName(name), content });
  }
  if (mistakes.length > 0) throw new Mistakes(mistakes);
  const evidence = filled.map(({ id, file, text, label, asOf, source, git, encoding, sealed }) => ({
    ...(file ? { file: file.isStored ? file.name : sendableName(file.name) } : { text }),
    id,
    label,
    as_of: asOf,
    source: source?.trim() ? source : null,
    git,
    encoding,
    sealed,
  }));
  return { evidence, files, sent: { evidence: filled, files: fresh } };
}
