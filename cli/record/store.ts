// This machine's own store, read with no service running.
import { existsSync } from "node:fs";
import { didsOf, readKeys } from "../../ledger/keys.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { verifyStore, type StoreVerification } from "../../ledger/verify/store.ts";
import type { Trust } from "../../ledger/verify/trust.ts";
import { Failure } from "../failure.ts";
import { withKeyFile } from "../keys.ts";
import { readSettings, type Settings } from "../settings.ts";

export async function withStore<T>(
  { ledgerFile }: Settings,
  use: (ledger: Ledger) => Promise<T>,
): Promise<T> {
  if (!existsSync(ledgerFile)) {
    throw new Failure(
      `There is no store at ${ledgerFile}. Set COUNCIL_DATA_DIR, or COUNCIL_URL for a service.`,
    );
  }
  const ledger = await Ledger.open(ledgerFile).catch((error: unknown) => {
    throw new Failure(`The store ${ledgerFile} cannot be opened: ${(error as Error).message}`);
  });
  return use(ledger).finally(() => ledger.close());
}

/** With no key given, it trusts those of the key file. */
export function verifyOwnStore(trust: Trust): Promise<[StoreVerification, keys: string[]]> {
  const settings = readSettings(process.env);
  const { keyFile } = settings;
  const keys =
    trust.keys.length > 0 || !existsSync(keyFile)
      ? trust.keys
      : didsOf(withKeyFile(keyFile, readKeys));
  return withStore(settings, async (ledger) => [await verifyStore(ledger, { keys }), keys]);
}
