// A step of the build. Chinese, Japanese and Korean PDFs need PDF.js's character maps, which are a twentieth of its package.
import { cpSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";

const licence = createRequire(import.meta.url).resolve("pdfjs-dist/cmaps/LICENSE");
cpSync(dirname(licence), new URL("cmaps", import.meta.url), { recursive: true });
