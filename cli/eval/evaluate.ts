import pLimit from "p-limit";
import { toMarkdown } from "../../core/report/markdown.ts";
import { plural } from "../../core/text.ts";
import { withConnection, type Connection } from "../connection.ts";
import { limitFlags } from "../councils/hints.ts";
import { askedToStop } from "../signals.ts";
import { toTerminal } from "../terminal/report.ts";
import { asJson, isTerminal, tell } from "../terminal/style.ts";
import { councilArms } from "./arms.ts";
import { readCases, sampled } from "./cases.ts";
import type { EvalFlags } from "./command.ts";
import { planFor, type Plan } from "./plan.ts";
import { outlookInWords, outlookOf, showProgress } from "./progress.ts";
import { Purse } from "./purse.ts";
import { reportOf } from "./report.ts";
import { runAll, type Stop } from "./run.ts";
import { scoresOf } from "./score.ts";
import { callsOf } from "./trial.ts";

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

export async function evaluate(file: string, flags: EvalFlags): Promise<void> {
  const councils = councilArms(flags);
  const cases = sampled(await readCases(file), flags.seed, flags.sample);
  const stopping = new AbortController();
  const { signal } = stopping;
  if (!flags.dryRun) void askedToStop().then(() => stopping.abort());

  await withConnection(flags.dryRun ? "records" : "work", async (connection) => {
    if (!flags.quiet) tell(`Checking ${plural(cases.length, "question")}…`, "dim");
    const plan = await planFor(connection, cases, councils, flags);
    const trials = plan.questions.flat();
    const purse = new Purse(flags, trials);
    if (flags.dryRun)
      return console.log(
        flags.json ? asJson(outlookOf(plan)) : outlookInWords(plan, purse).join("\n"),
      );

    if (!flags.quiet) for (const line of outlookInWords(plan, purse)) tell(line, "dim");
    const progress = flags.quiet ? null : showProgress(plan);
    const stop = await runAll(plan.questions, {
      connection,
      purse,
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
