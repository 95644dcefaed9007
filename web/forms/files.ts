// The files that a person has chosen and not yet sent. The browser's database has them for a reload.
import { clear, createStore, delMany, entries, get, set, type UseStore } from "idb-keyval";

const KEPT_MS = 24 * 3600 * 1000;

interface Stored {
  file: File;
  at: number;
}

const held = new Map<string, File>();
let store: UseStore | undefined;

/** A browser may refuse it, or have no room. A file that is then gone after a reload is asked for by name. */
async function inDatabase<T>(use: (store: UseStore) => Promise<T>): Promise<T | undefined> {
  try {
    return await use((store ??= createStore("council", "files")));
  } catch {
    return undefined;
  }
}

export async function holdFile(key: string, file: File): Promise<void> {
  held.set(key, file);
  await inDatabase((files) => set(key, { file, at: Date.now() } satisfies Stored, files));
}

/** A copy, since a browser cannot read a file that has been saved again since it was chosen. */
export async function contentOf(key: string): Promise<Blob | "lost" | "changed"> {
  const file = held.get(key) ?? (await inDatabase((files) => get<Stored>(key, files)))?.file;
  if (!file) return "lost";
  return file.arrayBuffer().then(
    (bytes) => new Blob([bytes]),
    () => "changed" as const,
  );
}

export function releaseFiles(items: { key: string }[]): void {
  const keys = items.map(({ key }) => key);
  for (const key of keys) held.delete(key);
  void inDatabase((files) => delMany(keys, files));
}

export function releaseAllFiles(): void {
  held.clear();
  void inDatabase(clear);
}

/** Those of a tab that was closed. */
export function releaseOldFiles(): void {
  void inDatabase(async (files) => {
    const old = (await entries<string, Stored>(files)).filter(
      ([, { at }]) => Date.now() - at > KEPT_MS,
    );
    await delMany(
      old.map(([key]) => key),
      files,
    );
  });
}
