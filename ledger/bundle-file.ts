// A bundle on disk.
import { closeSync, createReadStream, fstatSync, openSync, readSync } from "node:fs";
import { indexed, type BundleFile } from "./bundle-index.ts";
import type { Trust } from "./verify/trust.ts";
import { verifyBundle, type Verification } from "./verify/verify.ts";

export async function openBundle(path: string): Promise<BundleFile & { close: () => void }> {
  const file = openSync(path, "r");
  const close = (): void => closeSync(file);
  function read(at: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, at));
  }
  const stream = createReadStream(path);
  try {
    return { ...(await indexed(stream, fstatSync(file).size, read)), close };
  } catch (error) {
    close();
    throw error;
  } finally {
    stream.destroy();
  }
}

/** `then` may read the bundle while it is open. It gets null for a file that is none. */
export async function verifyFile<T = Verification>(
  path: string,
  trust: Trust,
  then: (verification: Verification, bundle: BundleFile | null) => T | Promise<T> = (result) =>
    result as T,
): Promise<T> {
  const opening = openBundle(path);
  try {
    return await then(...(await verifyBundle(opening, trust)));
  } finally {
    (await opening.catch(() => null))?.close();
  }
}
