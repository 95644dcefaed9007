import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";

export const scratchFolder = () => mkdtempSync(join(inject("scratch"), "case-"));

// Public documents are other people's work, so they lie beside the checkout and not in it.
const PUBLIC_DATA = new URL("../../../shared/data/", import.meta.url);

export const hasPublicData = existsSync(PUBLIC_DATA);

export const publicPath = (name) => fileURLToPath(new URL(name, PUBLIC_DATA));

export const publicFile = (name) => readFileSync(new URL(name, PUBLIC_DATA), "utf8");
