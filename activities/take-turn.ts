import { setTimeout as sleep } from "node:timers/promises";
import { withSearches } from "../core/engine/look-ups/retrieval.ts";
import { headingOf, replay } from "../core/engine/replay.ts";
import { nextTry } from "../core/engine/turn/next-try.ts";
import { isOpen, type Call, type Outcome } from "../core/record/call.ts";
import type { Manifest } from "../core/record/council.ts";
import { withJournal } from "../core/record/journal.ts";
import { pinned } from "../core/record/models.ts";
import type { Reader } from "../ledger/reader.ts";
import { makeCall, recordUnsent, type Planned } from "./call.ts";
import type { Dependencies } from "./dependencies.ts";
import { observed } from "./observer.ts";

/** How often a waiting turn looks again, which is how soon it notices a pause. */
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
  if (then) observer.call(observed(open, pinned(then.models, open.model), false));
}

function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T | null> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(null);
    signal.addEventListener("abort", giveUp);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}

/** Gives the outcome of its request, if one was sent. */
async function attempt(
  dependencies: Dependencies,
  planned: Planned,
  signal: AbortSignal,
): Promise<Outcome | null> {
  const unsent = (why: string): Promise<null> =>
    recordUnsent(dependencies, planned, why).then(() => null);
  const name = planned.request.model.provider;
  const provider = dependencies.providers.byName.get(name);
  if (!provider) return unsent(`This worker has no provider named ${name}.`);

  // A download and a queue both come before the reservation, so neither counts as time at work.
  return provider.inTurn(async () => {
    if (signal.aborted) return null;
    const client = await untilAborted(provider.ready(), signal).catch(
      (error: unknown) => error as Error,
    );
    if (client instanceof Error) return unsent(client.message);
    return client && makeCall(dependencies, planned, [provider, client]);
  });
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
  const { ledger, timings } = dependencies;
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
    const now = Date.now();
    const next = nextTry(searched, step, { now, backOffMs: timings.backOffMs });
    if (next.kind !== "ready") return;
    if (next.wait && next.wait.to > now) {
      await sleep(Math.min(next.wait.to - now, LOOK_AGAIN_MS));
      continue;
    }
    const outcome = await attempt(dependencies, { ...next, head, round }, signal);
    if (outcome === "answered") return;
    if (outcome) onCall?.();
  }
}
