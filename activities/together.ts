// Each activity that ends alone wakes its workflow, which has nothing to do until the last has.
import { EventEmitter, once } from "node:events";

/** The turns of each council that this worker is taking. */
export class Together {
  readonly #running = new Map<string, number>();
  readonly #ended = new EventEmitter().setMaxListeners(0);

  /** Ends when the council's other turns here have, or `signal` fires. One that fails ends at once. */
  async take(id: string, signal: AbortSignal, turn: () => Promise<void>): Promise<void> {
    this.#running.set(id, (this.#running.get(id) ?? 0) + 1);
    try {
      await turn();
    } finally {
      const left = (this.#running.get(id) ?? 1) - 1;
      if (left > 0) this.#running.set(id, left);
      else if (this.#running.delete(id)) this.#ended.emit(id);
    }
    if (this.#running.has(id)) await once(this.#ended, id, { signal }).catch(() => undefined);
  }
}
