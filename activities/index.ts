import { ApplicationFailure, cancellationSignal, heartbeat } from "@temporalio/activity";
import type { Activities } from "../workflows/messages.ts";
import { advanceCouncil } from "./advance.ts";
import type { Dependencies } from "./dependencies.ts";
import { isGone, reportingFailures } from "./failures.ts";
import { checkReview } from "./review.ts";
import { takeTurn } from "./take-turn.ts";
import { Together } from "./together.ts";

const SEE_THE_LOG = "See the worker's log.";

const NOT_HERE =
  "this worker's ledger has no such council. Unless it was purged, check COUNCIL_DATABASE_URL and COUNCIL_TASK_QUEUE";

export function createActivities(dependencies: Dependencies): Activities {
  const { log, stopping, timings } = dependencies;
  const together = new Together();

  /** An error's words could quote a user or a model, so Temporal is not given them. */
  function run<T>(
    council_id: string,
    signal: AbortSignal,
    work: (onProgress: () => void) => Promise<T>,
  ): Promise<T> {
    return reportingFailures(dependencies, council_id, signal, work).catch((error: unknown) => {
      const nonRetryable = isGone(error);
      if (nonRetryable) log.error({ council_id, err: error }, NOT_HERE);
      throw ApplicationFailure.create({ message: SEE_THE_LOG, nonRetryable });
    });
  }

  return {
    advance: (id) => run(id, stopping, () => advanceCouncil(dependencies, id)),

    checkReview: (id) =>
      checkReview(dependencies, id).catch((error: unknown) => {
        log.warn(
          { council_id: id, err: error },
          "a review could not be checked, and will be again",
        );
        throw ApplicationFailure.create({ message: SEE_THE_LOG });
      }),

    async takeTurn(id, turn) {
      const over = new AbortController();
      const end = (): void => over.abort();
      if (stopping.aborted) end();
      stopping.addEventListener("abort", end);
      cancellationSignal().addEventListener("abort", end);
      const pulse = setInterval(() => heartbeat(), timings.heartbeatMs);
      try {
        await together.take(id, over.signal, () =>
          run(id, over.signal, (onCall) => takeTurn(dependencies, id, turn, over.signal, onCall)),
        );
      } finally {
        clearInterval(pulse);
        stopping.removeEventListener("abort", end);
      }
    },
  };
}
