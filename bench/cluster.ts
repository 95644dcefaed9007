// What Council's processes share in production: one PostgreSQL, one Temporal and one signing key.
import { mkdtempSync, openSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { obtainTemporal } from "../service/embedded/program.ts";
import { readNote, startTemporal } from "../service/embedded/temporal.ts";
import { readSettings } from "../service/settings.ts";
import { startPostgres, type Postgres } from "./postgres.ts";
import { cleanEnvironment } from "./processes.ts";

export interface Cluster {
  folder: string;
  /** A file descriptor, for the logs of all the processes. */
  log: number;
  env: Record<"COUNCIL_DATA_DIR" | "COUNCIL_DATABASE_URL" | "TEMPORAL_ADDRESS", string>;
  postgres: Postgres;
  /** It starts again by itself, after half a second. */
  killTemporal: () => void;
  /** Starts it again with none of its data. */
  wipeTemporal: () => Promise<void>;
  stop: () => Promise<void>;
}

export async function startCluster(): Promise<Cluster> {
  const folder = mkdtempSync(join(tmpdir(), "council-bench-"));
  const program = await obtainTemporal(readSettings(cleanEnvironment()).cacheDir);
  const postgres = await startPostgres();
  let temporal = await startTemporal(program, folder, "default");
  return {
    folder,
    log: openSync(join(folder, "council.log"), "a"),
    env: {
      COUNCIL_DATA_DIR: folder,
      COUNCIL_DATABASE_URL: await postgres.database(),
      TEMPORAL_ADDRESS: temporal.address,
    },
    postgres,
    killTemporal() {
      const note = readNote(folder);
      if (note) process.kill(note.pid, "SIGKILL");
    },
    async wipeTemporal() {
      await temporal.stop();
      for (const name of readdirSync(folder))
        if (name.startsWith("temporal.db")) rmSync(join(folder, name));
      const { address } = temporal;
      temporal = await startTemporal(program, folder, "default");
      if (temporal.address !== address)
        throw new Error("Temporal's port was taken while it was down");
    },
    async stop() {
      await Promise.all([temporal.stop(), postgres.remove()]);
    },
  };
}
