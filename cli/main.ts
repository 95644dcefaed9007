#!/usr/bin/env node
// Each command loads its own code, so that help is instant.
import { Command, InvalidArgumentError } from "commander";
import { VERSION } from "../service/version.ts";
import { councilCommands } from "./councils/commands.ts";
import { withExamples } from "./councils/flags.ts";
import { evalCommand } from "./eval/command.ts";
import { lifeCommands } from "./life/commands.ts";
import { operatorCommands } from "./operator/commands.ts";
import { recordCommands } from "./record/commands.ts";
import { teamCommands } from "./team/commands.ts";

const upTo =
  (most: number) =>
  (text: string): number => {
    if (!/^\d+$/.test(text) || Number(text) > most) {
      throw new InvalidArgumentError(`It must be a whole number up to ${most}.`);
    }
    return Number(text);
  };

const program = new Command("council")
  .description(
    "Put a hard decision to a panel of model personas, and keep a record that can be checked.",
  )
  .version(VERSION)
  .showHelpAfterError("Add --help for the flags, and examples.")
  .configureHelp({ subcommandTerm: (command) => command.name() })
  // 1 is for a record that is faulty, so a command that cannot be understood must not give it.
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

councilCommands(program.commandsGroup("Councils:"));
evalCommand(program);
lifeCommands(program.commandsGroup("After the ruling:"));
recordCommands(program.commandsGroup("Records:"));
teamCommands(program.commandsGroup("Teams:"));
program.commandsGroup("Services:");

const ROLES = {
  serve: "Run the API, the web app and the worker in one process",
  api: "Run the API alone",
  worker: "Run a worker alone",
} as const;

for (const role of ["serve", "api", "worker"] as const) {
  program
    .command(role)
    .description(ROLES[role])
    .action(async () => (await import("./serve.ts")).serve(role));
}

withExamples(program.command("mcp"), [
  "council mcp --print-config",
  "council mcp --root ~/work/shop",
])
  .description("Serve agents over MCP, on standard input and output")
  .option("--root <folder>", "the only folder whose files an agent may send; by default this one")
  .option("--print-config", "print a client's set-up, with this terminal's keys and settings")
  .action(async ({ root, printConfig }: { root?: string; printConfig?: boolean }) =>
    printConfig
      ? (await import("./mcp/set-up.ts")).printSetUp(root)
      : (await import("./mcp/serve.ts")).mcp(root),
  );

program
  .command("rehearsal")
  .description("Serve the rehearsal model, a stand-in that costs nothing and means nothing")
  .option("--port <number>", "the port on 127.0.0.1; 0 takes a free one", upTo(65_535), 8788)
  .option("--delay <milliseconds>", "how long each reply takes", upTo(3_600_000), 0)
  .action(async ({ port, delay }: { port: number; delay: number }) =>
    (await import("./rehearsal.ts")).rehearsal(port, delay),
  );

program
  .commandsGroup("Upkeep:")
  .command("doctor")
  .description("Check Temporal, the store and each model, and say what to mend")
  .option(
    "--live",
    "also run a tiny council on each model, to check its schemas, its cache and its context",
  )
  .option("--json", "print the findings as JSON")
  .action(async (flags: { json?: boolean; live?: boolean }) =>
    (await import("./doctor/doctor.ts")).doctor(flags),
  );

operatorCommands(program);
withExamples(program.helpCommand("help [command]", "Show a command's flags, and examples"), [
  'council ask "Should we replace the queue?" -e notes.md --max-cost 0.50',
  "council ask --help",
  "council serve",
]);

// Whoever reads the output, such as `head`, may have seen enough.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  // Temporal's runtime, once it is installed, keeps a process alive until a connection has closed.
  process.exit((await import("./explain.ts")).explain(error));
}
