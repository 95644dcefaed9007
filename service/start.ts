// Puts the service together: Temporal, the ledger, and the worker, the API or both.
import { existsSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@temporalio/client";
import type { Logger } from "pino";
import { SettingsError } from "../activities/models/config.ts";
import { Authenticator } from "../api/access/authenticator.ts";
import { isLoopback } from "../api/access/loopback.ts";
import { buildServer } from "../api/server.ts";
import { Workflows } from "../api/workflows.ts";
import { declareLost } from "../ledger/due.ts";
import { watchKeys } from "../ledger/keys.ts";
import { announce } from "./announcement.ts";
import { contextOf } from "./context.ts";
import { lockFolder } from "./embedded/lock.ts";
import { tryPort } from "./embedded/ports.ts";
import { obtainTemporal } from "./embedded/program.ts";
import { databasePath, readNote, startTemporal } from "./embedded/temporal.ts";
import { observe } from "./observe/index.ts";
import { logFor } from "./observe/log.ts";
import { serviceUrl, type Settings } from "./settings.ts";
import { openLedger, prepareFolder, withKeyFile } from "./storage.ts";
import { lazyClient, reachTemporal, runningEmbedded } from "./temporal.ts";
import { isPostgres } from "../ledger/sql/engine.ts";

export type Role = "serve" | "api" | "worker";

export interface Service {
  /** Null for a worker that serves nothing. */
  url: string | null;
  temporalAddress: string;
  hasKeys: boolean;
  /** The calls that a stop would wait for. */
  inFlight: Set<{ workspace: string }>;
  /** Rejects if the worker fails for good. */
  failed: Promise<void>;
  /** Resolves once the replies in flight are stored and every child process has ended. */
  stop: () => Promise<void>;
}

export class FolderInUse extends SettingsError {}

type Undo = (() => unknown)[];

function portProblem(host: string, port: number, role: Role, error: unknown): SettingsError {
  const { code, message } = error as NodeJS.ErrnoException;
  const setting = role === "worker" ? "COUNCIL_WORKER_PORT" : "COUNCIL_PORT";
  return new SettingsError(
    code === "EADDRINUSE"
      ? `Port ${port} on ${host} is already in use. Stop what has it, or set ${setting} to another.`
      : `Cannot listen on ${host}:${port} (${message}). Check COUNCIL_HOST and ${setting}.`,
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
    const address = await runningEmbedded(dataDir);
    if (address) return address;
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
  throw new FolderInUse(
    `Another Council${owner ? ` (process ${owner})` : ""} is already using the data folder ${dataDir}. ` +
      "Stop it, or set COUNCIL_DATA_DIR to another folder.",
  );
}

function requireSafe(
  { host, access, webhooks, workspaceNamed }: Settings,
  role: Role,
  listens: boolean,
  hasKeys: boolean,
): void {
  const problems = [
    listens &&
      !isLoopback(host) &&
      !hasKeys &&
      `With no API keys, Council listens on loopback only, and COUNCIL_HOST is ${host}. Make a key first: council keys add NAME --roles run,approve`,
    role !== "worker" &&
      access.forbidSelfApproval &&
      !hasKeys &&
      "COUNCIL_FORBID_SELF_APPROVAL needs API keys, to tell callers apart. Make them with: council keys add",
    role !== "worker" &&
      !hasKeys &&
      access.workspaces.some((name) => workspaceNamed(name).rules.approvers > 1) &&
      "A workspace with several approvers needs API keys or oidc, to tell people apart. Make keys with: council keys add",
    role !== "worker" &&
      access.oidc?.lacksSecret &&
      `oidc.client_secret_env names ${access.oidc.lacksSecret}, which is not set.`,
    role !== "api" &&
      webhooks.hosts.length > 0 &&
      webhooks.secrets.length === 0 &&
      'webhooks.hosts needs COUNCIL_WEBHOOK_SECRET, to sign them with. Make one with: echo "whsec_$(openssl rand -base64 32)"',
  ].filter(Boolean);
  if (problems.length > 0) throw new SettingsError(problems.join("\n"));
}

async function assemble(
  settings: Settings,
  role: Role,
  log: Logger,
  undo: Undo,
): Promise<Omit<Service, "stop">> {
  const { temporal, timings, host } = settings;
  const port = role === "worker" ? settings.workerPort : settings.port;
  const cannotListen = (error: unknown): Promise<never> =>
    Promise.reject(portProblem(host, port ?? 0, role, error));
  prepareFolder(settings.dataDir, {
    isWritten: temporal.address === null || !isPostgres(settings.database),
  });
  const owned = temporal.address === null && claimFolder(settings, role, undo);
  if (port !== null) await tryPort(port, host).catch(cannotListen);

  const keys = withKeyFile(settings.keyFile, watchKeys);
  const ledger = await openLedger(settings, keys);
  undo.push(() => ledger.close());
  const authenticator = new Authenticator(settings.access, ledger);
  const hasKeys = await authenticator.hasKeys();
  requireSafe(settings, role, port !== null, hasKeys);
  const inFlight = new Set<{ workspace: string }>();
  const observer = await observe(settings, ledger, log, inFlight);
  undo.push(observer.close);

  if (owned && !existsSync(databasePath(settings.dataDir)))
    await declareLost(ledger.engine, Date.now());
  const temporalAddress = temporal.address ?? (await embeddedAddress(settings, role, owned, undo));
  let failed = new Promise<void>(() => undefined);
  let client: Client;
  if (role === "api") {
    client = lazyClient(temporalAddress, temporal);
    undo.push(() => client.connection.close());
  } else {
    const connection = await reachTemporal(temporalAddress, temporal, log, 15_000);
    undo.push(() => connection.close());
    // The client shares the worker's connection, which is what lets a workflow start eagerly.
    client = new Client({ connection, namespace: temporal.namespace });
    const providers = (await import("../activities/models/providers.ts")).openProviders(
      settings.models,
      settings.local,
    );
    undo.push(providers.close);
    const { startWorker } = await import("../worker/worker.ts");
    const worker = await startWorker(
      connection,
      temporal,
      {
        ledger,
        providers,
        timings,
        log,
        observer,
        inFlight,
        rulesOf: (name) => settings.workspaceNamed(name).rules,
      },
      settings,
    );
    undo.push(worker.stop);
    failed = worker.running;
  }

  const workflows = new Workflows(client, temporal.taskQueue, log);
  const sweeping = workflows.sweep(ledger, timings.sweepMs);
  undo.push(() => Promise.all([workflows.close(), sweeping]));
  if (role === "api")
    await workflows
      .requireUp()
      .catch(() =>
        log.warn(
          { address: temporalAddress },
          "Temporal or its namespace does not answer, so commands get 503 for now",
        ),
      );
  if (port === null) return { url: null, temporalAddress, failed, inFlight, hasKeys };

  const parts = {
    ledger,
    workflows,
    authenticator,
    keys,
    metrics: observer.text,
    onAnswer: observer.answer,
  };
  const app = await buildServer(
    contextOf(settings, parts, role !== "api"),
    log,
    role === "worker" ? "health" : "api",
  );
  undo.push(() => app.close());
  await app.listen({ host, port }).catch(cannotListen);
  const url = serviceUrl(host, (app.server.address() as AddressInfo).port);
  if (role !== "worker") undo.push(announce(settings.dataDir, url));
  return { url, temporalAddress, failed, inFlight, hasKeys };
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
