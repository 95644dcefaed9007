import { setTimeout as sleep } from "node:timers/promises";
import { withSearches } from "../core/engine/look-ups/retrieval.ts";
import { laneOf } from "../core/engine/pace.ts";
import { headingOf, replay } from "../core/engine/replay.ts";
import { nextTry } from "../core/engine/turn/next-try.ts";
import { isOpen, type Call } from "../core/record/call.ts";
import type { Manifest } from "../core/record/council.ts";
import { withJournal } from "../core/record/journal.ts";
import { pinned } from "../core/record/models.ts";
import type { Reader } from "../ledger/reader.ts";
import { attempt } from "./attempt.ts";
import { forCouncil, type Dependencies } from "./dependencies.ts";
import { observed } from "./observer.ts";

/** How often a turn looks again at a call that another attempt holds. */
const LOOK_AGAIN_MS = 250;

/**
 * Another attempt holds the call. It is lost once its lease has run out, and has been seen to stand still for
 * some renewals: its worker may have another clock, or may have been cut off from the ledger until just now.
 */
async function awaitLeaseExpiry(
  { ledger, timings, observer }: Dependencies,
  head: Manifest,
  open: Call,
  signal: AbortSignal,
): Promise<void> {
  const { council_id, lease_until } = open;
  const unrenewed = async ({ journal }: Reader): Promise<boolean> =>
    (await journal.calls(head)).some(
      (call) => call.id === open.id && call.lease_until === lease_until,
    );
  for (
    let still = 0;
    still < timings.leaseMs / 2 || Date.now() < (lease_until ?? 0);
    still += LOOK_AGAIN_MS
  ) {
    await sleep(LOOK_AGAIN_MS);
    if (signal.aborted || !(await unrenewed(ledger))) return;
  }
  const isLost = await ledger.transact(
    council_id,
    async (transaction) =>
      (await unrenewed(transaction)) &&
      transaction.journal.settle(head, open, { ended_at: open.ended_at }),
  );
  const [then] = isLost
    ? await ledger.revisions(council_id, { from: open.revision, limit: 1 })
    : [];
  if (then) observer.call(observed(then, open, pinned(then.models, open.model), false));
}

/**
 * Goes on until the turn is answered, given up or out of budget, and leaves it to `advance` to say which.
 * `signal` stops it from starting another call. It never aborts a request that has been sent.
 */
export async function takeTurn(
  dependencies: Dependencies,
  id: string,
  turn: string,
  signal: AbortSignal,
  onCall?: () => void,
): Promise<void> {
  try {
    await tryUntilDone(await forCouncil(dependencies, id), id, turn, signal, onCall);
  } finally {
    dependencies.ledger.waits.clear({ council_id: id, turn });
  }
}

async function tryUntilDone(
  dependencies: Dependencies,
  id: string,
  turn: string,
  signal: AbortSignal,
  onCall?: () => void,
): Promise<void> {
  const { ledger, timings } = dependencies;
  let since: number | undefined;
  let writes: string | null = null;
  while (!signal.aborted) {
    const { council: head, calls } = withJournal(await ledger.journalled(id));
    const open = calls.find((call) => call.turn === turn && isOpen(call));
    if (open) {
      await awaitLeaseExpiry(dependencies, head, open, signal);
      continue;
    }
    if (head.status !== "in_progress") return;
    const state = { council: head, calls, pack: await ledger.pack(head) };
    const progress = replay(state);
    const step = progress.on === "turns" && progress.steps.find(({ key }) => key === turn);
    if (!step) return;

    const round = step.round && (await headingOf(step.round, head.brief, state.pack));
    const searched = await withSearches(state);
    const holds = await ledger.paces.heldAt(Date.now());
    const next = nextTry(searched, step, { now: Date.now(), backOffMs: timings.backOffMs, holds });
    if (next.kind !== "ready") return;
    // The rest of its round is waiting for a write that is done, or that will not be.
    if (step.round && writes && next.writes !== writes) return;
    ({ writes } = next);
    const isHeld = holds.some(({ lane }) => lane === laneOf(next.request.model));
    since ??= Date.now();
    const outcome = await attempt(dependencies, { ...next, head, round, isHeld }, since, signal);
    if (outcome === "answered") return;
    if (outcome) onCall?.();
  }
}
