// Sends what happens to the log, the metrics and, if they are asked for, the traces.
import type { Logger } from "pino";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Settings } from "../settings.ts";
import { openMetrics, type Metrics } from "./metrics.ts";

export async function observe(
  settings: Settings,
  ledger: Ledger,
  log: Logger,
  inFlight: Set<object>,
): Promise<Metrics & { close: () => unknown }> {
  const metrics = openMetrics(ledger, settings.models, inFlight);
  const traces = settings.traces ? (await import("./traces.ts")).openTraces() : null;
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
      metrics.call(call);
      traces?.call(call);
    },
    close: () => traces?.close(),
  };
}
