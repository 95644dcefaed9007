// The commands that read and check a record. Each loads its own code, so that help is instant.
import { Command, InvalidArgumentError, Option } from "commander";
import { listed, repeated, withExamples } from "../councils/flags.ts";

export interface Trusting {
  key?: string[];
  head?: string;
  json?: boolean;
}

export interface Verifying extends Trusting {
  store?: boolean;
  witness?: string[];
  timestampRoot?: string[];
  checkpoint?: string;
  item?: string[];
  salt?: string[];
}

function revision(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a revision's number, from 1.");
}

const trusting = (command: Command): Command =>
  command
    .option("--key <did>", "a public key to trust; may be repeated", (did, earlier?: string[]) => [
      ...(earlier ?? []),
      did,
    ])
    .option("--head <cid>", "the manifest_id that the head must have");

const reading = () => import("./reading.ts");

export function recordCommands(program: Command): void {
  const reader = (name: string, description: string, example: string): Command =>
    withExamples(trusting(program.command(name)), [`council ${name} ${example}`])
      .description(description)
      .argument("<council>", "a council's id or its beginning, or a bundle file");

  reader("show", "Show a council", "3f2a --json")
    .option("--revision <n>", "an earlier revision", revision)
    .option("--json", "print the manifest as JSON")
    .action(async (target: string, options) => (await reading()).show(target, options));

  reader("log", "List a council's revisions", "council.car")
    .option("--json", "print them as JSON")
    .action(async (target: string, options) => (await reading()).log(target, options));

  reader("diff", "Show what changed between two revisions", "3f2a 2 5")
    .argument("[from]", "by default, the one before the head", revision)
    .argument("[to]", "by default, the head", revision)
    .option("--json", "print the changes as JSON")
    .action(async (target: string, from?: number, to?: number, options?: Trusting) =>
      (await reading()).diff(target, { ...options, from, to }),
    );

  reader("report", "Print a council's report", "3f2a --format adr > 0007-queue.md")
    .addOption(
      new Option("--format <format>", "its form")
        .choices(["markdown", "adr", "html", "json"])
        .default("markdown"),
    )
    .option("--rounds", "add each seat's turns", false)
    .option("--revision <n>", "as of an earlier revision", revision)
    .action(async (target: string, options) => (await reading()).report(target, options));

  withExamples(program.command("export"), [
    "council export 3f2a -o council.car",
    'council export 3f2a --withhold E2 --reason "Legal privilege"',
  ])
    .description("Write a council's whole record, with its receipts, to one file")
    .argument("<id>", "a council's id, or its beginning")
    .option("-o, --output <file>", "by default ID.car; - for standard output")
    .option(
      "--withhold <items>",
      "leave these out, with all that holds, cites or repeats them",
      listed,
    )
    .option("--reason <text>", "why, for the signed statement")
    .option("--all-written", "also leave out all that any model wrote after seeing them")
    .option("--proof", "have even a council of format 1 carry its proof from the log")
    .option("--json", "print where it went as JSON")
    .action(async (id: string, options) => (await import("./export.ts")).exportBundle(id, options));

  withExamples(program.command("erase"), ['council erase 3f2a E2 --reason "Erasure request 114"'])
    .description("Delete one item from a complete or archived council, for good")
    .argument("<id>", "a council's id, or its beginning")
    .argument("<item>", "such as E2")
    .requiredOption("--reason <text>", "why, for the annex")
    .option("--all-written", "also delete all that any model wrote after seeing it")
    .option("--yes", "do not ask first")
    .option("--json", "print what went as JSON")
    .action(async (id: string, item: string, options) =>
      (await import("./erase.ts")).erase(id, item, options),
    );

  withExamples(trusting(program.command("verify")), [
    "council verify council.car --key did:key:z6Mk…",
    "council verify council.car --key did:key:z6Mk… --witness witness.example+1a2b3c4d+BN… --timestamp-root root.pem",
    "council verify --store --checkpoint 2027-03.checkpoint",
  ])
    .description("Check a bundle offline. Exits 0 sound, 1 faulty, 3 intact but not fully checked")
    .argument("[council]", "a bundle file, or a council's id")
    .option("--witness <key>", "a witness that must have seen it; may be repeated", repeated)
    .option(
      "--timestamp-root <file>",
      "a root in PEM that it must be stamped under; may be repeated",
      repeated,
    )
    .option(
      "--item <id=file>",
      "an item that was handed over, to be shown to be the one; may be repeated",
      repeated,
    )
    .option("--salt <salt>", "of such an item that is sealed; may be repeated", repeated)
    .option(
      "--checkpoint <file>",
      "with --store: one that was kept, which the log must still agree with",
    )
    .option("--store", "check every council in this machine's store, in place of a file")
    .option("--json", "print the result as JSON")
    .action(async (file: string | undefined, options) =>
      (await import("./verify.ts")).verifyCommand(file, options),
    );
}
