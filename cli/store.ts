// The store that the settings name, opened in the operator's terms.
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { SettingsError } from "../activities/models/config.ts";
import { Ledger } from "../ledger/ledger.ts";
import { isPostgres, shownAddress } from "../ledger/sql/engine.ts";
import { Failure } from "./failure.ts";
import type { Settings } from "./settings.ts";

export function prepareFolder(dataDir: string): string {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    return realpathSync(dataDir);
  } catch (error) {
    throw new SettingsError(
      `The data folder cannot be used: ${(error as Error).message}. Set COUNCIL_DATA_DIR.`,
    );
  }
}

export function cannotOpen(address: string, error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return `The ledger ${shownAddress(address)} cannot be opened: ${message || code}.`;
}

/** With `mayCreate`, a store that is not there yet is made. */
export async function withStore<T>(
  { database, dataDir }: Settings,
  use: (ledger: Ledger) => Promise<T>,
  { mayCreate = false }: { mayCreate?: boolean } = {},
): Promise<T> {
  if (!isPostgres(database) && !existsSync(database)) {
    if (!mayCreate)
      throw new Failure(
        `There is no store at ${database}. Set COUNCIL_DATA_DIR, or COUNCIL_URL for a service.`,
      );
    prepareFolder(dataDir);
    console.error(`There was no store at ${database}, so one is made now.`);
  }
  const ledger = await Ledger.open(database).catch((error: unknown) => {
    throw new Failure(cannotOpen(database, error));
  });
  return use(ledger).finally(() => ledger.close());
}
