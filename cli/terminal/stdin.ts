import { once } from "node:events";
import { fstatSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { tell } from "./style.ts";

const TIMEOUT_MS = 3000;

/** As a shell makes for `a | b`. */
export const isPiped = (): boolean => fstatSync(0).isFIFO();

export const readStdin = (): Promise<Buffer> => buffer(process.stdin);

/** What was piped in unasked, if anything. A script may leave a pipe open and never write to it. */
export async function pipedIn(): Promise<Buffer | null> {
  const stats = fstatSync(0);
  if (!stats.isFile() && !stats.isFIFO() && !stats.isSocket()) return null;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const isSilent = await once(process.stdin, "readable", { signal }).then(
    () => false,
    () => true,
  );
  if (isSilent) {
    process.stdin.destroy();
    tell(
      "Nothing came on standard input in 3 s, so it is not read. To wait for it, add -e -.",
      "dim",
    );
    return null;
  }
  const bytes = await readStdin();
  return bytes.toString("latin1").trim() ? bytes : null;
}
