// The operator's commands, which work on the store itself. Each loads its own code, so that help is instant.
import type { Command } from "commander";
import { repeated, withExamples } from "../councils/flags.ts";

interface Printing {
  json?: boolean;
}

const apiKeys = () => import("./api-keys.ts");
const upkeep = () => import("./upkeep.ts");

export function operatorCommands(program: Command): void {
  const printing = (
    parent: Command,
    usage: string,
    description: string,
    isDefault = false,
  ): Command =>
    parent
      .command(usage, { isDefault })
      .description(description)
      .option("--json", "print the result as JSON");

  const keys = withExamples(program.command("keys"), [
    "council keys add ci --roles run",
    "council keys revoke ci",
    "council keys rotate",
  ]).description("Manage API keys, and the key that signs receipts");
  printing(
    keys,
    "add <name>",
    "Make an API key, and print it once. From then on every caller needs one",
  )
    .requiredOption("--roles <roles>", "any of read, run and approve, with commas between")
    .option(
      "--workspace <name>",
      "by default, default. May be repeated, and name=read gives other roles there",
      repeated,
    )
    .action(async (name: string, options) => (await apiKeys()).add(name, options));
  printing(keys, "list", "List the API keys").action(async (options) =>
    (await apiKeys()).list(options),
  );
  printing(keys, "revoke <name>", "Revoke an API key, at once").action(
    async (name: string, options) => (await apiKeys()).revoke(name, options),
  );
  const SIGNING = {
    show: "List the public signing keys, the current one first",
    rotate: "Sign with a new key from now on. Earlier receipts stay good under the old one",
  } as const;
  for (const action of ["show", "rotate"] as const) {
    printing(keys, action, SIGNING[action], action === "show").action(
      async ({ json = false }: Printing) => (await import("../keys.ts")).keys(action, json),
    );
  }

  withExamples(program.command("checkpoint"), [
    "council checkpoint --entries > 2027-03.checkpoint",
    "council checkpoint --key",
  ])
    .description("Print the log's latest witnessed checkpoint, for a later audit of the store")
    .option("--entries", "and each entry under it, so that an audit can name any council")
    .option("--key", "print the log's key, for a witness, in its place")
    .option("--restart", "go on as a new log, as after a restore from an older backup")
    .action(async (flags) => (await import("./checkpoint.ts")).checkpoint(flags));
  printing(
    program,
    "recover",
    "Restart every unfinished council from the ledger, as after the loss of Temporal's data",
  ).action(async (options) => (await upkeep()).recover(options));
  printing(
    program,
    "purge [id]",
    "Delete one whole council for good, and the blocks that only it uses",
  )
    .option("--yes", "do not ask first")
    .option("--orphans", "in place of a council, delete the blocks that none uses")
    .action(async (id: string | undefined, options) => (await upkeep()).purge(id, options));
  printing(
    program,
    "backup <file>",
    "Copy the store, as of one moment, to a new SQLite file. The service may be running",
  ).action(async (file: string, options) => (await upkeep()).backup(file, options));
  printing(
    program,
    "restore <file>",
    "Copy a backup into an empty store, SQLite or PostgreSQL",
  ).action(async (file: string, options) => (await upkeep()).restore(file, options));
}
