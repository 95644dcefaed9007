import { createInterface } from "node:readline/promises";
import { Failure } from "../../core/base/failure.ts";

/** For a deletion. It throws unless the person says yes. */
export async function confirm(what: string, question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Failure(`${what} cannot be undone. Add --yes to go ahead.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new Failure("Nothing was deleted.");
}
