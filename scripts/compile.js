// Compiles the source into dist/, file by file, with the part that it uses of each library in devDependencies.
// docs/package.md says which libraries go where.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "rolldown";

/** @type {{ include: string[] }} */
const { include } = JSON.parse(readFileSync("tsconfig.json", "utf8"));
/** @type {{ dependencies: Record<string, string> }} */
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

const sources = include
  .flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)),
  )
  .filter((file) => file.endsWith(".ts"));

/** @param {string} id */
const packageOf = (id) => /^(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? id;

/** @param {string} path */
const inVendor = (path) => path.replaceAll("node_modules/", "vendor/");

const builds = await Promise.all([
  build({
    input: sources,
    platform: "node",
    // A library's CommonJS build cannot be pruned, and OpenTelemetry's does not load beside its ES modules.
    resolve: { mainFields: ["module", "main"] },
    // The benches are no part of the package.
    external: (id, importer = "") =>
      isBuiltin(id) ||
      packageOf(id) in dependencies ||
      (/^[@\w]/.test(id) && importer.startsWith(join(process.cwd(), "bench"))),
    output: {
      dir: "dist",
      preserveModules: true,
      preserveModulesRoot: ".",
      entryFileNames: ({ name }) => `${inVendor(name)}.js`,
      sourcemap: true,
      comments: { legal: true, annotation: false, jsdoc: false },
    },
  }),
  // It is required when it is first needed, and so is CommonJS.
  build({
    input: "gpt-tokenizer/encoding/cl100k_base",
    platform: "node",
    output: {
      file: "dist/vendor/gpt-tokenizer/cl100k.cjs",
      format: "cjs",
      exports: "named",
      minify: true,
    },
  }),
]);

const libraries = builds
  .flatMap(({ output }) => output.flatMap((file) => (file.type === "chunk" ? file.moduleIds : [])))
  .flatMap((id) => /node_modules\/(?:.*node_modules\/)?(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []);
const credits = [...new Set(libraries)].toSorted().map((folder) => {
  for (const file of readdirSync(folder).filter((one) => /^(licen[cs]e|notice)/i.test(one)))
    cpSync(join(folder, file), join("dist", inVendor(folder), file));
  /** @type {Record<"name" | "version" | "license", string>} */
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `${name} ${version}, ${license}\n`;
});
writeFileSync("dist/vendor/libraries.txt", credits.join(""));
