// The commands for a decision's life after its ruling. Each loads its own code, so that help is instant.
import { Argument, type Command } from "commander";
import {
  EXITS,
  noted,
  onCouncil,
  printing,
  withExamples,
  withOutput,
  withRequest,
} from "../councils/flags.ts";

const annex = () => import("./annex.ts");

export function lifeCommands(program: Command): void {
  const on = (name: string, summary: string): Command => onCouncil(program, name, summary);

  withExamples(printing(noted(on("outcome", "Record how a decision turned out"))), [
    'council outcome 3f2a wrong --right-option Keep --note "The backlog doubled"',
  ])
    .addArgument(new Argument("<result>").choices(["right", "wrong", "mixed"]))
    .option("--right-option <option>", "what would have been right")
    .action(async (id: string, result, flags) => (await annex()).outcome(id, result, flags));

  withExamples(printing(noted(on("review", "Set when a decision is due for review"))), [
    "council review 3f2a 2027-06-30",
    'council review 3f2a never --note "The service was retired"',
  ])
    .argument("<when>", "a date, a time with its zone, or never")
    .option("--callback-url <url>", "gets a webhook when it falls due")
    .action(async (id: string, when: string, flags) => (await annex()).review(id, when, flags));

  withExamples(printing(on("note", "Add a note to a complete council")), [
    'council note 3f2a "Rolled out to all regions"',
  ])
    .argument("<text>", "the note")
    .action(async (id: string, text: string, flags) => (await annex()).note(id, text, flags));

  const reopen = on("reopen", "Put a decision's question again, with whatever is new")
    .option("--question <text>", "a reworded question")
    .option("--no-supersedes", "leave the earlier decision standing")
    .option("--include-previous-verdict", "show the earlier verdict to the new council")
    .option("--idempotency-key <key>", "the same command again finds the same council");
  withExamples(
    withOutput(withRequest(reopen)),
    ["council reopen 3f2a --fact incident-review.md"],
    EXITS,
  ).action(async (id: string, flags) => (await import("./reopen.ts")).reopen(id, flags));

  withExamples(printing(program.command("track-record")), [
    "council track-record",
    "council track-record --export > cases.jsonl",
  ])
    .description("Set outcomes against the confidence that was stated")
    .option("--export", "print the decisions as a file for `council eval`")
    .action(async (flags) => (await import("./track-record.ts")).trackRecord(flags));
}
