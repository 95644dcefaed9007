import {
  condition,
  continueAsNew,
  defineSignal,
  proxyLocalActivities,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import { RESCHEDULED, type Activities } from "./messages.ts";

const { checkReview } = proxyLocalActivities<Activities>({
  startToCloseTimeout: "1m",
  retry: { initialInterval: "250ms", maximumInterval: "1m" },
});

/** The timer for one decision's review. The date is in the ledger, so a new run needs nothing but the id. */
export async function review(id: string): Promise<void> {
  let rescheduled = false;
  setHandler(defineSignal(RESCHEDULED), () => void (rescheduled = true));

  while (workflowInfo().historyLength < 200) {
    rescheduled = false;
    const waitMs = await checkReview(id);
    if (waitMs !== null) await condition(() => rescheduled, waitMs);
    else if (!rescheduled) return;
  }
  await continueAsNew<typeof review>(id);
}
