// The flags that several commands share. Help loads this file, so it imports nothing heavy.
import { InvalidArgumentError, Option, type Command } from "commander";
import type { Budget, CreateRequest } from "../../client/types.ts";

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const listed = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(",").flatMap((one) => one.trim() || []),
];

export function whole(text: string): number {
  if (/^\d{1,12}$|^\d{1,3}([,_]\d{3}){1,3}$/.test(text)) return Number(text.replace(/\D/g, ""));
  throw new InvalidArgumentError("It must be a whole number.");
}

export function amount(text: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text.replace("$", ""));
  throw new InvalidArgumentError("It must be a number with no unit, such as 90 or 0.50.");
}

export const LIMIT_FLAGS: Record<keyof Budget, [flag: string, unit: string, what: string]> = {
  max_cost_usd: ["--max-cost", "usd", "money"],
  max_model_calls: ["--max-model-calls", "n", "requests to models, with retries and repairs"],
  max_tokens: ["--max-tokens", "n", "input and output"],
  max_seconds: ["--max-seconds", "seconds", "time at work"],
  max_rounds: ["--max-rounds", "n", "rounds of the panel"],
  max_tool_calls: ["--max-tool-calls", "n", "look-ups in a large pack"],
  max_attempts: ["--max-attempts", "n", "full votes, in the vote protocol"],
};

const limitOptions = (): [string, Option][] =>
  Object.entries(LIMIT_FLAGS).map(([limit, [flag, unit, what]]) => [
    limit,
    new Option(`${flag} <${unit}>`, what).argParser(unit === "n" ? whole : amount),
  ]);

export function withLimits(command: Command, title: string): Command {
  command.optionsGroup(title);
  for (const [, option] of limitOptions()) command.addOption(option);
  return command;
}

/** Without the fields that were not given, so that it can be spread over others. */
export const given = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;

export const budgetOf = (flags: object): Budget =>
  given(
    Object.fromEntries(
      limitOptions().map(([limit, option]) => [limit, Reflect.get(flags, option.attributeName())]),
    ),
  );

export interface PanelFlags {
  size?: number;
  members?: string[];
  triad?: string;
  profile?: string;
  full?: boolean;
  mode?: string;
  effort?: CreateRequest["effort"];
  checker?: boolean;
  reading?: CreateRequest["reading"];
}

export const withPanel = (command: Command): Command =>
  command
    .option("--size <n>", "the seats of an evidence council, from 3 to 7", whole)
    .addOption(
      new Option("--effort <effort>", "how much an evidence council may write").choices([
        "brief",
        "thorough",
      ]),
    )
    .addOption(
      new Option(
        "--reading <how>",
        "whole reads every passage of evidence that does not fit",
      ).choices(["index", "whole"]),
    )
    .option("--no-checker", "leave claims to code's check of figures and quotations")
    .option("--members <names>", "for panel, such as ada,feynman,socrates", listed)
    .option("--triad <name>", "for panel, such as risk or shipping")
    .option("--profile <name>", "for panel, such as execution-lean")
    .option("--full", "for panel: seat the whole profile")
    .option("--mode <mode>", "for panel, cheaper: single or local_cross_exam");

export const effortOf = ({
  effort,
  checker,
  reading,
}: PanelFlags): Pick<CreateRequest, "effort" | "use_checker" | "reading"> =>
  given({ effort, reading, use_checker: checker === false ? false : undefined });

/** The settings of the panel protocol. */
export const stockOf = ({
  members,
  triad,
  profile,
  full,
  mode,
}: PanelFlags): Omit<PanelFlags, "effort" | "checker" | "reading"> =>
  given({ members, triad, profile, full, mode });

export interface ModelFlags {
  model?: string;
  seatModels?: string[];
  controllerModel?: string;
  checkerModel?: string;
  fallbackModels?: string[];
}

export const withModels = (command: Command): Command =>
  command
    .optionsGroup("Models:")
    .option("--model <name>", "for every turn; rehearsal is a free stand-in")
    .option("--seat-models <names>", "given to the seats in turn", listed)
    .option("--controller-model <name>", "for the panel and the ruling")
    .option("--checker-model <name>", "for checking claims; by default the controller's")
    .option("--fallback-models <names>", "tried when a model fails", listed);

