// What one workspace's calls cost. Each row is one council's, so no two councils wait for the same row.
import { sql } from "kysely";
import { isoTime } from "../core/base/text.ts";
import { isOpen, type Call, type CallFacts } from "../core/record/call.ts";
import type { MonthSoFar } from "../core/record/workspace.ts";
import type { Spent } from "../core/reports/spending.ts";
import type { Database } from "./sql/tables.ts";

/** A call as it stands, and whether it is in flight. */
export type Charge = Pick<
  CallFacts,
  "council_id" | "model" | "started_at" | "outcome" | "charged"
> & { isOpen: boolean };

const COUNTS = ["micros", "open", "tokens", "calls", "unpriced"] as const;
type Count = (typeof COUNTS)[number];

const monthOf = (time: number): string => isoTime(time).slice(0, 7);

function countsOf(call?: Charge): Record<Count, number> {
  const { tokens = 0, cost_micros = 0 } = call?.charged ?? {};
  const [micros, calls] = [cost_micros ?? 0, Number(!!call && call.outcome !== "unsent")];
  return {
    micros,
    open: call?.isOpen ? micros : 0,
    tokens,
    calls,
    unpriced: cost_micros === null ? calls : 0,
  };
}

const eachCount = <T>(value: (name: Count) => T): Record<Count, T> =>
  Object.fromEntries(COUNTS.map((name) => [name, value(name)])) as Record<Count, T>;

const SUMS = COUNTS.map((name) =>
  sql<number>`cast(coalesce(sum(${sql.ref(name)}), 0) as bigint)`.as(name),
);

export class Spending {
  readonly #db: Database;
  readonly #workspace: string;

  constructor(db: Database, workspace: string) {
    this.#db = db;
    this.#workspace = workspace;
  }

  /** Counts a call, in place of what it was counted as before. */
  async count(call: Charge, before?: Charge): Promise<void> {
    const [{ council_id, model }, now, was] = [call, countsOf(call), countsOf(before)];
    const person = sql<string>`coalesce((select started_by from councils where id = ${council_id}), '')`;
    const key = { council_id, month: monthOf(call.started_at), model };
    await this.#db
      .insertInto("spending")
      .values({ ...key, workspace: this.#workspace, person, ...now })
      .onConflict((conflict) =>
        conflict
          .columns(["council_id", "month", "model"])
          .doUpdateSet(
            eachCount(
              (name) => sql<number>`${sql.ref(`spending.${name}`)} + ${now[name] - was[name]}`,
            ),
          ),
      )
      .execute();
  }

  /** For a council whose calls an earlier release made. */
  async recount(councilId: string, calls: Call[]): Promise<void> {
    await this.#db.deleteFrom("spending").where("council_id", "=", councilId).execute();
    for (const call of calls) await this.count({ ...call, isOpen: isOpen(call) });
  }

  #rows() {
    return this.#db.selectFrom("spending").select(SUMS).where("workspace", "=", this.#workspace);
  }

  inMonthOf(time: number): Promise<MonthSoFar> {
    return this.#rows().where("month", "=", monthOf(time)).executeTakeFirstOrThrow();
  }

  all(): Promise<Spent[]> {
    const by = ["month", "model", "person"] as const;
    return this.#rows().select(by).groupBy(by).execute();
  }
}
