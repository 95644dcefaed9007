// The whole service in the test's process, on real SQLite and HTTP, and on real Temporal if a test asks for it.
import { deepStrictEqual } from "node:assert";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { afterAll, expect, inject } from "vitest";
import { stringify } from "yaml";
import { didsOf, readKeys } from "../../ledger/keys.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { verifyStore } from "../../ledger/verify/store.ts";
import { logFor } from "../../service/observe/log.ts";
import { readSettings } from "../../service/settings.ts";
import { startService } from "../../service/start.ts";
import { clientOf } from "./client.ts";
import { commitDraft } from "./drafts.ts";
import { scratchFolder } from "./files.ts";
import { startInProcess } from "./in-process.ts";
import { startModelServer } from "./model-server.ts";
import { smallRequest, withTag } from "./requests.ts";

export const KEY = "sk-test-4f9a1c7e0b2d48e6a35c";

export const PRICE = { input: 1, output: 2 };

/** `providers` takes the model server's address, and gives providers besides the usual one. So may `env`. */
export async function useService({
  providers = () => ({}),
  env = {},
  config: more,
  role = "serve",
  temporal: hasTemporal = false,
  around,
} = {}) {
  const models = await startModelServer();
  const dataDir = scratchFolder();
  const mock = { base_url: models.url, api_key: KEY, price: PRICE, reasoning_tokens: 0 };
  const config = {
    models: { default: "mock:a" },
    providers: { mock, ...providers(models.url) },
    ...more,
  };
  writeFileSync(join(dataDir, "config.yaml"), stringify(config));
  const variables = {
    COUNCIL_PORT: "0",
    COUNCIL_DATA_DIR: dataDir,
    COUNCIL_CACHE_DIR: join(dataDir, "cache"),
    COUNCIL_CONFIG: join(dataDir, "config.yaml"),
    COUNCIL_LOCAL_MODEL: join(dataDir, "absent.gguf"),
    COUNCIL_TASK_QUEUE: randomUUID(),
    TEMPORAL_ADDRESS: inject("temporalAddress"),
    ...(typeof env === "function" ? env(models.url) : env),
  };
  const settings = readSettings(variables);
  settings.timings = { ...settings.timings, backOffMs: 2, sweepMs: 500, webhookRetryMs: 20 };
  const logged = [];
  const log = logFor({ logLevel: "debug" }, { write: (line) => logged.push(line) });

  const running = [];
  async function start(what) {
    running.push(await startService(settings, what, log));
    return running.at(-1);
  }
  if (!hasTemporal) running.push(await startInProcess(settings, log, around));
  const service = running[0] ?? (await start(role));
  const connection = Connection.lazy({ address: variables.TEMPORAL_ADDRESS });
  afterAll(async () => {
    models.close();
    for (const one of running.toReversed()) await one.stop();
    await connection.close();
    // Whatever a test has put its councils through, the verifier must find no fault in them.
    const ledger = await Ledger.open(settings.database);
    const { findings } = await verifyStore(ledger, { keys: didsOf(readKeys(settings.keyFile)) });
    await ledger.close();
    deepStrictEqual(findings, []);
  });

  const temporal = new Client({ connection }).workflow;
  const client = clientOf(() => service.url, models);

  /** As `convene`, in the format of that number. */
  async function conveneIn(format, { start: starts = true, ...fields } = {}, script) {
    const { tag, requests } = models.expect(script);
    const request = withTag(smallRequest({ format, ...fields }), tag);
    const draft = await commitDraft(service.ledger, settings, request, Date.now());
    const council = client.handle(draft.council_id, requests);
    if (starts)
      expect((await council.post("/start")).body).toMatchObject({ status: "in_progress" });
    return council;
  }

  return {
    ...client,
    conveneIn,
    url: service.url,
    ledger: service.ledger,
    models,
    dataDir,
    settings,
    variables,
    log,
    logged,
    temporal,
    start,
  };
}

/** A history as text, with its payloads readable. */
export async function historyText(temporal, id) {
  const { events } = await temporal.getHandle(id).fetchHistory();
  return events
    .map((event) => Buffer.from(event.constructor.encode(event).finish()).toString("latin1"))
    .join("");
}
