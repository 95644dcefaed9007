// Keeps one caller's flood of councils from holding up everyone else's. Each is stored at once,
// and its workflow starts as fast as the service has room. If this process dies, the sweep starts them.
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import type { Manifest } from "../core/record/council.ts";
import { personOf, type Someone } from "../core/record/people.ts";
import type { Waits } from "../ledger/waits.ts";
import type { Workflows } from "./workflows.ts";

/** So many of a caller's councils start at once. More are a flood, until it has started none for a while. */
const [BURST, EBB_MS] = [4, 1000];

/** A step is slow when the service is busy. So after each a flood rests for some times the delay, and longer in company. */
const REST = {
  create: { alone: 0, inCompany: 3 },
  start: { alone: 3, inCompany: 15 },
};
const LONGEST_REST_MS = 2000;

/** How long a caller counts as company, after a create or a start. */
const COMPANY_MS = 2000;

/** With so many of its turns queueing for a model, more councils would only fill the workers. */
const [MOST_QUEUEING, LOOK_AGAIN_MS] = [100, 250];

/** A create that takes longer is reading files, which holds up nobody. */
const SLOW_CREATE_MS = 250;

/** A new council has no workflow yet, and a draft that is started has one. */
type Way = "start" | "wake";

interface Line {
  started: number;
  lastAt: number;
  queue: Map<string, [Manifest, Way]>;
  isMoving: boolean;
}

const callerOf = (workspace: string, who: Someone): string => `${workspace} ${personOf(who)}`;

const pause = (ms: number): Promise<void> => sleep(ms, undefined, { ref: false });

const waitOf = (council_id: string): { council_id: string; turn: string } => ({
  council_id,
  turn: "start",
});

export class Backlog {
  readonly #waits: Waits;
  readonly #workflows: Pick<Workflows, Way>;
  readonly #closing: AbortSignal;
  /** What each takes on an idle service, as far as is known. */
  readonly #quickestMs = { start: Infinity, wake: Infinity };
  readonly #lines = new LRUCache<string, Line>({
    max: 10_000,
    memoMethod: () => ({ started: 0, lastAt: 0, queue: new Map(), isMoving: false }),
  });
  readonly #creating = new LRUCache<string, LimitFunction>({
    max: 10_000,
    memoMethod: () => pLimit(1),
  });
  readonly #recent = new LRUCache<string, true>({ max: 2, ttl: COMPANY_MS });

  constructor(waits: Waits, workflows: Pick<Workflows, Way>, closing: AbortSignal) {
    this.#workflows = workflows;
    this.#waits = waits;
    this.#closing = closing;
  }

  async #rest(caller: string, step: keyof typeof REST, takenMs: number): Promise<void> {
    const hasCompany = [...this.#recent.keys()].some((other) => other !== caller);
    const ms = REST[step][hasCompany ? "inCompany" : "alone"] * takenMs;
    if (!this.#closing.aborted) await pause(Math.min(ms, LONGEST_REST_MS));
  }

  /** Gives how much longer it took than it can. */
  async #tell({ council_id: id, revision, created_at }: Manifest, way: Way): Promise<number> {
    const began = performance.now();
    await (way === "start"
      ? this.#workflows.start(id)
      : this.#workflows.wake({ id, revision, updated_at: created_at }));
    const taken = performance.now() - began;
    this.#quickestMs[way] = Math.min(this.#quickestMs[way], taken);
    return taken - this.#quickestMs[way];
  }

  /** A caller's creates are worked out one at a time. */
  inTurn<T>(workspace: string, who: Someone, create: () => Promise<T>): Promise<T> {
    const caller = callerOf(workspace, who);
    const creating = this.#creating.memo(caller);
    this.#recent.set(caller, true);
    return new Promise((resolve) => {
      void creating(async () => {
        await nextTurn();
        const [began, created] = [performance.now(), create()];
        resolve(created);
        if (this.#closing.aborted) return;
        await Promise.race([created.catch(() => null), pause(SLOW_CREATE_MS)]);
        if (creating.pendingCount > BURST)
          await this.#rest(caller, "create", performance.now() - began);
      });
    });
  }

  /** Resolves once the council has started, or has its place in its caller's line. */
  async start(head: Manifest, way: Way): Promise<void> {
    if (head.status === "draft" || !this.#joinsLine(head, way)) await this.#tell(head, way);
  }

  #joinsLine(head: Manifest, way: Way): boolean {
    const { council_id, workspace, cause, models } = head;
    const caller = callerOf(workspace, cause);
    this.#recent.set(caller, true);
    // One model's rate limit holds up no council on another.
    const line = this.#lines.memo(`${caller} ${models.default}`);
    const now = Date.now();
    if (!line.isMoving && now - line.lastAt > EBB_MS) line.started = 0;
    line.lastAt = now;
    if (++line.started <= BURST) return false;
    line.queue.set(council_id, [head, way]);
    this.#waits.note(waitOf(council_id), "backlog", {
      reason: "backlog",
      model: models.default,
      since: now,
      until: null,
    });
    if (!line.isMoving) void this.#move(caller, line);
    return true;
  }

  /** For a council that a command has changed, which goes ahead of its line. */
  async wake(head: Manifest): Promise<void> {
    for (const { queue } of this.#lines.values()) queue.delete(head.council_id);
    this.#waits.clear(waitOf(head.council_id));
    await this.#tell(head, "wake");
  }

  async #move(caller: string, line: Line): Promise<void> {
    line.isMoving = true;
    const isCrowded = async (head: Manifest): Promise<boolean> =>
      (await this.#waits.queueingBeside(head).catch(() => 0)) >= MOST_QUEUEING;
    for (const [id, [head, way]] of line.queue) {
      while (line.queue.has(id) && !this.#closing.aborted && (await isCrowded(head)))
        await pause(LOOK_AGAIN_MS);
      this.#waits.clear(waitOf(id));
      if (line.queue.delete(id) && !this.#closing.aborted)
        await this.#rest(caller, "start", await this.#tell(head, way));
    }
    [line.isMoving, line.lastAt] = [false, Date.now()];
  }
}
