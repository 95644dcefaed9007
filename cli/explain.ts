import { SettingsError } from "../activities/models/config.ts";
import { problemInWords } from "../client/shown/problems.ts";
import { CouncilError } from "../client/transport.ts";
import { Failure } from "../core/base/failure.ts";
import { Refusal } from "../core/base/refusal.ts";
import { printable } from "../core/base/text.ts";
import { DamagedBlock } from "../ledger/blocks.ts";
import { codeOf, DISK_FULL, storeFault } from "../ledger/sql/faults.ts";

/** Says why a command failed, and gives its exit code. Only a bug has a stack. */
export function explain(error: unknown): number {
  const isRefused = [Failure, Refusal, CouncilError].some((kind) => error instanceof kind);
  if (isRefused || error instanceof SettingsError || error instanceof DamagedBlock)
    console.error(
      printable(error instanceof CouncilError ? problemInWords(error) : (error as Error).message),
    );
  else if (storeFault(error) === "full" || codeOf(error) === "ENOSPC") console.error(DISK_FULL);
  else console.error(error);
  return isRefused ? 2 : 1;
}
