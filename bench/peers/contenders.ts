// Council and its peers behind one interface, each in a process of its own.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CouncilClient } from "../../client/client.ts";
import type { CreateRequest, Manifest } from "../../client/types.ts";
import { built } from "../../core/base/built.ts";
import { startCouncil } from "../processes.ts";
import type { Setup } from "./peer-process.ts";
import { caseFor, QUESTION, type Ending, type Job } from "./workload.ts";

export interface Contender {
  name: string;
  pid: number | undefined;
  /** Rejects if the process is killed. */
  run: (job: Job) => Promise<Ending>;
  /** Kills the process, and starts another on the same files. */
  killAndRestart: () => Promise<this>;
  stop: () => Promise<void>;
}

export interface Service extends Contender {
  url: string;
  dataDir: string;
  convene: (id: string, request?: Partial<CreateRequest>) => Promise<Manifest>;
}

/** As for a hosted model: priced, and with a context to check. No peer caps its calls, so neither does this. */
export function newDataDir(parent: string, modelUrl: string): string {
  const dataDir = mkdtempSync(join(parent, "council-"));
  const price = { input: 0.1, output: 0.4 };
  const bench = { base_url: modelUrl, price, context_window: 128_000, max_concurrent: 10_000 };
  writeFileSync(
    join(dataDir, "config.json"),
    JSON.stringify({ providers: { bench }, models: { default: "bench:model" } }),
  );
  return dataDir;
}

export async function startService(dataDir: string, nodeFlags: string[] = []): Promise<Service> {
  const env = { COUNCIL_DATA_DIR: dataDir, COUNCIL_CONFIG: join(dataDir, "config.json") };
  const { child, url, stop } = await startCouncil("serve", env, process.stderr.fd, nodeFlags);
  const client = new CouncilClient({ url, retries: 0 });
  const convene: Service["convene"] = async (id, request) => {
    // The peers check no claims, so these are the same requests as theirs.
    const plain = { effort: "brief", use_checker: false } as const;
    const body = { question: QUESTION, evidence: [{ text: caseFor(id) }], ...plain, ...request };
    return client.wait((await client.create(body, { idempotencyKey: id })).council_id);
  };
  return {
    name: "Council",
    pid: child.pid,
    url,
    dataDir,
    convene,
    async run({ id }) {
      const { ruling, rounds } = await convene(id);
      if (!ruling) return "none";
      return rounds.flatMap(({ submissions }) => submissions).length === 10 ? "full" : "partial";
    },
    killAndRestart: () => stop("SIGKILL").then(() => startService(dataDir, nodeFlags)),
    stop,
  };
}

export async function startPeer(setup: Setup): Promise<Contender> {
  const child = fork(built("bench/peers/peer-process.js"));
  const exited = once(child, "exit");
  const waiting = new Map<string, (ending: Ending) => void>();
  child.on("message", ({ id, ending }: { id: string; ending: Ending }) =>
    waiting.get(id)?.(ending),
  );
  const ask = (id: string, message: object): Promise<Ending> =>
    new Promise<Ending>((resolve, reject) => {
      waiting.set(id, resolve);
      void exited.then(() => reject(new Error(`${setup.peer} has stopped`)));
      child.send(message);
    }).finally(() => waiting.delete(id));
  const stop = async (): Promise<void> => {
    child.kill("SIGKILL");
    await exited;
  };

  await ask("ready", setup);
  return {
    name: setup.peer,
    pid: child.pid,
    run: (job) => ask(job.id, job),
    killAndRestart: () => stop().then(() => startPeer(setup)),
    stop,
  };
}
