// The turns of one worker that wait for one provider. Callers take turns, each with their oldest, as fast as its limits allow.
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import {
  afterRefusal,
  afterSending,
  gapAt,
  heldUntil,
  type Pace,
  type Refused,
} from "../../core/engine/pace.ts";
import type { Waiting } from "../../core/record/delays.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Reader } from "../../ledger/reader.ts";

/** A pace that a request must keep to, and the gap that an operator's limits ask for after it. */
export interface Gate {
  lane: string;
  statedMs: number;
}

export type Delay = Pick<Waiting, "reason" | "until"> & { hold?: Pace };

export interface Ticket {
  /** Who started its council. */
  caller: string;
  /** Its place in the queue, which a turn keeps through its tries. */
  since: number;
  /** Its model's first. */
  gates: [Gate, ...Gate[]];
  resumedAt: number;
  onDelay: (delay: Delay) => void;
}

interface Entry extends Ticket {
  admit: () => void;
  fail: (error: unknown) => void;
}

/** Another worker may have changed a pace by then. */
const LOOK_AGAIN_MS = 500;

/** Why a request may not go yet, and the gap by which each one behind it follows. */
type Refusal = Delay & { until: number; gapMs: number };

export class Queue {
  readonly #name: string;
  readonly #most: number;
  readonly #entries = new Set<Entry>();
  /** The callers that were served of late, by when. */
  readonly #served = new LRUCache<string, number>({ max: 1000 });
  #running = 0;
  /** How long a call has taken of late. */
  #usualMs: number | null = null;
  #changed: AbortController | null = null;

  constructor(provider: string, maxConcurrent: number) {
    this.#name = provider;
    this.#most = maxConcurrent;
  }

