import {
  allHandlersFinished,
  condition,
  continueAsNew,
  defineUpdate,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import { REVISED, type Activities } from "./messages.ts";

// These retries are for a worker or a database that is away. A provider's faults are the journal's.
const retry = { initialInterval: "250ms", maximumInterval: "3s" } as const;

const { advance } = proxyLocalActivities<Activities>({ startToCloseTimeout: "1m", retry });

// The heartbeat finds a dead worker. How long a turn may take is for the council's budget to say.
const turnsWith = (heartbeatMs = 3000): Activities =>
  proxyActivities<Activities>({
    startToCloseTimeout: "7 days",
    heartbeatTimeout: 2 * heartbeatMs,
    retry,
  });

/** Far below Temporal's limits: a replay must fit one workflow task, on a busy worker too. */
function isLong(): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  return historyLength > 200 || continueAsNewSuggested;
}

/** One council. Its state is in the ledger, so a new run needs nothing but the id. */
export async function council(id: string): Promise<void> {
  let revised = false;
  setHandler(defineUpdate<void, [number]>(REVISED), () => void (revised = true));

  while (!isLong()) {
    revised = false;
    const { status, archived, turns, heartbeatMs } = await advance(id);
    const { takeTurn } = turnsWith(heartbeatMs);
    const takeTurns = (): Promise<void[]> => Promise.all(turns.map((turn) => takeTurn(id, turn)));
    switch (status) {
      case "in_progress":
        await takeTurns();
        break;
      case "draft":
      case "blocked":
      case "exhausted":
        // A pause may have left replies in flight, which must land first.
        if (turns.length > 0) await takeTurns();
        else if (archived) return;
        else await condition(() => revised);
        break;
      case "complete":
        return;
    }
  }

  await condition(allHandlersFinished);
  await continueAsNew<typeof council>(id);
}
