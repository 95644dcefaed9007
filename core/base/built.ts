import { createRequire } from "node:module";

/** The path of a file in dist/, from the source too, and whichever file the build puts the caller in. */
export const built = (name: string): string =>
  createRequire(import.meta.url).resolve(`#built/${name}`);
