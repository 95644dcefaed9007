import { setMaxListeners } from "node:events";
import {
  DefaultLogger,
  NativeConnection,
  Runtime,
  Worker,
  type NativeConnectionOptions,
} from "@temporalio/worker";
import type { Logger } from "pino";
import type { Dependencies } from "../activities/dependencies.ts";
import { createActivities } from "../activities/index.ts";
import { sendWebhooks, type WebhookSettings } from "../activities/webhooks.ts";
import { keepLog, type LogSettings } from "../activities/witnesses.ts";
import { built } from "../core/base/built.ts";

export interface RunningWorker {
  /** Rejects if the worker fails for good. */
  running: Promise<void>;
  /** Starts no new call, and resolves once the replies in flight are stored. */
  stop: () => Promise<void>;
}

/** The largest panel, so that a whole round can start without a trip through the task queue. */
const EAGER_TURNS = 13;

let runtimeInstalled = false;

/** Once for a process, before any other use of the SDK. Signals are left to whoever runs the service. */
export function installRuntime(log: Logger): void {
  if (runtimeInstalled) return;
  runtimeInstalled = true;
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger("ERROR", ({ message, meta }) =>
      log.error({ err: meta?.error }, message),
    ),
    telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" }, forward: {} } },
  });
}

export function connectTemporal(
  options: NativeConnectionOptions,
  log: Logger,
): Promise<NativeConnection> {
  installRuntime(log);
  return NativeConnection.connect(options);
}

export async function startWorker(
  connection: NativeConnection,
  { namespace, taskQueue }: { namespace: string; taskQueue: string },
  given: Omit<Dependencies, "stopping">,
  outside: { webhooks: WebhookSettings; log: LogSettings },
): Promise<RunningWorker> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const dependencies = { ...given, stopping: stopping.signal };
  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue,
    workflowBundle: { codePath: built("workflow-bundle.js") },
    activities: createActivities(dependencies),
    maxEagerActivityReservationsPerWorkflowTask: EAGER_TURNS,
    // A turn mostly waits on a model. Each provider has its own cap on calls.
    maxConcurrentActivityTaskExecutions: 1000,
    maxCachedWorkflows: 300,
    maxHeartbeatThrottleInterval: dependencies.timings.heartbeatMs / 2,
    // A dead worker's councils go to another after this, and not after ten seconds.
    stickyQueueScheduleToStartTimeout: "1s",
  });
  const running = worker.run();
  const sending = Promise.all([
    sendWebhooks(dependencies, outside.webhooks),
    keepLog(dependencies, outside.log),
  ]);
  return {
    running,
    async stop() {
      if (worker.getState() === "RUNNING") worker.shutdown();
      stopping.abort();
      await Promise.all([running, sending]);
    },
  };
}
