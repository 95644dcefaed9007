// Puts the service together: Temporal, the ledger, and the worker, the API or both.
import { mkdirSync, realpathSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@temporalio/client";
import type { NativeConnection } from "@temporalio/worker";
import { pino, type Logger } from "pino";
import { modelResolver } from "../activities/models/catalog.ts";
import { SettingsError } from "../activities/models/config.ts";
import { openProviders } from "../activities/models/providers.ts";
import { buildServer } from "../api/server.ts";
import { Workflows } from "../api/workflows.ts";
import { didsOf, watchKeys } from "../ledger/keys.ts";
import { Ledger } from "../ledger/ledger.ts";
import { connectTemporal, installRuntime, startWorker } from "../worker/worker.ts";
import { lockFolder } from "./embedded/lock.ts";
import { isListening, tryPort } from "./embedded/ports.ts";
import { obtainTemporal } from "./embedded/program.ts";
import { readNote, startTemporal } from "./embedded/temporal.ts";
import { withKeyFile } from "./keys.ts";
import { serviceUrl, type Settings } from "./settings.ts";
import { VERSION } from "./version.ts";

export type Role = "serve" | "api" | "worker";

export interface Service {
  /** Null for a worker. */
  url: string | null;
  temporalAddress: string;
  /** Rejects if the worker fails for good. */
  failed: Promise<void>;
  /** Resolves once the replies in flight are stored and every child process has ended. */
  stop: () => Promise<void>;
}

type Undo = (() => unknown)[];

function prepareFolder(dataDir: string): string {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    return realpathSync(dataDir);
  } catch (error) {
    throw new SettingsError(
      `The data folder cannot be used: ${(error as Error).message}. Set COUNCIL_DATA_DIR.`,
    );
  }
}

function portProblem({ host, port }: Settings, error: unknown): SettingsError {
  const { code, message } = error as NodeJS.ErrnoException;
  return new SettingsError(
    code === "EADDRINUSE"
      ? `Port ${port} on ${host} is already in use. Stop what has it, or set COUNCIL_PORT to another.`
      : `Cannot listen on ${host}:${port} (${message}). Check COUNCIL_HOST and COUNCIL_PORT.`,
  );
}

/** `api` and `worker` join the embedded server of a process that has the folder. A second `serve` is a mistake. */
async function embeddedAddress(
  settings: Settings,
  role: Role,
  owned: boolean,
  undo: Undo,
): Promise<string> {
  const dataDir = prepareFolder(settings.dataDir);
  if (owned) {
    const program = await obtainTemporal(settings.cacheDir);
    const temporal = await startTemporal(program, dataDir, settings.temporal.namespace);
    undo.push(temporal.stop);
    return temporal.address;
  }
  for (let waited = 0; waited < 120_000; waited += 100) {
    const note = readNote(dataDir);
    if (note && (await isListening(note.port))) return `127.0.0.1:${note.port}`;
    await sleep(100);
  }
  throw new SettingsError(
    `council ${role}: the process that has ${dataDir} runs no Temporal. Set TEMPORAL_ADDRESS.`,
  );
}

function claimFolder({ dataDir }: Settings, role: Role, undo: Undo): boolean {
  const unlock = lockFolder(dataDir);
  if (unlock) undo.push(unlock);
  if (unlock || role !== "serve") return unlock !== null;
  const owner = readNote(dataDir)?.owner;
  throw new SettingsError(
    `Another Council${owner ? ` (process ${owner})` : ""} is already using the data folder ${dataDir}. ` +
      "Stop it, or set COUNCIL_DATA_DIR to another folder.",
  );
}

/** A server that has just started listens a moment before it knows its namespace. */
export async function reachTemporal(
  address: string,
  namespace: string,
  log: Logger,
  patienceMs: number,
): Promise<NativeConnection> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    let connection: NativeConnection | undefined;
    try {
      connection = await connectTemporal(address, log);
      await connection.workflowService.describeNamespace({ namespace });
      return connection;
    } catch (error) {
      await connection?.close();
      if (Date.now() > deadline) {
        const what = connection
          ? `has no namespace "${namespace}". Create it, or set TEMPORAL_NAMESPACE`
          : "does not answer. Start it, or unset TEMPORAL_ADDRESS to use the embedded server";
        throw new SettingsError(`Temporal at ${address} ${what}.`, { cause: error });
      }
      await sleep(100);
    }
  }
}

async function assemble(
  settings: Settings,
  role: Role,
  log: Logger,
  undo: Undo,
): Promise<Omit<Service, "stop">> {
  const { temporal, timings, host, port } = settings;
  installRuntime(log);
  prepareFolder(settings.dataDir);
  const owned = temporal.address === null && claimFolder(settings, role, undo);
  if (role !== "worker")
    await tryPort(port, host).catch((error: unknown) =>
      Promise.reject(portProblem(settings, error)),
    );

  const keys = withKeyFile(settings.keyFile, watchKeys);
  const ledger = await Ledger.open(settings.ledgerFile, keys).catch((error: unknown) => {
    throw new SettingsError(
      `The ledger ${settings.ledgerFile} cannot be opened: ${(error as Error).message}`,
    );
  });
  undo.push(() => ledger.close());
  const temporalAddress = temporal.address ?? (await embeddedAddress(settings, role, owned, undo));
  const connection = await reachTemporal(temporalAddress, temporal.namespace, log, 15_000);
  undo.push(() => connection.close());

  let failed = new Promise<void>(() => undefined);
  if (role !== "api") {
    const providers = openProviders(settings.models, settings.local);
    undo.push(providers.close);
    const worker = await startWorker(connection, temporal, { ledger, providers, timings, log });
    undo.push(worker.stop);
    failed = worker.running;
  }

  // The client shares the worker's connection, which is what lets a workflow start eagerly.
  const workflows = new Workflows(
    new Client({ connection, namespace: temporal.namespace }),
    temporal.taskQueue,
    log,
  );
  const sweeping = workflows.sweep(ledger, timings.sweepMs);
  undo.push(() => Promise.all([workflows.close(), sweeping]));
  if (role === "worker") return { url: null, temporalAddress, failed };

  const resolveModels = modelResolver(settings.models);
  const app = await buildServer(
    {
      ledger,
      workflows,
      resolveModels,
      keys: () => didsOf(keys()),
      roster: settings.roster,
      backOffMs: timings.backOffMs,
      readingMs: timings.readingMs,
      version: VERSION,
    },
    log,
  );
  undo.push(() => app.close());
  await app
    .listen({ host, port })
    .catch((error: unknown) => Promise.reject(portProblem(settings, error)));
  return {
    url: serviceUrl(host, (app.server.address() as AddressInfo).port),
    temporalAddress,
    failed,
  };
}

export async function startService(
  settings: Settings,
  role: Role,
  log: Logger = logFor(settings),
): Promise<Service> {
  const undo: Undo = [];
  async function unwind(): Promise<void> {
    for (const step of undo.toReversed()) {
      await Promise.resolve()
        .then(step)
        .catch((error: unknown) => log.error({ err: error }, "a part did not stop cleanly"));
    }
  }
  let stopped: Promise<void> | undefined;
  try {
    return { ...(await assemble(settings, role, log, undo)), stop: () => (stopped ??= unwind()) };
  } catch (error) {
    await unwind();
    throw error;
  }
}

export const logFor = ({ logLevel }: Settings): Logger =>
  pino({ level: logLevel }, pino.destination({ dest: 2, sync: true }));
