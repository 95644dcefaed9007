// What becomes of an error that is Council's own, or its store's. None is tried again in silence for long.
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../core/base/refusal.ts";
import { labelOf } from "../core/base/text.ts";
import { blockOnFault } from "../core/engine/advance.ts";
import { storeFault, type StoreFault } from "../ledger/sql/faults.ts";
import type { Dependencies } from "./dependencies.ts";
import { maskedLine } from "./models/mask.ts";

/** With the usual back-off, an error has lasted after three and a half seconds. */
export const TRIES_UNTIL_LASTING = 4;

const STORE_FAULTS: Record<StoreFault, string> = {
  full: "the ledger's disk is full, or failing.",
  away: "the ledger does not answer.",
};

/** One sentence, fit to store and to show. */
export function causeOf({ providers }: Dependencies, error: unknown): string {
  const fault = storeFault(error);
  if (fault) return STORE_FAULTS[fault];
  const said = error instanceof Error ? error.message : String(error);
  return labelOf(maskedLine(providers.mask, said, 400));
}

export const isGone = (error: unknown): boolean =>
  error instanceof Refusal && error.kind === "not_found";

/** Whether the council is at rest afterwards. */
function block(dependencies: Dependencies, id: string, error: unknown): Promise<boolean> {
  const { ledger, log } = dependencies;
  return ledger
    .of(id)
    .then((own) =>
      own.transact(id, async (transaction) => {
        const head = await transaction.journalled(id);
        if (head.council.status !== "in_progress") return true;
        const change = blockOnFault(head, causeOf(dependencies, error));
        await transaction.commit(head.council, change, Date.now());
        return true;
      }),
    )
    .catch((err: unknown) => {
      log.error({ council_id: id, err }, "could not block a council whose work fails");
      return false;
    });
}

/**
 * Runs an activity's work, which must be safe to repeat. Errors count from the last progress that it reports.
 * An error that lasts blocks the council, with its cause.
 * A store that is full or away does not, since the council can go on unaided once it is back. Then, and whenever
 * no revision can be committed, the council is noted as stalled and the error is left for Temporal to retry.
 */
export async function reportingFailures<T>(
  dependencies: Dependencies,
  id: string,
  signal: AbortSignal,
  work: (onProgress: () => void) => Promise<T>,
): Promise<T> {
  const { ledger, timings, log } = dependencies;
  for (let tries = 1; ; tries++) {
    try {
      const result = await work(() => (tries = 1));
      await ledger.stalls.clear(id);
      return result;
    } catch (error) {
      if (isGone(error) || signal.aborted) throw error;
      log.error({ council_id: id, err: error }, "an activity failed");
      if (tries < TRIES_UNTIL_LASTING) {
        await sleep(timings.backOffMs * 2 ** (tries - 1), undefined, { signal });
        continue;
      }
      const message = `The council cannot go on: ${causeOf(dependencies, error)} All that was paid for is kept, and it goes on by itself once the operator has mended the cause.`;
      // A stall keeps that promise. Else a commit that has just been mended would first be used to block the council.
      const mayBlock =
        tries === TRIES_UNTIL_LASTING && !storeFault(error) && !ledger.stalls.isNoted(id, message);
      if (mayBlock && (await block(dependencies, id, error))) continue;
      await ledger.stalls.note(id, message, Date.now());
      throw error;
    }
  }
}
