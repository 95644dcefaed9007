import { ApplicationFailure, cancellationSignal, heartbeat } from "@temporalio/activity";
import { Refusal } from "../core/base/refusal.ts";
import type { Activities } from "../workflows/messages.ts";
import { advanceCouncil } from "./advance.ts";
import type { Dependencies } from "./dependencies.ts";
import { takeTurn } from "./take-turn.ts";

const HEARTBEAT_MS = 1000;

const NOT_HERE =
  "this worker's ledger has no such council. Unless it was purged, check COUNCIL_DATABASE_URL and COUNCIL_TASK_QUEUE";

export function createActivities(dependencies: Dependencies): Activities {
  const { log, stopping } = dependencies;

  /** An error's words could quote a user or a model, so they go to the log and not to Temporal. */
  const redacted =
    (council_id: string) =>
    (error: unknown): never => {
      const nonRetryable = error instanceof Refusal && error.kind === "not_found";
      log.error({ council_id, err: error }, nonRetryable ? NOT_HERE : "an activity failed");
      throw ApplicationFailure.create({ message: "See the worker's log.", nonRetryable });
    };

  return {
    advance: (id) => advanceCouncil(dependencies, id).catch(redacted(id)),

    async takeTurn(id, turn) {
      const over = new AbortController();
      const end = (): void => over.abort();
      if (stopping.aborted) end();
      stopping.addEventListener("abort", end);
      cancellationSignal().addEventListener("abort", end);
      const pulse = setInterval(() => heartbeat(), HEARTBEAT_MS);
      try {
        await takeTurn(dependencies, id, turn, over.signal).catch(redacted(id));
      } finally {
        clearInterval(pulse);
        stopping.removeEventListener("abort", end);
      }
    },
  };
}
