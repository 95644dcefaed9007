// The built `council` command as processes of their own, and what memory they hold. Linux only.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

export const MAIN = fileURLToPath(new URL("../cli/main.js", import.meta.url));

export const MACHINE = `${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`;

export interface Started {
  child: ChildProcess;
  /** Empty for a worker. */
  url: string;
  stop: (signal?: NodeJS.Signals) => Promise<void>;
}

/** None of the user's own settings or keys get through. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => name === "COUNCIL_CACHE_DIR" || !/^(COUNCIL|OPENAI|TEMPORAL|OTEL)_/.test(name),
  );
  return Object.fromEntries(kept);
}

/** `log` is a file descriptor for its standard error. */
export async function startCouncil(
  role: string,
  env: Record<string, string>,
  log: number = 2,
): Promise<Started> {
  const child = spawn(process.execPath, [MAIN, role], {
    env: { ...cleanEnvironment(), COUNCIL_PORT: "0", ...env },
    stdio: ["ignore", "pipe", log],
  });
  const ended = once(child, "exit");
  const [banner] = (await Promise.race([once(child.stdout as Readable, "data"), ended])) as [
    unknown,
  ];
  if (!(banner instanceof Buffer)) throw new Error(`council ${role} did not start`);
  return {
    child,
    url: /ready at (\S+)/.exec(banner.toString())?.[1] ?? "",
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      await ended;
    },
  };
}

export const childrenOf = (pid: number | undefined): number[] =>
  readdirSync(`/proc/${pid}/task`)
    .flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    )
    .map(Number);

/** In MB: the resident memory of a Node process and of its children that are Node too. Temporal is left out. */
export function residentMegabytes(pid: number | undefined): number {
  try {
    if (!readFileSync(`/proc/${pid}/cmdline`, "utf8").startsWith(process.execPath)) return 0;
    const own = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0;
    return childrenOf(pid).reduce(
      (sum, child) => sum + residentMegabytes(child),
      (Number(own) * 1024) / 1e6,
    );
  } catch {
    return 0; // It has just ended.
  }
}
