// A real PostgreSQL in a throwaway folder, for the tests and the benches.
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import which from "which";
import { tryPort } from "../service/embedded/ports.ts";
import { childrenOf } from "./processes.ts";

const DEBIAN = "/usr/lib/postgresql";

function programsFolder(): string {
  const onPath = which.sync("initdb", { nothrow: true });
  if (onPath) return dirname(realpathSync(onPath));
  const folder = (existsSync(DEBIAN) ? readdirSync(DEBIAN) : [])
    .map((version) => join(DEBIAN, version, "bin"))
    .findLast((one) => existsSync(join(one, "initdb")));
  if (folder) return folder;
  throw new Error(
    "PostgreSQL's initdb is not on PATH. Install it, with `apt install postgresql` or `conda install -c conda-forge postgresql`.",
  );
}

/** From below the range that the system hands out, so that nothing takes it while the server is down. */
async function quietPort(): Promise<number> {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 10_000);
    if (await tryPort(port).catch(() => false)) return port;
  }
}

export interface Postgres {
  /** Gives the address of a new, empty database. */
  database: () => Promise<string>;
  programs: string;
  /** As a power cut would, but for the system's cache. */
  kill: () => Promise<void>;
  start: () => Promise<void>;
  remove: () => Promise<void>;
}

export async function startPostgres(parent = tmpdir()): Promise<Postgres> {
  const [programs, folder, port] = [
    programsFolder(),
    mkdtempSync(join(parent, "council-postgres-")),
    await quietPort(),
  ];
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  execFileSync(
    join(programs, "initdb"),
    ["-D", folder, "-U", "council", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"],
    options,
  );
  const addressOf = (name: string): string => `postgres://council@127.0.0.1:${port}/${name}`;

  async function query(statement: string): Promise<void> {
    const client = new pg.Client(addressOf("postgres")).on("error", () => undefined);
    await client.connect();
    await client.query(statement).finally(() => client.end());
  }

  let server: ChildProcess | undefined;
  const isRunning = (): boolean => server?.exitCode === null && server.signalCode === null;
  async function start(): Promise<void> {
    for (const deadline = Date.now() + 60_000; ; await sleep(50)) {
      if (!isRunning())
        server = spawn(
          join(programs, "postgres"),
          ["-D", folder, "-h", "127.0.0.1", "-p", String(port), "-k", ""],
          { ...options, stdio: "ignore" },
        );
      try {
        return await query("select 1");
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  }
  async function end(signal: NodeJS.Signals): Promise<void> {
    if (!server || !isRunning()) return;
    const ended = once(server, "exit");
    if (signal === "SIGKILL") {
      // Held still first, so that it starts no other child and reaps none.
      server.kill("SIGSTOP");
      for (const pid of childrenOf(server.pid)) process.kill(pid, signal);
    }
    server.kill(signal);
    await ended;
  }

  await start();
  return {
    programs,
    start,
    kill: () => end("SIGKILL"),
    async database() {
      const name = `council_${randomUUID().replaceAll("-", "")}`;
      await query(`create database ${name}`);
      return addressOf(name);
    },
    async remove() {
      await end("SIGQUIT");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
