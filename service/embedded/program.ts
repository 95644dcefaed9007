// Finds the Temporal CLI, whose dev server is the embedded Temporal, or obtains it.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { SettingsError } from "../../activities/models/config.ts";

const NAME = process.platform === "win32" ? "temporal.exe" : "temporal";

const INSTALL =
  "Install it, with `brew install temporal` or `conda install -c conda-forge temporalio-cli`, " +
  "or set TEMPORAL_ADDRESS to a running server.";

/** A source puts the program somewhere in `folder`, and says where. */
type Source = (folder: string) => Promise<string>;

const fromConda =
  (conda: string): Source =>
  async (folder) => {
    const prefix = join(folder, "conda");
    const channel = ["--override-channels", "--channel", "conda-forge"];
    await promisify(execFile)(conda, [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      prefix,
      ...channel,
      "temporalio-cli",
    ]);
    return join(prefix, "bin", NAME);
  };

/** The SDK downloads the program only in order to start it, so it is started once. */
const fromSdk: Source = async (folder) => {
  const runtime = (await import("@temporalio/worker")).Runtime.instance();
  const sdk = createRequire(import.meta.url)("@temporalio/worker/package.json") as {
    version: string;
  };
  const downloadDir = await mkdtemp(join(folder, "sdk-"));
  const server = await runtime.createEphemeralServer({
    type: "dev-server",
    exe: {
      type: "cached-download",
      downloadDir,
      version: "default",
      ttl: 86_400_000,
      sdkName: "sdk-typescript",
      sdkVersion: sdk.version,
    },
    namespace: "default",
    ip: "127.0.0.1",
    port: null,
    ui: false,
    uiPort: null,
    dbFilename: null,
    log: { format: "pretty", level: "error" },
    extraArgs: [],
    startupTimeout: null,
  });
  await runtime.shutdownEphemeralServer(server);
  const [downloaded = NAME] = await readdir(downloadDir);
  return join(downloadDir, downloaded);
};

const onPath = (name: string): string | null => which.sync(name, { nothrow: true });

export const findTemporal = (cacheDir: string): string | null =>
  onPath("temporal") ?? (existsSync(join(cacheDir, NAME)) ? join(cacheDir, NAME) : null);

export async function obtainTemporal(cacheDir: string): Promise<string> {
  const found = findTemporal(cacheDir);
  if (found) return found;

  process.stderr.write(`Fetching the Temporal CLI, once, into ${cacheDir}\n`);
  await mkdir(cacheDir, { recursive: true });
  const conda = onPath("micromamba") ?? onPath("mamba") ?? onPath("conda");
  const folder = await mkdtemp(join(cacheDir, "temporal-partial-"));
  const failures: string[] = [];
  try {
    for (const source of conda ? [fromConda(conda), fromSdk] : [fromSdk]) {
      try {
        await rename(await source(folder), join(cacheDir, NAME));
        return join(cacheDir, NAME);
      } catch (error) {
        failures.push((error as Error).message.split("\n")[0] ?? "");
      }
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  throw new SettingsError(
    `The Temporal CLI could not be fetched (${failures.join("; ")}).\n${INSTALL}`,
  );
}
