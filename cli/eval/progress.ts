// On standard error: what is about to be spent, and then a line for each question.
import { createLogUpdate } from "log-update";
import { amountInWords, count, duration, money } from "../../client/shown/words.ts";
import { clip, plural } from "../../core/base/text.ts";
import type { SharedBudget } from "../../eval/budget.ts";
import type { Plan } from "../../eval/plan.ts";
import { isDue, isOpen } from "../../eval/run.ts";
import { isBegun, resultOf, spendOf } from "../../eval/score.ts";
import { sum } from "../../core/base/statistics.ts";
import type { Trial } from "../../eval/trial.ts";
import { limitFlags } from "../councils/hints.ts";
import { fitted, isTerminal, painter, plain, widthOf } from "../terminal/style.ts";

const { stderr } = process;
const paint = painter(stderr);

/** Of the councils that have yet to end, each as a whole. These are the fields that --dry-run --json prints. */
export function forecastOf({ columns, questions }: Plan) {
  const due = questions
    .flat()
    .filter(isOpen)
    .map(({ estimate }) => estimate);
  const amountOf = (kind: "likely" | "worst_case") => ({
    tokens: sum(due.map((one) => one[kind].tokens)),
    cost_usd: due.some((one) => one[kind].cost_usd === null)
      ? null
      : Number(sum(due.map((one) => one[kind].cost_usd ?? 0)).toFixed(6)),
  });
  return {
    questions: questions.length,
    begun: questions.filter(isBegun).length,
    arms: columns.map(({ name }) => name),
    calls: sum(due.map(({ calls }) => calls)),
    check_calls: sum(due.map(({ check_calls }) => check_calls)),
    likely: amountOf("likely"),
    worst_case: amountOf("worst_case"),
  };
}

export function forecastInWords(plan: Plan, sharedBudget: SharedBudget): string[] {
  const {
    questions,
    begun,
    arms,
    calls,
    check_calls,
    likely,
    worst_case: worst,
  } = forecastOf(plan);
  const limits =
    limitFlags(sharedBudget.limits) || "none, since a model has no price. --max-tokens sets one";
  const needed = sharedBudget.shortOf(
    plan.questions.find((one) => one.some(isDue))?.filter(isDue) ?? [],
  );
  const ahead = [
    `${plural(calls, "call")} to go${check_calls > 0 ? `, and up to ${count(check_calls)} to check claims` : ""}. Likely: ${amountInWords(likely)}. At most: ${amountInWords(worst)}.`,
    `Limit: ${limits}.${needed ? ` The next question needs ${limitFlags(needed)} to begin.` : ""}`,
  ];
  return [
    `${plural(questions, "question")}${begun > 0 ? `, ${count(begun)} begun before` : ""}: ${arms.join(", ")}.`,
    ...(calls > 0 ? ahead : ["Nothing is left to ask."]),
  ];
}

const COLOURS = { right: "green", wrong: "red", unanswered: "yellow" } as const;

export interface Progress {
  answered: (question: Trial[]) => void;
  end: () => void;
}

export function showProgress({ questions }: Plan): Progress {
  const began = Date.now();
  const done = (): string =>
    `${questions.filter((question) => !question.some(isOpen)).length} of ${questions.length}`;
  function standing(): string {
    const { model_calls: calls, cost_usd: cost } = spendOf(questions.flat());
    const time = duration((Date.now() - began) / 1000);
    return [done(), plural(calls, "call"), ...(cost ? [money(cost)] : []), time].join(" · ");
  }
  function inWords(question: Trial[]): string {
    const results = question.map((trial) =>
      trial.case.kind === "claim"
        ? `labelled ${trial.case.answer}, marked ${trial.head?.ruling?.option ?? "unchecked"}`
        : `${trial.arm.name} ${paint(COLOURS[resultOf(trial)], resultOf(trial))}`,
    );
    return `${plain(clip(question[0]?.case.id ?? "", 40))}: ${results.join(", ")}`;
  }
  if (!isTerminal(stderr)) {
    return {
      answered: (question) => console.error(`${inWords(question)} (${standing()})`),
      end: () => undefined,
    };
  }
  const screen = createLogUpdate(stderr, { showCursor: true });
  const draw = (): void => screen(paint("dim", fitted(standing(), widthOf(stderr) - 1)));
  const timer = setInterval(draw, 500);
  return {
    answered(question) {
      screen.persist(inWords(question));
      draw();
    },
    end() {
      clearInterval(timer);
      screen.persist(paint("dim", standing()));
    },
  };
}
