// The commands that run councils. Each loads its own code, so that help is instant.
import { InvalidArgumentError, Option, type Command } from "commander";
import type { Status } from "../../client/types.ts";
import {
  EXITS,
  listed,
  noted,
  onCouncil,
  printing,
  whole,
  withEvidence,
  withExamples,
  withLimits,
  withModels,
  withOutput,
  withRequest,
} from "./flags.ts";

const STATUSES: Status[] = ["draft", "in_progress", "blocked", "exhausted", "complete"];

function statuses(text: string, earlier?: string[]): string[] {
  const all = listed(text, earlier);
  if (all.every((one) => STATUSES.includes(one as Status))) return all;
  throw new InvalidArgumentError(`Each must be one of ${STATUSES.join(", ")}.`);
}

const acts = () => import("./acts.ts");

function askCommand(program: Command): void {
  const ask = program
    .command("ask")
    .summary("Put a question to a council, and print its report")
    .description("Put a question to a council, and print its report. It needs no running service.")
    .argument("[question]", "with none, it is asked for, or read from standard input")
    .usage('"question" [options]')
    .option("-r, --request <file>", "a whole request in JSON or YAML; flags override it")
    .option("-t, --template <name>", "start from one of `council templates`")
    .option("--dry-run", "print the estimate, and spend nothing");
  withRequest(ask)
    .option("--reference <text>", "your own ticket or commit")
    .option("--follows <id>", "a complete council that this one follows")
    .option("--supersedes", "take that council's place, once this one is complete")
    .option("--include-previous-verdict", "show that council's verdict to this one")
    .option("--idempotency-key <key>", "the same command again finds the same council");
  withExamples(
    withOutput(ask),
    [
      'council ask "Should we replace the queue?" -e notes.md -e reports/ --max-cost 0.50',
      'council ask "Which store?" -o Postgres -o SQLite --fact bench.csv --dry-run',
      'council ask "How should we price it?" --triad product --show-rounds',
      'git diff main | council ask "Is this safe to ship?" -p vote --expect accept',
      "council ask -r decision.yaml > ruling.md",
    ],
    EXITS,
  ).action(async (question: string | undefined, flags) =>
    (await import("./ask.ts")).ask(question, flags),
  );
}

export function councilCommands(program: Command): void {
  const on = (name: string, summary: string): Command => onCouncil(program, name, summary);

  askCommand(program);

  const list = printing(program.command("list"))
    .description("List councils, with those that need a person first")
    .argument("[words...]", "in the question, the options, the ruling, the dissent or an outcome")
    .option("--status <statuses>", "such as blocked,exhausted", statuses)
    .option("--reference <text>", "exactly this reference")
    .option("--due", "the decisions that are due for review")
    .option("--archived", "the archived ones, in place of the rest")
    .option("-n, --limit <n>", "how many", whole, 20);
  withExamples(list, ["council list", "council list queue --status complete --json"]).action(
    async (words: string[], flags) => (await import("./list.ts")).list(words, flags),
  );

  withExamples(
    withOutput(on("watch", "Follow a council to its next rest. Ctrl-C does not pause it")),
    ["council watch 3f2a"],
    EXITS,
  ).action(async (id: string, flags) => (await acts()).watch(id, flags));

  const resume = noted(on("resume", "Go on from a stop, or start a draft"))
    .option("--answer <text>", "to the council's question, or after a denial")
    .option("--question <text>", "a reworded question, which starts the rounds again")
    .option("--accept-risk", "go on without the missing evidence, or end a deadlock")
    .option("--rule-again", "have the ruling written again, to answer a late comment")
    .addOption(new Option("--let-stand", "leave a late comment unanswered").conflicts("ruleAgain"));
  withExamples(
    withOutput(withModels(withLimits(resume, "Limits, as new totals:"))),
    [
      "council resume 3f2a --max-cost 1.00",
      'council resume 3f2a --accept-risk --note "No load test before March"',
    ],
    EXITS,
  ).action(async (id: string, flags) => (await acts()).resume(id, flags));

  withExamples(printing(on("comment", "Object, or add context. The ruling answers it")), [
    'council comment 3f2a "The contract ends in March, not in June"',
  ])
    .argument("<text>", "what you have to say")
    .action(async (id: string, text: string, flags) => (await acts()).comment(id, text, flags));

  const deciding = (name: string, summary: string): Command =>
    noted(on(name, summary)).argument("[approval]", "such as A1; by default, the pending one");
  withExamples(
    withOutput(deciding("approve", "Approve a proposed panel or ruling, and go on")),
    ['council approve 3f2a A1 --note "Agreed at the review"'],
    EXITS,
  ).action(async (id: string, approval: string | undefined, flags) =>
    (await acts()).approve(id, approval, flags),
  );
  withExamples(printing(deciding("deny", "Deny a proposed panel or ruling")), [
    'council deny 3f2a A1 --note "It ignores the freeze"',
  ]).action(async (id: string, approval: string | undefined, flags) =>
    (await acts()).deny(id, approval, flags),
  );

  const evidence = printing(
    noted(on("evidence", "List a council's or a bundle's evidence, or change a council's")),
  )
    .argument("[path...]", "files or folders to add")
    .option("--remove <items>", "such as E2,E5", listed)
    .option("--replace", "a file takes the place of the one of its name")
    .option("--show <citation>", "print an item or a passage, such as E2.7")
    .option("--revision <n>", "as of an earlier revision", whole);
  withExamples(withEvidence(evidence), [
    "council evidence 3f2a",
    "council evidence 3f2a --fact load-test.csv --remove E2",
    "council evidence 3f2a plan.md --replace",
    "council evidence 3f2a --show E1.4",
  ]).action(async (id: string, paths: string[], flags) =>
    (await import("./evidence.ts")).evidence(id, paths, flags),
  );

  const PLAIN = {
    pause: "Bar new calls. Replies in flight are kept",
    archive: "Give up a council for good. Its record stays",
  } as const;
  for (const name of ["pause", "archive"] as const) {
    withExamples(printing(noted(on(name, PLAIN[name]))), [`council ${name} 3f2a`]).action(
      async (id: string, flags) => (await acts()).halt(name, id, flags),
    );
  }
}