  /** Runs `work` when its turn comes. Null if `leave` fires first. */
  async inTurn<T>(
    ledger: Ledger,
    ticket: Ticket,
    leave: AbortSignal,
    work: () => Promise<T>,
  ): Promise<T | null> {
    const isAdmitted = await new Promise<boolean>((resolve, fail) => {
      const entry: Entry = { ...ticket, admit: () => resolve(true), fail };
      if (leave.aborted) return resolve(false);
      leave.addEventListener("abort", () => this.#entries.delete(entry) && resolve(false));
      this.#entries.add(entry);
      void this.#serve(ledger);
    });
    if (!isAdmitted) return null;
    const began = Date.now();
    try {
      return await work();
    } finally {
      const taken = Date.now() - began;
      this.#usualMs = 0.8 * (this.#usualMs ?? taken) + 0.2 * taken;
      this.#running--;
      this.#changed?.abort(null);
    }
  }

  async #serve(ledger: Ledger): Promise<void> {
    if (this.#changed) return this.#changed.abort(null);
    while (this.#entries.size > 0) {
      const { signal } = (this.#changed = new AbortController());
      const next = await this.#letThrough(ledger);
      if (this.#entries.size === 0 || signal.aborted) continue;
      await sleep(Math.min(next - Date.now(), LOOK_AGAIN_MS), undefined, { signal }).catch(
        () => undefined,
      );
    }
    this.#changed = null;
  }

  #inOrder(): Entry[] {
    const counts = new Map<string, number>();
    return [...this.#entries]
      .toSorted((a, b) => a.since - b.since)
      .map((entry) => {
        const rank = counts.get(entry.caller) ?? 0;
        counts.set(entry.caller, rank + 1);
        return { entry, rank, served: this.#served.peek(entry.caller) ?? 0 };
      })
      .toSorted((a, b) => a.rank - b.rank || a.served - b.served)
      .map(({ entry }) => entry);
  }

  /** Admits all that may go, and tells the rest why not. Gives the time at which another may. */
  async #letThrough(ledger: Ledger): Promise<number> {
    const refused = new Map<string, Refusal>();
    let [next, awaitingASlot] = [Infinity, 0];
    // Against other workers' turns, each counts as the oldest here. Else two workers could each wait for the other.
    const oldest = new Map<string, number>();
    for (const { gates, since } of this.#entries)
      oldest.set(gates[0].lane, Math.min(since, oldest.get(gates[0].lane) ?? since));
    for (const entry of this.#inOrder()) {
      // One that was just resumed may pass a hold that keeps the others.
      const group = `${entry.gates[0].lane} ${entry.resumedAt}`;
      const earlier = refused.get(group);
      // A slot that comes free meanwhile is for the oldest, at the next look.
      if (!earlier && (awaitingASlot > 0 || this.#running >= this.#most)) {
        const rounds = Math.ceil(++awaitingASlot / this.#most);
        entry.onDelay({
          reason: "max_concurrent",
          until: this.#usualMs && Math.ceil(Date.now() + rounds * this.#usualMs),
        });
        continue;
      }
      try {
        const refusal = earlier
          ? { ...earlier, until: earlier.until + earlier.gapMs }
          : await this.#pass(ledger, {
              ...entry,
              since: oldest.get(entry.gates[0].lane) ?? entry.since,
            });
        if (refusal) {
          refused.set(group, refusal);
          next = Math.min(next, refusal.until);
          entry.onDelay({ ...refusal, until: Math.ceil(refusal.until) });
        } else if (this.#entries.delete(entry)) {
          this.#running++;
          this.#served.set(entry.caller, performance.now());
          entry.admit();
        }
      } catch (error) {
        if (this.#entries.delete(entry)) entry.fail(error);
      }
    }
    return next;
  }

  /** Null once the request has been counted against each of its paces. */
  async #pass(ledger: Ledger, { gates, since, resumedAt }: Ticket): Promise<Refusal | null> {
    const read = ({ paces }: Reader): Promise<(Gate & { pace: Pace; gapMs: number })[]> =>
      Promise.all(
        gates.map(async (gate) => {
          const pace = await paces.of(gate.lane);
          return { ...gate, pace, gapMs: Math.max(gapAt(pace, Date.now()), gate.statedMs) };
        }),
      );
    const seen = await read(ledger);
    if (seen.every(({ gapMs, pace }) => gapMs === 0 && pace.held_until <= Date.now())) return null;

    // Each older turn of another worker has one gap to itself. So one that is dead holds nobody up for long.
    const ahead = (await ledger.waits.elsewhere(gates[0].lane)).filter(
      (other) => other < since,
    ).length;
    function refusalBy(paces: typeof seen): Refusal | null {
      const now = Date.now();
      const gapMs = Math.max(...paces.map((one) => one.gapMs));
      const held = Math.max(...paces.map(({ pace }) => heldUntil(pace, resumedAt)));
      if (held > now) return { reason: "rate_limit", until: held, gapMs: 0, hold: paces[0]?.pace };
      const isPastHold = paces.some(({ pace }) => pace.held_until > now);
      const until =
        Math.max(held, ...paces.map(({ pace }) => pace.next_at)) + (isPastHold ? 0 : ahead * gapMs);
      return until > now ? { reason: "pace", until, gapMs } : null;
    }
    return (
      refusalBy(seen) ??
      ledger.transact(`provider ${this.#name}`, async (transaction) => {
        const paces = await read(transaction);
        const refusal = refusalBy(paces);
        for (const { pace, statedMs } of refusal ? [] : paces)
          await transaction.paces.put(afterSending(pace, statedMs, Date.now()));
        return refusal;
      })
    );
  }

  #update(ledger: Ledger, lane: string, change: (pace: Pace) => Pace): Promise<void> {
    return ledger.transact(`provider ${this.#name}`, async ({ paces }) =>
      paces.put(change(await paces.of(lane))),
    );
  }

  noteRefusal(ledger: Ledger, lane: string, refused: Refused, backOffMs: number): Promise<void> {
    return this.#update(ledger, lane, (pace) => afterRefusal(pace, refused, backOffMs));
  }

  /** A request that was sent in spite of a hold has been answered, so nobody need wait it out. */
  liftHold(ledger: Ledger, lane: string, startedAt: number): Promise<void> {
    return this.#update(ledger, lane, (pace) =>
      pace.held_since < startedAt
        ? { ...pace, held_until: Math.min(pace.held_until, Date.now()) }
        : pace,
    );
  }
}
