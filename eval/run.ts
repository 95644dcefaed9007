// Takes the questions in order. All the arms of one begin together, so that each is scored on the same questions.
import type { Budget } from "../client/types.ts";
import { hasUsedAllocation, type SharedBudget } from "./budget.ts";
import type { Connection } from "./options.ts";
import { giveUp, isMoving, startOrResume, stopOf, toRest, type Trial } from "./trial.ts";

export type Stop =
  | { reason: "paused" | "time" }
  | { reason: "provider"; message: string }
  | { reason: "budget"; needed: Budget };

export interface Running {
  connection: Connection;
  sharedBudget: SharedBudget;
  concurrency: number;
  /** No question is begun after it. */
  deadline: number;
  /** Pauses every council. */
  signal: AbortSignal;
  onAnswered: (question: Trial[]) => void;
}

/** So many new questions in a row on which a model fails mean that it is down. */
const MOST_FAILURES = 3;

const hasFailed = (trial: Trial): boolean =>
  !trial.head?.archived && ["provider", "fault", "spending_limit"].includes(stopOf(trial) ?? "");

/** Its stop says nothing of how it decides. */
export const isDue = (trial: Trial): boolean =>
  !trial.head?.archived &&
  (["not_begun", "paused", "provider", "fault", "spending_limit"].includes(stopOf(trial) ?? "") ||
    hasUsedAllocation(trial));

export const isOpen = (trial: Trial): boolean => isDue(trial) || isMoving(trial);

/** Null if every question was taken as far as it can go. */
export async function runAll(questions: Trial[][], running: Running): Promise<Stop | null> {
  const { connection, sharedBudget, signal } = running;
  const settle = async (trial: Trial): Promise<void> => {
    await toRest(connection, trial, signal);
    if (!isDue(trial)) await giveUp(connection, trial);
  };
  // Those that a killed run left moving have their budgets already.
  await Promise.all(
    questions.map(async (question) => {
      const wasMoving = question.some(isMoving);
      await Promise.all(question.map(settle));
      if (wasMoving && !question.some(isDue)) running.onAnswered(question);
    }),
  );

  const queue = questions
    .map((question) => ({ question, due: question.filter(isDue) }))
    .filter(({ due }) => due.length > 0);
  const underWay = new Set<Promise<unknown>>();
  let failures = 0;

  async function take(question: Trial[], due: Trial[]): Promise<void> {
    const isNew = due.every(({ head }) => head === null);
    await Promise.all(
      due.map((trial) =>
        sharedBudget.allocate(trial, (budget) =>
          startOrResume(connection, trial, budget).then(() => settle(trial)),
        ),
      ),
    );
    if (isNew) failures = due.some(hasFailed) ? failures + 1 : 0;
    const wanting = due.filter((trial) => isDue(trial) && hasUsedAllocation(trial));
    if (wanting.length > 0) queue.unshift({ question, due: wanting });
    else if (!signal.aborted) running.onAnswered(question);
  }

  function obstacle(due: Trial[]): Stop | null {
    if (signal.aborted) return { reason: "paused" };
    if (failures >= MOST_FAILURES) return failure();
    if (Date.now() >= running.deadline && due.every(({ head }) => !head)) return { reason: "time" };
    const needed = sharedBudget.shortOf(due);
    return needed && { reason: "budget", needed };
  }

  function failure(): Stop | null {
    const message = questions.flat().findLast(hasFailed)?.head?.blocker?.message;
    return message === undefined ? null : { reason: "provider", message };
  }

  for (;;) {
    const [next] = queue;
    const stop = next ? obstacle(next.due) : null;
    if (next && !stop && underWay.size < running.concurrency) {
      queue.shift();
      const work: Promise<unknown> = take(next.question, next.due).then(() =>
        underWay.delete(work),
      );
      underWay.add(work);
    } else if (underWay.size > 0) await Promise.race(underWay);
    else if (stop) return stop;
    else
      return questions.flat().some((one) => stopOf(one) === "paused" && isDue(one))
        ? { reason: "paused" }
        : failure();
  }
}
