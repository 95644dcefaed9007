import { readFileSync } from "node:fs";
import pLimit from "p-limit";
import { fileFailure } from "../../core/base/failure.ts";
import { plural } from "../../core/base/text.ts";
import { toMarkdown } from "../../core/wording/markdown.ts";
import { councilArms } from "../../eval/arms.ts";
import { SharedBudget } from "../../eval/budget.ts";
import { parseCases, sampled } from "../../eval/cases.ts";
import { planFor, type Plan } from "../../eval/plan.ts";
import { reportOf } from "../../eval/report.ts";
import { runAll, type Stop } from "../../eval/run.ts";
import { scoresOf } from "../../eval/score.ts";
import { callsOf } from "../../eval/trial.ts";
import { withConnection, type Connection } from "../connection.ts";
import { given, modelsOf, stockOf } from "../councils/flags.ts";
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

async function print(
  connection: Connection,
  plan: Plan,
  stop: Stop | null,
  { json }: EvalFlags,
): Promise<void> {
  const calls = await pLimit(4).map(
    plan.questions.flat(),
    async (trial) => [trial, await connection.use((client) => callsOf(client, trial))] as const,
  );
  const scores = scoresOf(plan, new Map(calls));
  if (json) console.log(asJson({ stopped: stop?.reason ?? null, ...scores }));
  else if (isTerminal(process.stdout))
    console.log(`\n${toTerminal(reportOf(scores), process.stdout)}\n`);
  else console.log(toMarkdown(reportOf(scores)).trimEnd());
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
  const stopping = new AbortController();
  const { signal } = stopping;
  if (!flags.dryRun) void askedToStop().then(() => stopping.abort());

  await withConnection(flags.dryRun ? "records" : "work", async (connection) => {
    if (!flags.quiet) tell(`Checking ${plural(cases.length, "question")}…`, "dim");
    const plan = await planFor(connection, cases, councils, {
      ...flags,
      models: modelsOf(flags),
      onCollected: tellLeftOut,
    });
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
    await print(connection, plan, stop, flags);
    if (!stop) return;
    tell(stopInWords(stop), "yellow");
    process.exitCode = stop.reason === "budget" || stop.reason === "time" ? 11 : 10;
  });
}
