// The rules are plain functions that return at once, yet a few must go through a whole pack, which may
// take seconds. Such work is written in steps, so that a service can answer others between them.

import { LRUCache } from "lru-cache";

let patient = false;

class Unfinished extends Error {
  readonly steps: Generator<void, unknown>;

  constructor(steps: Generator<void, unknown>) {
    super("Lengthy work is not finished");
    this.steps = steps;
  }
}

/** Work that is done once, however many ask for it and however far another has taken it. */
export class Lengthy<Value> {
  /** Let go of once it is done, since it holds on to its pack. */
  #state: { work: Generator<void, Value> } | { value: Value };

  constructor(work: Generator<void, Value>) {
    this.#state = { work };
  }

  *steps(): Generator<void, Value> {
    while ("work" in this.#state) {
      const next = this.#state.work.next();
      if (next.done) this.#state = { value: next.value };
      else yield;
    }
    return this.#state.value;
  }

  get value(): Value {
    const steps = this.steps();
    for (;;) {
      const next = steps.next();
      if (next.done) return next.value;
      if (patient) throw new Unfinished(steps);
    }
  }
}

/** Remembers work by a key, such as a pack's id: a command makes its pack anew each time that it is run. */
export function lengthyByKey<Value>(): (key: string, work: Generator<void, Value>) => Value {
  const begun = new LRUCache<string, Lengthy<Value>>({ max: 500 });
  return (key, work) => {
    const known = begun.get(key) ?? new Lengthy(work);
    begun.set(key, known);
    return known.value;
  };
}

/** More than any rule asks for. Past it, the rest is done with no pause. */
const MOST_RESTARTS = 200;

/**
 * Gives what `rule` gives. Whenever it needs lengthy work, that is done with `pause` between its steps,
 * and `rule` is run again. So `rule` must be safe to repeat.
 */
export async function patiently<T>(rule: () => T, pause: () => Promise<unknown>): Promise<T> {
  for (let restarts = 0; ; restarts++) {
    let unfinished: Unfinished;
    patient = restarts < MOST_RESTARTS;
    try {
      return rule();
    } catch (error) {
      if (!(error instanceof Unfinished)) throw error;
      unfinished = error;
    } finally {
      patient = false;
    }
    do await pause();
    while (!unfinished.steps.next().done);
  }
}
