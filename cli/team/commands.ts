// The commands that fit Council into a team's ways. Each loads its own code, so that help is instant.
import type { Command } from "commander";
import { EXITS, printing, withExamples, withRequest } from "../councils/flags.ts";

export function teamCommands(program: Command): void {
  withExamples(program.command("login"), ["COUNCIL_URL=https://council.example.com council login"])
    .description("Sign in through your company's provider")
    .action(async () => (await import("./login.ts")).login());
  program
    .command("logout")
    .description("End that session")
    .action(async () => (await import("./login.ts")).logout());

  withExamples(printing(program.command("spend")), ["COUNCIL_WORKSPACE=legal council spend"])
    .description("Show the workspace's spend by month, model and person")
    .action(async (flags) => (await import("./spend.ts")).spend(flags));

  withExamples(printing(program.command("templates")), [
    "council templates",
    "council templates release-gate",
  ])
    .description("List the templates that a council can start from")
    .argument("[name]", "print this one, as a config file would have it")
    .action(async (name: string | undefined, flags) =>
      (await import("./templates.ts")).templates(name, flags),
    );

  withExamples(program.command("adr"), [
    "council adr docs/decisions",
    "council adr docs/decisions 3f2a 91c0",
  ])
    .description("Write or refresh a folder of numbered decision records, with an index")
    .argument("<folder>", "it is made if it is not there")
    .argument("[ids...]", "the councils to add; by default, all that are complete")
    .option("-t, --template <name>", "add only those of this template")
    .action(async (folder: string, ids: string[], flags) =>
      (await import("./adr.ts")).adr(folder, ids, flags),
    );

  const pullRequest = program
    .command("pull-request")
    .description("In a GitHub workflow: judge its pull request, with a comment and a check")
    .option("--question <text>", "by default, the template's")
    .option("-r, --request <file>", "a whole request in JSON or YAML; flags override it")
    .option("-t, --template <name>", "release-gate, unless there is a request file")
    .option("--expect <option>", "the ruling that passes the check", "accept")
    .option("--name <name>", "the check's. Each name has its own council and comment", "Council");
  withExamples(withRequest(pullRequest), ["council pull-request --max-cost 0.50"], EXITS).action(
    async (flags) => (await import("./pull-request.ts")).pullRequest(flags),
  );
}
