import { setImmediate as breathe, setTimeout as sleep } from "node:timers/promises";
import { isOpen, type Call } from "../core/call.ts";
import { takeStock } from "../core/journal.ts";
import { patiently } from "../core/lengthy.ts";
import { replay } from "../core/replay.ts";
import { nextTry } from "../core/turn/next-try.ts";
import { makeCall, recordUnsent, type Planned } from "./call.ts";
import type { Dependencies } from "./dependencies.ts";

/** How often a waiting turn looks again, which is how soon it notices a pause. */
const LOOK_AGAIN_MS = 250;

/** Another attempt holds the call. Wait while its lease is live; after that, the call is lost. */
async function outwait({ ledger }: Dependencies, open: Call): Promise<void> {
  await sleep(LOOK_AGAIN_MS);
  if ((open.lease_until ?? 0) > Date.now()) return;
  await ledger.transact(open.council_id, async ({ journal }) => {
    const calls = await journal.calls(open.council_id);
    const unrenewed = calls.find(
      (call) => call.id === open.id && call.lease_until === open.lease_until,
    );
    if (unrenewed) await journal.settle(unrenewed, { ended_at: unrenewed.ended_at });
  });
}

function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T | null> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(null);
    signal.addEventListener("abort", giveUp);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}

async function attempt(
  dependencies: Dependencies,
  planned: Planned,
  signal: AbortSignal,
): Promise<void> {
  const name = planned.request.model.provider;
  const provider = dependencies.providers.byName.get(name);
  if (!provider)
    return recordUnsent(dependencies, planned, `This worker has no provider named ${name}.`);

  // A download and a queue both come before the reservation, so neither counts as time at work.
  return provider.inTurn(async () => {
    if (signal.aborted) return;
    const client = await untilAborted(provider.ready(), signal).catch(
      (error: unknown) => error as Error,
    );
    if (client instanceof Error) await recordUnsent(dependencies, planned, client.message);
    else if (client) await makeCall(dependencies, planned, [provider, client]);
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
): Promise<void> {
  const { ledger, timings } = dependencies;
  while (!signal.aborted) {
    const state = takeStock(await ledger.state(id));
    const open = state.calls.find((call) => call.turn === turn && isOpen(call));
    if (open) {
      await outwait(dependencies, open);
      continue;
    }
    if (state.council.status !== "in_progress") return;
    const progress = await patiently(() => replay(state), breathe);
    const step = progress.on === "turns" && progress.steps.find(({ key }) => key === turn);
    if (!step) return;

    const now = Date.now();
    const clock = { now, backOffMs: timings.backOffMs };
    const next = await patiently(() => nextTry(state, step, clock), breathe);
    if (next.kind !== "ready") return;
    if (next.wait && next.wait.to > now) await sleep(Math.min(next.wait.to - now, LOOK_AGAIN_MS));
    else await attempt(dependencies, { ...next, head: state.council }, signal);
  }
}
