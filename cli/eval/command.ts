// Help loads this file, so it imports nothing heavy.
import { InvalidArgumentError, type Command } from "commander";
import type { Limits } from "../../eval/options.ts";
import {
  amount,
  listed,
  whole,
  withExamples,
  withModels,
  withPanel,
  type ModelFlags,
  type PanelFlags,
} from "../councils/flags.ts";

export interface EvalFlags extends ModelFlags, PanelFlags, Limits {
  protocol?: string[];
  sample?: number;
  seed: string;
  name: string;
  concurrency: number;
  stopAfter?: number;
  allowSecrets?: boolean;
  dryRun?: boolean;
  json?: boolean;
  quiet?: boolean;
}

function positive(text: string): number {
  if (whole(text) > 0) return whole(text);
  throw new InvalidArgumentError("It must be 1 or more.");
}

function word(text: string): string {
  if (/^[\w.-]{1,100}$/.test(text)) return text;
  throw new InvalidArgumentError("It must be one word, such as second-try.");
}

export function evalCommand(program: Command): void {
  const command = program
    .command("eval")
    .summary("Score councils against one call, on questions with known answers")
    .description(
      "Score councils against one call, and against a plain majority of as many calls as they make. " +
        "Or score the checks of claims. " +
        "The same command again goes on from where it stopped.",
    )
    .argument(
      "<file>",
      "JSON Lines or a JSON list: questions with their answers, or claims with their passages and labels",
    )
    .option("--sample <n>", "take so many of the questions, at random", positive)
    .option("--seed <text>", "decides the sample, and its order", "1")
    .option("--name <word>", "under another name, all is asked afresh", word, "default")
    .option("--concurrency <n>", "questions at once", positive, 4)
    .option("--allow-secrets", "also send files that look like secrets")
    .option("--dry-run", "check the file, print the estimate, and spend nothing")
    .optionsGroup("Panel:")
    .option(
      "-p, --protocol <names>",
      "any of evidence (the default), panel, vote, four-voice",
      listed,
    );
  withModels(withPanel(command))
    .optionsGroup("Limits, for all its councils together:")
    .option("--max-cost <usd>", "money; by default, what one council may spend", amount)
    .option("--max-model-calls <n>", "requests to models", whole)
    .option("--max-tokens <n>", "input and output", whole)
    .option("--stop-after <seconds>", "begin no further question after this long", amount)
    .optionsGroup("Output:")
    .option("--json", "print the scores, and each council's answer, as JSON")
    .option("-q, --quiet", "show no progress");
  withExamples(
    command,
    [
      "council eval decisions.jsonl --dry-run",
      "council eval claims.json --checker-model gpt-6-luna",
      "council eval decisions.jsonl -p evidence,four-voice --sample 50 --max-cost 2",
    ],
    "\nExits 0 finished, 10 paused or a model failed, 11 out of budget or time, and 2 if refused.",
  ).action(async (file: string, flags: EvalFlags) =>
    (await import("./evaluate.ts")).evaluate(file, flags),
  );
}
