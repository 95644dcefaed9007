// The built `council` command as processes of their own, and what memory they hold. Linux only.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import type { Readable } from "node:stream";
import { built } from "../core/base/built.ts";

export const MAIN = built("cli/main.js");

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
  nodeFlags: string[] = [],
  main = MAIN,
): Promise<Started> {
  const child = spawn(process.execPath, [...nodeFlags, main, role], {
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
    .flatMap((task) => about(pid, `task/${task}/children`).match(/\d+/g) ?? [])
    .map(Number);

/** A process, and then all that descend from it. */
export function treeOf(pid: number | undefined): number[] {
  try {
    return pid ? [pid, ...childrenOf(pid).flatMap(treeOf)] : [];
  } catch {
    return [];
  }
}

/** Empty for a process or a thread that has just ended. */
function about(pid: number | undefined, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

export const megabytesOf = (pid: number): number =>
  (Number(/VmRSS:\s*(\d+)/.exec(about(pid, "status"))?.[1] ?? 0) * 1024) / 1e6;

/** Of a Node process and of its children that are Node too. Temporal is left out. */
export const residentMegabytes = (pid: number | undefined): number =>
  treeOf(pid)
    .filter((one) => about(one, "cmdline").startsWith(process.execPath))
    .reduce((sum, one) => sum + megabytesOf(one), 0);

function secondsIn(stat: string): number {
  const [user = 0, system = 0] = stat.replace(/.*\) /s, "").split(" ").slice(11).map(Number);
  return (user + system) / 100;
}

/** Of all its threads, in its own code and in the kernel. */
export const cpuSeconds = (pid: number | undefined): number => secondsIn(about(pid, "stat"));

export const threadsOf = (
  pid: number | undefined,
): { id: number; name: string; seconds: number }[] =>
  readdirSync(`/proc/${pid}/task`).map((id) => ({
    id: Number(id),
    name: about(pid, `task/${id}/comm`).trim(),
    seconds: secondsIn(about(pid, `task/${id}/stat`)),
  }));
