// Word of the turns that wait to send a request: for people, and for other workers, whose turns queue behind them.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { Council } from "../core/record/council.ts";
import { WAIT_REASONS, type Waiting } from "../core/record/delays.ts";
import type { Database, Tables } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

/** A shorter wait is never written down. */
const WRITE_EVERY_MS = 250;

const LEASE_MS = 12_000;

/** An estimate that moves by less is not worth a write, or a reader's attention. */
const DRIFT_MS = 5000;

const ROWS_A_WRITE = 200;

type Row = Omit<Tables["waits"], "lease_until">;

export type TurnKey = Pick<Row, "council_id" | "turn">;

const keyOf = ({ council_id, turn }: TurnKey): string => `${council_id} ${turn}`;

/** Of a row of `waits`. A council has left its line once any process has started or changed it. */
export const IS_IN_LINE = sql<boolean>`reason = 'backlog' and exists (select 1 from councils as waiter
  where waiter.id = waits.council_id and waiter.noticed < waiter.revision and waiter.updated_at <= waits.since)`;

export class Waits {
  readonly #db: Database;
  readonly #worker = randomUUID();
  readonly #noted = new Map<string, Row>();
  #writing = false;

  constructor(db: Database) {
    this.#db = db;
  }

  note(key: TurnKey, lane: string, waiting: Waiting): void {
    const known = this.#noted.get(keyOf(key));
    const isEstimate = waiting.reason === "pace" || waiting.reason === "max_concurrent";
    const drift = Math.abs((known?.until ?? 0) - (waiting.until ?? 0));
    if (
      known?.reason === waiting.reason &&
      known.model === waiting.model &&
      drift <= (isEstimate ? DRIFT_MS : 0)
    )
      return;
    const row = {
      ...key,
      ...waiting,
      lane: forIndex(lane),
      model: forIndex(waiting.model),
      worker: this.#worker,
      changed_at: Date.now(),
    };
    this.#noted.set(keyOf(key), row);
    if (!this.#writing) void this.#keepWritten();
  }

  clear(key: TurnKey): void {
    this.#noted.delete(keyOf(key));
  }

  /** A write that fails is made again at the next look: the turns matter more than word of them. */
  async #keepWritten(): Promise<void> {
    this.#writing = true;
    let [written, renewedAt] = [new Set<Row>(), 0];
    while (this.#noted.size + written.size > 0) {
      await sleep(WRITE_EVERY_MS, undefined, { ref: false });
      const now = Date.now();
      const rows = new Set(
        [...this.#noted.values()].filter(({ since }) => now - since >= WRITE_EVERY_MS),
      );
      const isDue = now - renewedAt > LEASE_MS / 3;
      const fresh = [...rows].filter((row) => isDue || !written.has(row));
      const ended = [...written].filter((row) => !this.#noted.has(keyOf(row)));
      try {
        await this.#write(fresh, ended, now);
        [written, renewedAt] = [rows, isDue ? now : renewedAt];
      } catch {
        if (now - renewedAt > LEASE_MS) written = new Set();
      }
    }
    this.#writing = false;
  }

  async #write(fresh: Row[], ended: Row[], now: number): Promise<void> {
    for (let at = 0; at < Math.max(fresh.length, ended.length); at += ROWS_A_WRITE) {
      const [added, gone] = [
        fresh.slice(at, at + ROWS_A_WRITE),
        ended.slice(at, at + ROWS_A_WRITE),
      ];
      await this.#db
        .deleteFrom("waits")
        .where((row) =>
          row.or([
            row("lease_until", "<", now),
            ...gone.map(({ council_id, turn, worker }) => row.and({ council_id, turn, worker })),
          ]),
        )
        .execute();
      if (added.length === 0) continue;
      const columns = [
        "worker",
        "lane",
        "reason",
        "model",
        "since",
        "until",
        "changed_at",
        "lease_until",
      ] as const;
      await this.#db
        .insertInto("waits")
        .values(added.map((row) => ({ ...row, lease_until: now + LEASE_MS })))
        .onConflict((conflict) =>
          conflict
            .columns(["council_id", "turn"])
            .doUpdateSet((row) =>
              Object.fromEntries(columns.map((name) => [name, row.ref(`excluded.${name}`)])),
            ),
        )
        .execute();
    }
  }

  #live() {
    return this.#db.selectFrom("waits").where("lease_until", ">", Date.now());
  }

  /** Since when each of the other workers' turns has been in the queue for a lane. */
  async elsewhere(lane: string): Promise<number[]> {
    const rows = await this.#live()
      .select("since")
      .where("lane", "=", forIndex(lane))
      .where("worker", "!=", this.#worker)
      .where("reason", "in", ["rate_limit", "pace"])
      .execute();
    return rows.map(({ since }) => since);
  }

  /** How many turns are in the queue for its seats' models, of the councils that the same person started. */
  async queueingBeside({ council_id, models }: Council): Promise<number> {
    const names = [models.default, ...models.seats].map(forIndex);
    const { count } = await this.#live()
      .innerJoin("councils as theirs", "theirs.id", "waits.council_id")
      .innerJoin("councils as own", (join) =>
        join
          .on("own.id", "=", council_id)
          .onRef("own.workspace", "=", "theirs.workspace")
          .onRef("own.started_by", "=", "theirs.started_by"),
      )
      .select(({ fn }) => fn.countAll<number>().as("count"))
      .where("model", "in", names)
      .where("reason", "!=", "backlog")
      .executeTakeFirstOrThrow();
    return count;
  }

  /** For each council, the wait that says most: by its reason, and then the longest. */
  async among(councils: Pick<Council, "council_id" | "status">[]): Promise<Map<string, Waiting>> {
    const ids = councils.flatMap(({ council_id, status }) =>
      status === "in_progress" ? forIndex(council_id) : [],
    );
    if (ids.length === 0) return new Map();
    const rows = await this.#live()
      .select(["council_id", "reason", "model", "since", "until"])
      .where("council_id", "in", ids)
      .where((row) => row.or([row("reason", "!=", "backlog"), IS_IN_LINE]))
      .execute();
    const rank = ({ reason }: Waiting): number => WAIT_REASONS.indexOf(reason);
    const ordered = rows.toSorted((a, b) => rank(b) - rank(a) || (a.until ?? 0) - (b.until ?? 0));
    return new Map(ordered.map(({ council_id, ...waiting }) => [council_id, waiting]));
  }

  async of(council: Pick<Council, "council_id" | "status">): Promise<Waiting | null> {
    return (await this.among([council])).get(council.council_id) ?? null;
  }
}
