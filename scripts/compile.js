// Compiles the source into dist/, with the part that it uses of each library in devDependencies.
// Modules that load together share a file, since Node takes longer to find many small files than to run them.
// docs/package.md says which libraries go where.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "rolldown";

/** @type {{ dependencies: Record<string, string> }} */
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/** zod is installed for the client's types alone. Its own hundred files would slow every command's start. */
const INSTALLED = Object.keys(dependencies).filter((name) => name !== "zod");

/** These are required when they are first needed, and so are CommonJS. */
const ON_DEMAND = ["gpt-tokenizer/encoding/cl100k_base", "@pydantic/genai-prices"];

/** What is run or imported by its path, and so keeps it. */
const ENTRIES = [
  "client/index",
  "cli/main",
  "cli/detached-process",
  "activities/local/process",
  "readers/process/child",
  "examples/demo",
  // The rest of the build
  "workflows/index",
  "worker/build-bundle",
  "readers/pdf/copy-cmaps",
  // The benches
  ...["growth", "intake", "neighbours", "production", "search", "verify"].map(
    (name) => `bench/${name}`,
  ),
  "activities/rehearsal/model",
  "bench/chaos/main",
  "bench/peers/main",
  "bench/peers/model-process",
  "bench/peers/peer-process",
  // What tests reach for inside a real process
  "api/workflows",
  "ledger/block-store",
  "ledger/journal",
  "ledger/ledger",
  "ledger/sql/store",
  "ledger/transaction",
];

/** @param {string} id */
const packageOf = (id) => /^(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? id;

/**
 * The folder of the library that a module is in, if any.
 * @param {string} id
 */
const libraryOf = (id) =>
  /node_modules\/(?:.*node_modules\/)?(@[^/]+\/)?[^/]+/.exec(id)?.slice(0, 1) ?? [];

/**
 * The benches are no part of the package.
 * @param {string} id
 */
const isInBench = (id) => id.startsWith(join(process.cwd(), "bench"));

/** @param {string} path */
const inVendor = (path) => path.replaceAll("node_modules/", "vendor/");

const builds = await Promise.all([
  build({
    input: Object.fromEntries(ENTRIES.map((name) => [name, `${name}.ts`])),
    platform: "node",
    // A library's CommonJS build cannot be pruned, and OpenTelemetry's does not load beside its ES modules.
    resolve: { mainFields: ["module", "main"] },
    external: (id, importer = "") =>
      isBuiltin(id) ||
      INSTALLED.includes(packageOf(id)) ||
      (/^[@\w]/.test(id) && isInBench(importer)),
    preserveEntrySignatures: "allow-extension",
    output: {
      dir: "dist",
      chunkFileNames({ name, moduleIds }) {
        if (name.startsWith("vendor/")) return "[name].js";
        return moduleIds.some(isInBench) ? "bench/chunks/[name].js" : "chunks/[name].js";
      },
      // Each library keeps a file of its own, by which a stack or a profile names it.
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [
          {
            debugName: "libraries",
            name: (id) => libraryOf(id).map((folder) => `${inVendor(folder)}/index`)[0],
          },
        ],
      },
      sourcemap: true,
      comments: { legal: true, annotation: false, jsdoc: false },
    },
  }),
  ...ON_DEMAND.map((input) =>
    build({
      input,
      platform: "node",
      output: {
        file: `dist/vendor/${packageOf(input)}/on-demand.cjs`,
        format: "cjs",
        exports: "named",
        minify: true,
      },
    }),
  ),
]);

const libraries = builds
  .flatMap(({ output }) => output.flatMap((file) => (file.type === "chunk" ? file.moduleIds : [])))
  .flatMap(libraryOf);
const credits = [...new Set(libraries)].toSorted().map((folder) => {
  for (const file of readdirSync(folder).filter((one) => /^(licen[cs]e|notice)/i.test(one)))
    cpSync(join(folder, file), join("dist", inVendor(folder), file));
  /** @type {Record<"name" | "version" | "license", string>} */
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `${name} ${version}, ${license}\n`;
});
writeFileSync("dist/vendor/libraries.txt", credits.join(""));
