// A note in the data folder of where its service listens, so that a command finds it on any port.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const pathIn = (dataDir: string): string => join(dataDir, "service.json");

/** Null if there is none, or its process has died. */
export function announcedUrl(dataDir: string): string | null {
  try {
    const { url, pid } = JSON.parse(readFileSync(pathIn(dataDir), "utf8")) as Record<string, never>;
    process.kill(Number(pid), 0);
    return new URL(String(url)).origin;
  } catch {
    return null;
  }
}

/** Gives what takes the note back. */
export function announce(dataDir: string, url: string): () => void {
  try {
    writeFileSync(pathIn(dataDir), JSON.stringify({ url, pid: process.pid }));
  } catch {
    // On a full disk a service still starts, and answers reads at its usual address.
  }
  return () => {
    if (announcedUrl(dataDir) === url) rmSync(pathIn(dataDir), { force: true });
  };
}
