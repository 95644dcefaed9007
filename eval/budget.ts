// One budget for many councils. Each is allocated a part as its own limit, which the service holds it to.
import { LIMITS } from "../client/shown/words.ts";
import type { Budget } from "../client/types.ts";
import { Failure } from "../core/base/failure.ts";
import type { Limits } from "./options.ts";
import { stopOf, type Trial } from "./trial.ts";

const SHARED = ["max_cost_usd", "max_model_calls", "max_tokens"] as const;
type Shared = (typeof SHARED)[number];
type Amounts = Partial<Record<Shared, number>>;

/** Of its estimated worst case, which leaves room for repairs and for a further round. */
const MULTIPLE = 2;

const micros = (usd: number): number => Math.round(usd * 1e6) / 1e6;

const spent = ({ head }: Trial, limit: Shared): number => head?.spend[LIMITS[limit].spend] ?? 0;

/** What a council gets by default. No allocation is larger. */
const mostFor = ({ estimate }: Trial, limit: Shared): number => estimate.budget[limit] ?? Infinity;

function allocationOf(trial: Trial, limit: Shared): number {
  const { calls, check_calls, worst_case: worst } = trial.estimate;
  const need = {
    max_cost_usd: worst.cost_usd ?? 0,
    max_model_calls: calls + check_calls,
    max_tokens: worst.tokens,
  };
  return Math.min(mostFor(trial, limit), micros(spent(trial, limit) + MULTIPLE * need[limit]));
}

/** It stopped at the end of its allocation, and not where a council on its own would have. */
export function hasUsedAllocation(trial: Trial): boolean {
  const limit = SHARED.find((one) => one === stopOf(trial));
  return !!limit && (trial.head?.exhaustion?.needed ?? 0) <= mostFor(trial, limit);
}

function limitsFor(given: Limits, [first]: Trial[]): Amounts {
  const usual = first?.estimate.budget.max_cost_usd ?? undefined;
  if (usual === undefined && given.maxCost !== undefined)
    throw new Failure(
      "--max-cost needs a price for each model. Set COUNCIL_MODEL_PRICE, or use --max-tokens.",
    );
  return {
    max_cost_usd: given.maxCost ?? usual,
    max_model_calls: given.maxModelCalls,
    max_tokens: given.maxTokens,
  };
}

export class SharedBudget {
  readonly limits: Amounts;
  readonly #trials: Trial[];
  readonly #allocated = new Map<Trial, Amounts>();

  constructor(given: Limits, trials: Trial[]) {
    this.limits = limitsFor(given, trials);
    this.#trials = trials;
  }

  #held(trial: Trial, limit: Shared): number {
    // A pause is committed before the replies in flight are.
    const unsettled = stopOf(trial) === "paused" ? trial.head?.budget[limit] : 0;
    return Math.max(spent(trial, limit), this.#allocated.get(trial)?.[limit] ?? unsettled ?? 0);
  }

  #budgetFor(trial: Trial): Amounts {
    const needed = (limit: Shared): number =>
      (stopOf(trial) === limit && trial.head?.exhaustion?.needed) || 0;
    const entries = SHARED.flatMap((limit) => {
      const isShared = this.limits[limit] !== undefined;
      const amount = isShared
        ? Math.max(allocationOf(trial, limit), needed(limit))
        : mostFor(trial, limit);
      return amount === Infinity ? [] : [[limit, amount]];
    });
    return Object.fromEntries(entries) as Amounts;
  }

  /** For each limit that is too low to allocate to these, the least that would do. Null if none is. */
  shortOf(wanting: Trial[]): Budget | null {
    const short = SHARED.flatMap((limit) => {
      const total = this.#trials.reduce(
        (sum, one) =>
          sum +
          (wanting.includes(one) ? (this.#budgetFor(one)[limit] ?? 0) : this.#held(one, limit)),
        0,
      );
      return micros(total) > (this.limits[limit] ?? Infinity) ? [[limit, micros(total)]] : [];
    });
    return short.length > 0 ? (Object.fromEntries(short) as Budget) : null;
  }

  /** What `use` leaves unspent comes back. */
  async allocate(trial: Trial, use: (budget: Budget) => Promise<void>): Promise<void> {
    const budget = this.#budgetFor(trial);
    this.#allocated.set(trial, budget);
    await use(budget);
    this.#allocated.delete(trial);
  }
}
