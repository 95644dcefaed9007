// The store that the settings name, opened in the operator's terms.
import { existsSync } from "node:fs";
import { Failure } from "../core/base/failure.ts";
import { Ledger } from "../ledger/ledger.ts";
import { isPostgres } from "../ledger/sql/engine.ts";
import type { Settings } from "../service/settings.ts";
import { cannotOpen, prepareFolder } from "../service/storage.ts";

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
