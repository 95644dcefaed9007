// From trials to scores. These are the fields that --json prints.
import { liveOf } from "../../client/shown/live.ts";
import { columnsOf } from "../../client/shown/positions.ts";
import type { SeatEvent, Spend } from "../../client/types.ts";
import { REPLIES } from "../../core/call.ts";
import { optionMeant, type Arm } from "./arms.ts";
import type { Plan } from "./plan.ts";
import { calibrationOf, differenceInterval, shareInterval, sum } from "./statistics.ts";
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

function scoreOf({ name, protocol }: Arm, trials: Trial[], calls: Map<Trial, SeatEvent[]>) {
  const count = (result: Result): number => countOf(trials, (one) => resultOf(one) === result);
  const beliefs = trials.flatMap((trial) => {
    const confidence = trial.head?.ruling?.confidence;
    return confidence === undefined ? [] : { confidence, isRight: resultOf(trial) === "right" };
  });
  return {
    name,
    protocol,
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
    replies: repliesOf(trials.map((trial) => calls.get(trial) ?? [])),
    spend: spendOf(trials),
  };
}

function comparison(questions: Trial[][], arm: string, against: string) {
  const gets = (question: Trial[], name: string): boolean =>
    question.some((trial) => trial.arm.name === name && resultOf(trial) === "right");
  const wins = countOf(questions, (one) => gets(one, arm) && !gets(one, against));
  const losses = countOf(questions, (one) => gets(one, against) && !gets(one, arm));
  const difference = (wins - losses) / questions.length;
  const interval = differenceInterval(wins, losses, questions.length);
  return { arm, against, wins, losses, difference, interval };
}

const answerOf = (trial: Trial) => ({
  question_id: trial.case.id,
  arm: trial.arm.name,
  council_id: trial.head?.council_id ?? null,
  result: resultOf(trial),
  answer: trial.case.answer,
  option: optionMeant(trial.arm, trial.case, trial.head?.ruling?.option ?? null),
  confidence: trial.head?.ruling?.confidence ?? null,
  stop: stopOf(trial),
});

/** Every question that was begun counts, however its councils ended. */
export function scoresOf({ arms, questions }: Plan, calls: Map<Trial, SeatEvent[]>) {
  const begun = questions.filter(isBegun);
  const [scored, trials] = [begun.length > 0 ? arms : [], begun.flat()];
  const models = questions.flat().flatMap(({ estimate }) => estimate.models.pinned);
  const answers = tallied(begun.flatMap(([first]) => first?.case.answer.toLowerCase() ?? []));
  return {
    questions: questions.length,
    begun: begun.length,
    commonest_answer: Math.max(0, ...answers.values()),
    models: [...new Set(models.map(({ name }) => name))],
    rehearsal: models.some(({ provider }) => provider === "rehearsal"),
    arms: scored.map((arm) =>
      scoreOf(
        arm,
        trials.filter((trial) => trial.arm === arm),
        calls,
      ),
    ),
    comparisons: scored.flatMap(({ name, against }) =>
      against.map((other) => comparison(begun, name, other)),
    ),
    trials: trials.map(answerOf),
  };
}

export type Scores = ReturnType<typeof scoresOf>;
