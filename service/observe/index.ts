// Sends what happens to the log, the metrics and, if they are asked for, the traces.
import type { Logger } from "pino";
import type { Ledger } from "../../ledger/ledger.ts";
import { configuredModels } from "../models.ts";
import type { Settings } from "../settings.ts";
import { openMetrics, type Metrics } from "./metrics.ts";

export async function observe(
  settings: Settings,
  ledger: Ledger,
  log: Logger,
  inFlight: Set<{ workspace: string }>,
): Promise<Metrics & { close: () => unknown }> {
  const metrics = openMetrics(ledger, inFlight, settings.log.parties);
  const traces = settings.traces
    ? (await import("./traces.ts")).openTraces(settings.traces, settings.models)
    : null;
  // A request may name any model, and a label must be neither a user's text nor one of endless many.
  const configured = new Set(
    configuredModels(settings.models).map(({ provider, model }) => `${provider} ${model}`),
  );
  ledger.onRevision = ({ council_id, revision, manifest_id, status, cause, blocker }) =>
    log.info(
      { council_id, revision, manifest_id, status, cause: cause.type, blocker: blocker?.kind },
      "a revision was committed",
    );
  return {
    ...metrics,
    call(call) {
      const { council_id, epoch, turn, model, outcome, charged, started_at, ended_at } = call;
      const facts = { council_id, epoch, turn, try: call.try, provider: model.provider, outcome };
      log.info({ ...facts, ...charged, ms: ended_at - started_at }, "a call was settled");
      const named = configured.has(`${model.provider} ${model.model}`)
        ? call
        : { ...call, model: { ...model, model: "other" } };
      metrics.call(named);
      traces?.call(named);
    },
    close: () => traces?.close(),
  };
}
