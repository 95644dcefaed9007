// llama.cpp comes through npm, on first use: it is far larger than the rest of the product.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { megabytes, progressBar } from "./progress.ts";

const VERSION = "3.21.1";
const FOLDER = `node-llama-cpp-${VERSION}`;
const ENTRY = "node_modules/node-llama-cpp/dist/index.js";

/** With every GPU build. A platform that has fewer needs less. */
const MOST_BYTES = 730e6;

export const hasRuntime = (cacheDir: string): boolean => existsSync(join(cacheDir, FOLDER, ENTRY));

async function sizeOf(folder: string): Promise<number> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const sizes = names.map((name) =>
    stat(join(folder, name)).then(
      ({ size }) => size,
      () => 0,
    ),
  );
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
}

async function install(folder: string, signal: AbortSignal): Promise<void> {
  process.stderr.write(
    `Installing llama.cpp (node-llama-cpp ${VERSION}, up to ${megabytes(MOST_BYTES)}), once.\n`,
  );
  await writeFile(join(folder, "package.json"), '{ "private": true }\n');
  const show = progressBar("llama.cpp");
  const watch = setInterval(
    () => void sizeOf(folder).then((size) => show(Math.min(size / MOST_BYTES, 0.99))),
    1000,
  );
  // Its install script compiles llama.cpp when no prebuilt binary fits, and nothing may be compiled.
  const args = [
    "install",
    `node-llama-cpp@${VERSION}`,
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
  ];
  try {
    const shell = process.platform === "win32";
    await promisify(execFile)("npm", [...args, "--prefix", "."], { cwd: folder, signal, shell });
    show(1);
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    const why = (stderr?.trim() || message).split("\n").slice(0, 3).join(" ");
    throw new Error(`npm could not install llama.cpp: ${why}`, { cause: error });
  } finally {
    clearInterval(watch);
  }
}

/** The path of the runtime's module. It is installed aside and then moved, so a half install is never used. */
export async function obtainRuntime(cacheDir: string, signal: AbortSignal): Promise<string> {
  const folder = join(cacheDir, FOLDER);
  const entry = join(folder, ENTRY);
  if (existsSync(entry)) return entry;

  await mkdir(cacheDir, { recursive: true });
  const aside = await mkdtemp(`${folder}-partial-`);
  try {
    await install(aside, signal);
    // Another process may have finished first.
    if (!existsSync(entry)) {
      await rm(folder, { recursive: true, force: true });
      await rename(aside, folder);
    }
  } finally {
    await rm(aside, { recursive: true, force: true });
  }
  return entry;
}