export const modelsOf = (flags: ModelFlags): NonNullable<CreateRequest["models"]> =>
  given({
    default: flags.model,
    seats: flags.seatModels,
    controller: flags.controllerModel,
    checker: flags.checkerModel,
    fallback: flags.fallbackModels,
  });

export interface EvidenceFlags {
  evidence?: string[];
  fact?: string[];
  assumption?: string[];
  disputed?: string[];
  missing?: string[];
  label?: string;
  asOf?: string;
  encoding?: string;
  sealed?: boolean;
  allowSecrets?: boolean;
}

export const withEvidence = (command: Command): Command =>
  command
    .optionsGroup("Evidence:")
    .option("-e, --evidence <path...>", "files or folders; - for standard input")
    .option("--fact <path...>", "the same, labelled as fact")
    .option("--assumption <path...>", "the same, labelled as assumption")
    .option("--disputed <path...>", "the same, labelled as disputed")
    .option("--missing <text>", "name a gap in the evidence; may be repeated", repeated)
    .addOption(
      new Option("--label <label>", "for all of -e").choices(["fact", "assumption", "disputed"]),
    )
    .option("--as-of <date>", "when the files were true")
    .option("--encoding <name>", "of text that does not declare its own, such as shift_jis")
    .option("--sealed", "salt them, so that if one is withheld, no guess at it can be confirmed")
    .option("--allow-secrets", "also send files that look like secrets");

/** All that a new council can be given, but for its question and what it follows. */
export function withRequest(command: Command): Command {
  command
    .optionsGroup("Brief:")
    .option("-o, --option <text>", "a course to choose; repeat it for each", repeated)
    .option("--criterion <text>", "what success is; may be repeated", repeated)
    .option("--constraint <text>", "what any option must respect; may be repeated", repeated)
    .option("--authority <text>", "what the council may not decide")
    .option("--required-output <text>", "what the ruling must include");
  withEvidence(command)
    .optionsGroup("Panel:")
    .option("-p, --protocol <name>", "evidence (the default), panel, vote or four-voice");
  return withLimits(withModels(withPanel(command)), "Limits:")
    .optionsGroup("To add to a list of a file, a template or an earlier council:")
    .option("--add-option <text>", "one more option", repeated)
    .option("--add-criterion <text>", "one more criterion", repeated)
    .option("--add-constraint <text>", "one more constraint", repeated)
    .option("--add-approval <what>", "one more approval", listed)
    .optionsGroup("Oversight:")
    .option("--require-approval <what>", "any of panel, ruling, unsupported and budget", listed)
    .option("--review-at <date>", "when the decision is due for review");
}

export interface OutputFlags {
  expect?: string;
  showRounds?: boolean;
  format?: "markdown" | "adr" | "html";
  json?: boolean;
  quiet?: boolean;
  input?: boolean;
}

export const withOutput = (command: Command): Command =>
  command
    .optionsGroup("Output:")
    .option("--expect <option>", "exit 12 unless the ruling is this; in a vote, accept or reject")
    .option("--show-rounds", "add each seat's turns to the report")
    .addOption(new Option("--format <format>", "the report's").choices(["markdown", "adr", "html"]))
    .addOption(
      new Option("--json", "print the manifest in place of the report").conflicts("format"),
    )
    .option("-q, --quiet", "show no progress")
    .option("--no-input", "never ask; at a stop, print how to go on");

export const EXITS = `
Exits 0 complete, 10 blocked or paused, 11 out of budget, 12 not the --expect option,
and 2 for a command that was refused.`;

export const onCouncil = (program: Command, name: string, summary: string): Command =>
  program.command(name).description(summary).argument("<id>", "a council's id, or its beginning");

export const noted = (command: Command): Command =>
  command.option("--note <text>", "why, for the record");

export const printing = (command: Command): Command => command.option("--json", "print it as JSON");

export const withExamples = (command: Command, examples: string[], after = ""): Command =>
  command.addHelpText(
    "after",
    `\nExamples:\n${examples.map((one) => `  ${one}\n`).join("")}${after}`.trimEnd(),
  );
