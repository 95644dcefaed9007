import { readFileSync } from "node:fs";
import pLimit from "p-limit";
import { Failure, fileFailure } from "../../core/base/failure.ts";
import { plural } from "../../core/base/text.ts";
import type { Block } from "../../core/wording/document.ts";
import { toMarkdown } from "../../core/wording/markdown.ts";
import { councilArms } from "../../eval/arms.ts";
import { SharedBudget } from "../../eval/budget.ts";
import { parseCases, sampled } from "../../eval/cases.ts";
import { claimReportOf, claimScoresOf } from "../../eval/claims.ts";
import { planFor, planForClaims, type Plan } from "../../eval/plan.ts";
import { reportOf } from "../../eval/report.ts";
import { runAll, type Stop } from "../../eval/run.ts";
import { scoresOf } from "../../eval/score.ts";
import { callsOf } from "../../eval/trial.ts";
import { withConnection, type Connection } from "../connection.ts";
import { effortOf, given, modelsOf, stockOf } from "../councils/flags.ts";
import { limitFlags } from "../councils/hints.ts";
import { tellLeftOut } from "../councils/sources.ts";
import { askedToStop } from "../signals.ts";
import { toTerminal } from "../terminal/report.ts";
import { readStdin } from "../terminal/stdin.ts";
import { asJson, isTerminal, tell } from "../terminal/style.ts";
import type { EvalFlags } from "./command.ts";
import { forecastInWords, forecastOf, showProgress } from "./progress.ts";

function stopInWords(stop: Stop): string {
  const again = "To go on, run the same command again";
  switch (stop.reason) {
    case "paused":
      return `Paused. ${again}.`;
    case "time":
      return `The time is up. ${again}.`;
    case "provider":
      return `A model failed. ${stop.message}\n${again}.`;
    case "budget":
      return `The next question does not fit the budget. ${again}, with more than ${limitFlags(stop.needed)}.`;
  }
}

async function questionScores(connection: Connection, plan: Plan): Promise<[object, Block[]]> {
  const calls = await pLimit(4).map(
    plan.questions.flat(),
    async (trial) => [trial, await connection.use((client) => callsOf(client, trial))] as const,
  );
  const scores = scoresOf(plan, new Map(calls));
  return [scores, reportOf(scores)];
}

function claimScores(plan: Plan): [object, Block[]] {
  const scores = claimScoresOf(plan);
  return [scores, claimReportOf(scores)];
}

function print([scores, report]: [object, Block[]], stop: Stop | null, { json }: EvalFlags): void {
  if (json) console.log(asJson({ stopped: stop?.reason ?? null, ...scores }));
  else if (isTerminal(process.stdout)) console.log(`\n${toTerminal(report, process.stdout)}\n`);
  else console.log(toMarkdown(report).trimEnd());
}

async function bytesOf(file: string): Promise<Buffer> {
  try {
    return file === "-" ? await readStdin() : readFileSync(file);
  } catch (error) {
    throw fileFailure(`read ${file}`, error);
  }
}

export async function evaluate(file: string, flags: EvalFlags): Promise<void> {
  const panels = new Map<string, object>([
    ["evidence", given({ size: flags.size })],
    ["panel", stockOf(flags)],
  ]);
  const councils = councilArms(flags.protocol ?? [], panels);
  const cases = sampled(parseCases(file, await bytesOf(file)), flags.seed, flags.sample);
  const isOfClaims = cases[0]?.kind === "claim";
  if (isOfClaims && (flags.protocol || flags.checker === false || flags.effort || flags.size))
    throw new Failure(
      `${file} is a file of claims, so no council sits. Choose only the checker, with --checker-model.`,
    );
  const stopping = new AbortController();
  const { signal } = stopping;
  if (!flags.dryRun) void askedToStop().then(() => stopping.abort());

  await withConnection(flags.dryRun ? "records" : "work", async (connection) => {
    if (!flags.quiet)
      tell(`Checking ${plural(cases.length, isOfClaims ? "claim" : "question")}…`, "dim");
    const options = {
      ...flags,
      models: modelsOf(flags),
      effort: effortOf(flags),
      onCollected: tellLeftOut,
    };
    const plan = await (isOfClaims
      ? planForClaims(connection, cases, options)
      : planFor(connection, cases, councils, options));
    const trials = plan.questions.flat();
    const sharedBudget = new SharedBudget(flags, trials);
    if (flags.dryRun)
      return console.log(
        flags.json ? asJson(forecastOf(plan)) : forecastInWords(plan, sharedBudget).join("\n"),
      );

    if (!flags.quiet) for (const line of forecastInWords(plan, sharedBudget)) tell(line, "dim");
    const progress = flags.quiet ? null : showProgress(plan);
    const stop = await runAll(plan.questions, {
      connection,
      sharedBudget,
      concurrency: flags.concurrency,
      deadline: Date.now() + (flags.stopAfter ?? Infinity) * 1000,
      signal,
      onAnswered: (question) => progress?.answered(question),
    }).finally(() => progress?.end());
    print(isOfClaims ? claimScores(plan) : await questionScores(connection, plan), stop, flags);
    if (!stop) return;
    tell(stopInWords(stop), "yellow");
    process.exitCode = stop.reason === "budget" || stop.reason === "time" ? 11 : 10;
  });
}
