// The peers are installed into the cache folder, so that they are no dependency of Council's.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readSettings } from "../../service/settings.ts";
import { cleanEnvironment } from "../processes.ts";

export const PEERS = {
  "@langchain/core": "1.5.1",
  "@langchain/langgraph": "1.7.5",
  "@langchain/langgraph-checkpoint-sqlite": "1.0.4",
  "llm-council": "0.1.4",
};

/** Gives their folder. */
export function installPeers(only?: keyof typeof PEERS): string {
  const folder = join(readSettings(cleanEnvironment()).cacheDir, only ?? "bench-peers");
  const dependencies = only ? { [only]: PEERS[only] } : PEERS;
  const [stamp, wanted] = [join(folder, "installed"), JSON.stringify({ dependencies })];
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return folder;
  console.error(
    `Installing the peers into ${folder}. LangGraph's SQLite may take minutes to compile.`,
  );
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), wanted);
  execFileSync("npm", ["install", "--no-audit", "--no-fund", "--prefix", "."], {
    cwd: folder,
    stdio: ["ignore", 2, 2],
  });
  writeFileSync(stamp, wanted);
  return folder;
}
