// Temporal's dev server as a child process, on a file in the data folder.
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { SettingsError } from "../../activities/models/config.ts";
import { lockFolder } from "./lock.ts";
import { isListening, tryPort } from "./ports.ts";

const noteSchema = z.object({ owner: z.int(), pid: z.int().positive(), port: z.int() });

const notePath = (dataDir: string): string => join(dataDir, "temporal.json");
export const databasePath = (dataDir: string): string => join(dataDir, "temporal.db");

/** Which processes last ran the embedded server, and on what port. */
export function readNote(dataDir: string): z.infer<typeof noteSchema> | null {
  try {
    return noteSchema.parse(JSON.parse(readFileSync(notePath(dataDir), "utf8")));
  } catch {
    return null;
  }
}

function commandLine(pid: number): string {
  try {
    if (existsSync("/proc/self")) return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    return execFileSync("ps", ["-ww", "-o", "command=", "-p", String(pid)], { encoding: "utf8" });
  } catch {
    return "";
  }
}

/** A killed service leaves its server running. Process ids are reused, so the command line must agree. */
async function endLeftover(dataDir: string, pid: number): Promise<void> {
  const isOurs = (): boolean => commandLine(pid).includes(databasePath(dataDir));
  if (isOurs()) process.kill(pid, "SIGKILL");
  while (isOurs()) await sleep(20);
}

const GO_RUNTIME = {
  // A core is left to the service. On one alone, Temporal's timers and its collector would hold up each step.
  GOMAXPROCS: String(Math.max(2, availableParallelism() - 1)),
  // By default its heap doubles between collections.
  GOGC: "60",
};

function argumentsFor(dataDir: string, port: number, namespace: string): string[] {
  return [
    ["server", "start-dev", "--headless", "--log-level", "error"],
    ["--ip", "127.0.0.1", "--port", String(port), "--namespace", namespace],
    ["--db-filename", databasePath(dataDir)],
    ["--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL"],
    ["--dynamic-config-value", "system.enableActivityEagerExecution=true"],
    ["--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000"],
    // By default it keeps 128,000 workflows in memory, ended ones too.
    ["--dynamic-config-value", "history.hostLevelCacheMaxSize=500"],
  ].flat();
}

export interface EmbeddedTemporal {
  address: string;
  stop: () => Promise<void>;
}

/** The caller must hold the folder's lock. A server that dies is started again. */
export async function startTemporal(
  program: string,
  dataDir: string,
  namespace: string,
): Promise<EmbeddedTemporal> {
  const last = readNote(dataDir);
  if (last) await endLeftover(dataDir, last.pid);
  // The same port as before where possible, for any process that is still attached to it.
  const port = await tryPort(last?.port ?? 0).catch(() => tryPort(0));
  const logFile = join(dataDir, "temporal.log");
  rmSync(logFile, { force: true });

  let child: ChildProcess;
  let exited: Promise<unknown>;
  let phase: "starting" | "failed" | "running" | "stopping" = "starting";
  function launch(): void {
    const log = openSync(logFile, "a");
    // Detached, so that Ctrl-C does not end it while the worker is still draining.
    child = spawn(program, argumentsFor(dataDir, port, namespace), {
      detached: true,
      env: { ...GO_RUNTIME, ...process.env },
      stdio: ["ignore", log, log],
    });
    closeSync(log);
    writeFileSync(notePath(dataDir), JSON.stringify({ owner: process.pid, pid: child.pid, port }));
    exited = new Promise((settle) => child.once("exit", settle).once("error", settle));
    void exited.then(async () => {
      if (phase === "starting") phase = "failed";
      if (phase === "running") await sleep(500);
      if (phase === "running") launch();
    });
  }
  const kill = (): void => void child.kill("SIGKILL");
  async function stop(): Promise<void> {
    phase = "stopping";
    child.kill("SIGTERM");
    // Every write is already on disk, so there is little to wait for.
    const forceKill = setTimeout(kill, 2000);
    await exited;
    clearTimeout(forceKill);
    process.off("exit", kill);
  }

  launch();
  process.on("exit", kill);
  const deadline = Date.now() + 60_000;
  while (!(await isListening(port))) {
    if (phase !== "starting" || Date.now() > deadline) {
      await stop();
      const said = readFileSync(logFile, "utf8").trim().split("\n").at(-1);
      throw new SettingsError(
        `The embedded Temporal did not start: ${said}\nIf ${databasePath(dataDir)} is damaged, delete it: every council goes on from the ledger.`,
      );
    }
    await sleep(25);
  }
  phase = "running";
  return { address: `127.0.0.1:${port}`, stop };
}

/** Removes a throwaway data folder whose process was killed, and the server that it left running. */
export async function clearAbandoned(dataDir: string): Promise<void> {
  const last = readNote(dataDir);
  const unlock = last && lockFolder(dataDir);
  if (!last || !unlock) return;
  await endLeftover(dataDir, last.pid).finally(unlock);
  rmSync(dataDir, { recursive: true, force: true });
}
