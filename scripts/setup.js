// Installs and builds whatever is missing or out of date. It runs before anything is installed,
// so it is plain JavaScript on Node's own modules.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major * 100 + minor < 2019) {
  console.error(`Council needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

/**
 * Does `work` unless `stamp` says that it was done for these very files.
 * @param {string} stamp
 * @param {string[]} files
 * @param {() => void} work
 */
function unlessDone(stamp, files, work) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(file).update(readFileSync(file));
  const digest = hash.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  work();
  writeFileSync(stamp, digest);
}

/** @param {string} command */
function run(command) {
  try {
    execSync(command, { stdio: ["ignore", 2, 2] });
  } catch {
    console.error(`Set-up failed at: ${command}`);
    process.exit(1);
  }
}

/** npm runs this as `prepare`, at the end of its own install. */
const isInstalling = ["install", "ci"].includes(process.env.npm_command ?? "");

unlessDone("node_modules/.council-installed", ["package-lock.json"], () => {
  if (isInstalling && existsSync("node_modules/typescript")) return;
  console.error("Installing dependencies…");
  // Under `npm install --global` or `npm pack --dry-run`, npm would pass those flags on.
  run("npm ci --include=dev --ignore-scripts --no-audit --no-fund --no-global --no-dry-run");
});

/** @type {{ include: string[] }} */
const { include } = JSON.parse(readFileSync("tsconfig.json", "utf8"));
const sources = [...include, "web"]
  .flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)),
  )
  .filter((file) => /\.(tsx?|css|html|svg)$/.test(file));

unlessDone(
  "dist/.council-built",
  [
    "package-lock.json",
    "tsconfig.json",
    "client/tsconfig.json",
    "scripts/build.js",
    "scripts/compile.js",
    ...sources.toSorted((a, b) => a.localeCompare(b)),
  ],
  () => {
    console.error("Building…");
    rmSync("dist", { recursive: true, force: true });
    run("npm run --silent build");
  },
);
