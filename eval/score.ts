// From trials to scores. These are the fields that --json prints.
import { liveOf } from "../client/shown/live.ts";
import { columnsOf } from "../client/shown/positions.ts";
import type { SeatEvent, Spend } from "../client/types.ts";
import { REPLIES } from "../core/record/call.ts";
import { optionMeant } from "./arms.ts";
import type { Column, Plan } from "./plan.ts";
import { isDue } from "./run.ts";
import { calibrationOf, differenceInterval, shareInterval, sum } from "../core/base/statistics.ts";
import { stopOf, type Trial } from "./trial.ts";

export type Result = "right" | "wrong" | "unanswered";

const isRight = (trial: Trial, said: string | null): boolean =>
  optionMeant(trial.arm, trial.case, said) === trial.case.answer;

/** A ruling for no listed option is wrong. */
export function resultOf(trial: Trial): Result {
  const ruling = trial.head?.ruling;
  if (!ruling) return "unanswered";
  return isRight(trial, ruling.option) ? "right" : "wrong";
}

export const isBegun = (question: Trial[]): boolean => question.some(({ head }) => head !== null);

const countOf = <T>(all: T[], test: (one: T) => boolean): number => all.filter(test).length;

function tallied(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** Whether something was right before, and whether it was after. */
type Shift = [before: boolean, after: boolean];

/** For each seat, whether it was right in each round in which it took a position. */
function courses(trial: Trial): boolean[][] {
  const columns = trial.head ? columnsOf(liveOf(trial.head)) : [];
  return [...new Set(columns.flatMap(({ held }) => [...held.keys()]))].map((seat) =>
    columns.flatMap(({ held }) => held.get(seat) ?? []).map(({ option }) => isRight(trial, option)),
  );
}

const seatShifts = (trial: Trial): Shift[] =>
  courses(trial).flatMap(([first = false, ...later]): Shift[] =>
    later.length > 0 ? [[first, later.at(-1) === true]] : [],
  );

/** From whether most seats were right alone, to the ruling. */
function rulingShifts(trial: Trial): Shift[] {
  if (!trial.head?.ruling || trial.arm.protocol === "majority") return [];
  const seats = courses(trial);
  return [
    [countOf(seats, ([first = false]) => first) * 2 > seats.length, resultOf(trial) === "right"],
  ];
}

const shiftsOf = (shifts: Shift[]) =>
  shifts.length === 0
    ? null
    : {
        right_before: countOf(shifts, ([before]) => before),
        right_to_wrong: countOf(shifts, ([before, after]) => before && !after),
        wrong_before: countOf(shifts, ([before]) => !before),
        wrong_to_right: countOf(shifts, ([before, after]) => !before && after),
      };

/** A call that got no reply, or that only asked for look-ups, is neither valid nor a repair. */
function repliesOf(councils: SeatEvent[][]) {
  const turns = councils.flatMap((calls) => {
    const replies = calls.filter(({ outcome }) => outcome && REPLIES.includes(outcome));
    return [...new Set(replies.map(({ turn }) => turn))].map((key) =>
      replies.filter(({ turn }) => turn === key).toSorted((a, b) => a.try - b.try),
    );
  });
  return {
    turns: turns.length,
    valid_at_first_try: countOf(turns, ([first]) => first?.outcome === "answered"),
    repairs: turns.flat().length - turns.length,
  };
}

export function spendOf(trials: Trial[]) {
  const total = (meter: keyof Spend): number =>
    Number(sum(trials.map(({ head }) => head?.spend[meter] ?? 0)).toFixed(6));
  return {
    model_calls: total("model_calls"),
    tokens: total("tokens"),
    cost_usd: trials.some(({ estimate }) => estimate.likely.cost_usd === null)
      ? null
      : total("cost_usd"),
    elapsed_seconds: total("elapsed_seconds"),
  };
}

const modelsIn = (calls: SeatEvent[]): string[] =>
  [...new Set(calls.map(({ model }) => model))].toSorted();

function scoreOf({ name, protocol, trials }: Column, calls: Map<Trial, SeatEvent[]>) {
  const councils = trials.map((trial) => calls.get(trial) ?? []);
  const count = (result: Result): number => countOf(trials, (one) => resultOf(one) === result);
  const beliefs = trials.flatMap((trial) => {
    const confidence = trial.head?.ruling?.confidence;
    return confidence === undefined ? [] : { confidence, isRight: resultOf(trial) === "right" };
  });
  return {
    name,
    protocol,
    models: modelsIn(councils.flat()),
    right: count("right"),
    wrong: count("wrong"),
    unanswered: count("unanswered"),
    stops: Object.fromEntries(tallied(trials.flatMap((trial) => stopOf(trial) ?? []))),
    accuracy: count("right") / trials.length,
    interval: shareInterval(count("right"), trials.length),
    calibration: calibrationOf(beliefs),
    changes: {
      seats: shiftsOf(trials.flatMap(seatShifts)),
      rulings: shiftsOf(trials.flatMap(rulingShifts)),
    },
    replies: repliesOf(councils),
    spend: spendOf(trials),
    lost_calls: countOf(councils.flat(), ({ outcome }) => outcome === "lost"),
  };
}

function comparison(arm: Column, against: Column) {
  const gets = ({ trials }: Column): boolean[] => trials.map((one) => resultOf(one) === "right");
  const [own, other] = [gets(arm), gets(against)];
  const wins = own.filter((got, at) => got && !other[at]).length;
  const losses = own.filter((got, at) => !got && other[at]).length;
  const difference = (wins - losses) / own.length;
  const interval = differenceInterval(wins, losses, own.length);
  return { arm: arm.name, against: against.name, wins, losses, difference, interval };
}

const answerOf = (arm: string, trial: Trial) => ({
  question_id: trial.case.id,
  arm,
  council_id: trial.head?.council_id ?? null,
  result: resultOf(trial),
  answer: trial.case.answer,
  option: optionMeant(trial.arm, trial.case, trial.head?.ruling?.option ?? null),
  confidence: trial.head?.ruling?.confidence ?? null,
  stop: stopOf(trial),
});

/** Every question that was begun counts, however its councils ended. */
export function scoresOf({ columns, questions }: Plan, calls: Map<Trial, SeatEvent[]>) {
  const begun = questions.filter(isBegun);
  const counted = new Set(begun.flat());
  const ofBegun = (column: Column): Column => ({
    ...column,
    trials: column.trials.filter((trial) => counted.has(trial)),
  });
  const scored = begun.length > 0 ? columns.map(ofBegun) : [];
  const pinned = questions.flat().flatMap(({ estimate }) => estimate.models.pinned);
  const answers = tallied(begun.flatMap(([first]) => first?.case.answer.toLowerCase() ?? []));
  return {
    questions: questions.length,
    begun: begun.length,
    unfinished_councils: countOf([...counted], isDue),
    commonest_answer: Math.max(0, ...answers.values()),
    models: modelsIn([...calls.values()].flat()),
    rehearsal: pinned.some(({ provider }) => provider === "rehearsal"),
    arms: scored.map((column) => scoreOf(column, calls)),
    comparisons: scored.flatMap((column) =>
      column.against.map((other) => comparison(column, ofBegun(other))),
    ),
    trials: begun.flatMap((_, at) =>
      scored.flatMap(({ name, trials }) =>
        trials.slice(at, at + 1).map((one) => answerOf(name, one)),
      ),
    ),
  };
}

export type Scores = ReturnType<typeof scoresOf>;
