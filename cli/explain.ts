import { SettingsError } from "../activities/models/config.ts";
import { CouncilError } from "../client/transport.ts";
import { Refusal } from "../core/refusal.ts";
import { printable } from "../core/text.ts";
import { DamagedBlock } from "../ledger/blocks.ts";
import { Failure } from "./failure.ts";

export function problemInWords({ code, message, problem }: CouncilError): string {
  if (code === "unreachable") return `${message} Start it, or mend COUNCIL_URL.`;
  // A file's error names it, and its place in the upload means nothing to anyone.
  const fields = problem.errors?.map(({ pointer, detail }) =>
    /^(\/files\/\d+)?$/.test(pointer)
      ? detail
      : `${pointer.slice(1).replaceAll("/", ".")}: ${detail}`,
  );
  return fields?.join("\n") || message;
}

/** Says why a command failed, and gives its exit code. Only a bug has a stack. */
export function explain(error: unknown): number {
  const isRefused = [Failure, Refusal, CouncilError].some((kind) => error instanceof kind);
  if (isRefused || error instanceof SettingsError || error instanceof DamagedBlock)
    console.error(
      printable(error instanceof CouncilError ? problemInWords(error) : (error as Error).message),
    );
  else console.error(error);
  return isRefused ? 2 : 1;
}
