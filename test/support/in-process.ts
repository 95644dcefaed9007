// The API, the activities, SQLite and HTTP, with a plain loop in place of Temporal. It is quicker,
// and is for tests of what a council does. Those of how it is kept running use the real workflow.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { advanceCouncil } from "../../activities/advance.ts";
import { reportingFailures } from "../../activities/failures.ts";
import { openProviders } from "../../activities/models/providers.ts";
import { takeTurn } from "../../activities/take-turn.ts";
import { sendWebhooks } from "../../activities/webhooks.ts";
import { keepLog } from "../../activities/witnesses.ts";
import { Authenticator } from "../../api/access/authenticator.ts";
import { buildServer } from "../../api/server.ts";
import { watchKeys } from "../../ledger/keys.ts";
import { contextOf } from "../../service/context.ts";
import { observe } from "../../service/observe/index.ts";
import { openLedger } from "../../service/storage.ts";

/** As workflows/council.ts. `around` is put around each activity, and an activity that fails is run again. */
function workflowsOn(dependencies, around) {
  const { stopping } = dependencies;
  const runs = new Map();
  async function activity(id, work) {
    for (; !stopping.aborted; await sleep(20)) {
      try {
        return await around(id, () => reportingFailures(dependencies, id, stopping, work));
      } catch (error) {
        if (error.kind === "not_found") break;
      }
    }
    return { turns: [] };
  }
  async function toRest(id) {
    for (;;) {
      const { turns } = await activity(id, () => advanceCouncil(dependencies, id));
      if (turns.length === 0) return;
      await Promise.all(
        turns.map((turn) =>
          activity(id, (onCall) => takeTurn(dependencies, id, turn, stopping, onCall)),
        ),
      );
    }
  }
  const start = async (id) =>
    void runs.set(
      id,
      Promise.resolve(runs.get(id)).then(() => toRest(id)),
    );
  return { requireUp: async () => undefined, start, wake: ({ id }) => start(id), runs };
}

export async function startInProcess(settings, log, around = (_, work) => work()) {
  const keys = watchKeys(settings.keyFile);
  const ledger = await openLedger(settings, keys);
  const [stopping, inFlight] = [new AbortController(), new Set()];
  setMaxListeners(0, stopping.signal);
  const providers = openProviders(settings.models, settings.local);
  const observer = await observe(settings, ledger, log, inFlight);
  const { timings } = settings;
  const dependencies = {
    ledger,
    rulesOf: (name) => settings.workspaceNamed(name).rules,
    providers,
    timings,
    log,
    observer,
    inFlight,
    stopping: stopping.signal,
  };
  const workflows = workflowsOn(dependencies, around);
  const sending = Promise.all([
    sendWebhooks(dependencies, settings.webhooks),
    keepLog(dependencies, settings.log),
  ]);
  const authenticator = new Authenticator(settings.access, ledger);
  const parts = {
    ledger,
    workflows,
    authenticator,
    keys,
    metrics: observer.text,
    onAnswer: observer.answer,
  };
  const app = await buildServer(contextOf(settings, parts), log, "api");
  return {
    url: await app.listen({ host: "127.0.0.1", port: 0 }),
    ledger,
    async stop() {
      await app.close();
      stopping.abort();
      await Promise.all([sending, ...workflows.runs.values()]);
      await providers.close();
      await ledger.close();
    },
  };
}
