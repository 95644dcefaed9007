import { createRequire } from "node:module";

/** The path of a file in dist/, from the source too, and whichever file the build puts the caller in. */
export const built = (name: string): string =>
  createRequire(import.meta.url).resolve(`#built/${name}`);

/** Gives what loads a large library at its first use. scripts/compile.js lists those that it builds so. */
export function onDemand<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () =>
    (library ??= createRequire(import.meta.url)(`#built/vendor/${name}/on-demand.cjs`) as Library);
}
