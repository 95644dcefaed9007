import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Observer } from "../../activities/observer.ts";
import type { Party } from "../../activities/witnesses.ts";
import { memo } from "../../core/base/memo.ts";
import { DEFAULT_WORKSPACE, statusSchema } from "../../core/record/council.ts";
import type { Ledger } from "../../ledger/ledger.ts";

export interface Metrics extends Observer {
  answer: (workspace: string, route: string, status: number, ms: number) => void;
  text: (workspace: string) => Promise<string>;
}

interface Own extends Pick<Metrics, "call"> {
  webhook: (state: string) => void;
  answer: (route: string, status: number, ms: number) => void;
  text: () => Promise<string>;
}

/** Memory, processor time and the like are the process's, however many services it runs. */
let ofProcess: Registry | undefined;

function metricsOf(ledger: Ledger, inFlight: Set<{ workspace: string }>, parties: Party[]): Own {
  const { workspace } = ledger;
  if (!ofProcess) collectDefaultMetrics({ register: (ofProcess = new Registry()) });
  const registry = Registry.merge([ofProcess]);
  if (workspace !== DEFAULT_WORKSPACE) registry.setDefaultLabels({ workspace });
  const registers = [registry];
  const counter = (name: string, help: string, labelNames: string[]): Counter =>
    new Counter({ name: `council_${name}_total`, help, labelNames, registers });
  const seconds = (
    name: string,
    help: string,
    labelNames: string[],
    buckets: number[],
  ): Histogram =>
    new Histogram({
      name: `council_${name}_duration_seconds`,
      help,
      labelNames,
      buckets,
      registers,
    });

  const byModel = ["provider", "model"];
  const calls = counter("model_calls", "Requests sent to a model", [...byModel, "outcome"]);
  const repairs = counter("repairs", "Calls that asked a model to mend its reply", byModel);
  const tokens = counter(
    "tokens",
    "Tokens charged; those charged past what was reported are estimated",
    [...byModel, "kind"],
  );
  const cost = counter("cost_usd", "Money charged, for models with a known price", byModel);
  const latency = seconds(
    "model_call",
    "How long a model took",
    byModel,
    [0.25, 1, 2.5, 5, 10, 30, 60, 120, 300, 900],
  );
  const webhooks = counter(
    "webhook_tries",
    "Tries at a webhook, by the state that they left it in",
    ["state"],
  );
  const answers = seconds(
    "http_request",
    "How long a request took",
    ["route", "status"],
    [0.01, 0.05, 0.25, 1, 5, 30],
  );
  const open = new Gauge({
    name: "council_calls_in_flight",
    help: "Calls that this process waits on",
    registers,
  });
  const councils = new Gauge({
    name: "council_councils",
    help: "Councils in the ledger",
    labelNames: ["status", "archived"],
    registers,
  });
  const lags = new Gauge({
    name: "council_log_lag_seconds",
    help: "How long a checkpoint has waited for a witness or a timestamp authority",
    labelNames: ["party"],
    registers,
  });

  return {
    call({ model: { provider, model }, outcome, usage, charged, started_at, ended_at, is_repair }) {
      const labels = { provider, model };
      const { input = 0, output = 0 } = usage ?? {};
      calls.inc({ ...labels, outcome });
      repairs.inc(labels, Number(is_repair));
      const kinds = { input, output, estimated: Math.max(0, charged.tokens - input - output) };
      for (const [kind, count] of Object.entries(kinds)) tokens.inc({ ...labels, kind }, count);
      if (charged.cost_micros !== null) cost.inc(labels, charged.cost_micros / 1e6);
      if (outcome !== "lost") latency.observe(labels, (ended_at - started_at) / 1000);
    },
    webhook: (state) => webhooks.inc({ state }),
    answer: (route, status, ms) => answers.observe({ route, status }, ms / 1000),
    async text() {
      // The rest is still worth having while the ledger is away.
      const census = await ledger.census().catch(() => null);
      councils.reset();
      for (const status of census ? statusSchema.options : [])
        councils.set({ status, archived: "false" }, 0);
      for (const { status, archived, count } of census ?? [])
        councils.set({ status, archived: String(archived === 1) }, count);
      for (const { name: party } of census && workspace === DEFAULT_WORKSPACE ? parties : [])
        lags.set({ party }, (await ledger.log.lagOf(party, Date.now())).ms / 1000);
      open.set([...inFlight].filter((call) => call.workspace === workspace).length);
      return registry.metrics();
    },
  };
}

/** Each workspace has its own, so that none sees what another does. */
export function openMetrics(
  ledger: Ledger,
  inFlight: Set<{ workspace: string }>,
  parties: Party[],
): Metrics {
  const made = memo((own: Ledger) => metricsOf(own, inFlight, parties));
  const of = (workspace: string): Own => made(ledger.within(workspace));
  of(DEFAULT_WORKSPACE);
  return {
    call: (call) => of(call.workspace).call(call),
    webhook: (workspace, state) => of(workspace).webhook(state),
    answer: (workspace, ...answer) => of(workspace).answer(...answer),
    text: (workspace) => of(workspace).text(),
  };
}
