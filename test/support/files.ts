import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";

export const scratchFolder = () => mkdtempSync(join(inject("scratch"), "case-"));

export function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

// Public documents are other people's work, so they lie beside the checkout and not in it.
const PUBLIC_DATA = new URL("../../../shared/data/", import.meta.url);

export const hasPublicData = existsSync(PUBLIC_DATA);

export const publicPath = (name) => fileURLToPath(new URL(name, PUBLIC_DATA));

export const publicFile = (name) => readFileSync(new URL(name, PUBLIC_DATA), "utf8");
