// All that a try waits for before it is made: its back-off, its model's start, and its turn in the queue.
// Only the first is time at work, and none costs a try.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isShut, laneOf, resumedAt } from "../core/engine/pace.ts";
import { FALL_BACK_AFTER_MS } from "../core/engine/turn/next-try.ts";
import type { Outcome } from "../core/record/call.ts";
import type { Manifest } from "../core/record/council.ts";
import { whyBarred } from "../core/record/workspace.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { makeCall, recordUnsent, type Planned } from "./call.ts";
import type { Dependencies } from "./dependencies.ts";
import type { Delay } from "./models/queue.ts";

/** What was planned this long ago is planned again, since a cache entry may have lapsed. */
const STALE_AFTER_MS = 30_000;

/** Most tries do not wait this long, and so are spared the watching. */
const WATCH_AFTER_MS = 100;

/** Resolves when the council has a new revision, such as a pause, or when `over` fires. */
async function revised(
  ledger: Ledger,
  { council_id, revision }: Manifest,
  over: AbortSignal,
): Promise<void> {
  while (!over.aborted) {
    const change = ledger.watch.next(council_id, over);
    if ((await ledger.head(council_id)).revision !== revision) return;
    await change;
  }
}

/** Gives the outcome of its request. Null if none was sent, and the try must be planned again. */
export async function attempt(
  dependencies: Dependencies,
  planned: Planned,
  since: number,
  stopping: AbortSignal,
): Promise<Outcome | null> {
  const { ledger, providers, timings } = dependencies;
  const { head, step, wait, request } = planned;
  const { model } = request;
  const unsent = (why: string): Promise<null> =>
    recordUnsent(dependencies, planned, why).then(() => null);
  const provider = providers.byName.get(model.provider);
  if (!provider) return unsent(`This worker has no provider named ${model.provider}.`);

  const barred = whyBarred(dependencies.rulesOf(head.workspace), model);
  if (barred) return unsent(`${barred}.`);

  const key = { council_id: head.council_id, turn: step.key };
  const over = new AbortController();
  const { signal } = over;
  const end = (): void => over.abort(null);
  const timers = [
    setTimeout(() => void revised(ledger, head, signal).then(end, end), WATCH_AFTER_MS),
    setTimeout(end, STALE_AFTER_MS),
  ];
  stopping.addEventListener("abort", end);
  if (stopping.aborted) end();
  function onDelay({ reason, until, hold }: Delay): void {
    if (signal.aborted) return;
    ledger.waits.note(key, laneOf(model), { reason, until, model: model.name, since });
    if (!hold) return;
    // A fallback may go first now, or the council must stop.
    const isLong = hold.held_until - Date.now() > FALL_BACK_AFTER_MS;
    if ((isLong && !planned.isHeld) || isShut(hold, timings.backOffMs)) end();
  }

  try {
    if (wait && wait.to > Date.now()) {
      onDelay({ reason: "retry", until: wait.to });
      await sleep(Math.min(wait.to - Date.now(), STALE_AFTER_MS), undefined, { signal }).catch(
        () => undefined,
      );
      return null;
    }
    if (!provider.isReady) onDelay({ reason: "loading", until: null });
    if (signal.aborted) return null;
    const client = await Promise.race([
      provider.ready(),
      once(signal, "abort").then(() => null),
    ]).catch((error: unknown) => error as Error);
    if (client instanceof Error) return await unsent(client.message);
    if (!client) return null;
    const ticket = {
      caller: await ledger.starterOf(head.council_id),
      since: since - planned.headStartMs,
      gates: provider.gatesFor(request),
      resumedAt: resumedAt(head),
      onDelay,
    };
    const outcome = await provider.queue.inTurn(ledger, ticket, signal, () => {
      end();
      ledger.waits.clear(key);
      return makeCall(dependencies, planned, [provider, client]);
    });
    if (outcome !== "later") return outcome;
    ledger.waits.note(key, `spending ${head.workspace}`, {
      reason: "monthly_limit",
      until: null,
      model: model.name,
      since,
    });
    await sleep(timings.backOffMs * 2);
    return null;
  } finally {
    end();
    for (const timer of timers) clearTimeout(timer);
    stopping.removeEventListener("abort", end);
  }
}
