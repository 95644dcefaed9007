// The data folder, the signing key and the ledger, with each failure in the operator's terms.
import { accessSync, constants, mkdirSync, realpathSync } from "node:fs";
import { SettingsError } from "../activities/models/config.ts";
import { didsOf, type Keys } from "../ledger/keys.ts";
import { Ledger } from "../ledger/ledger.ts";
import { reindex } from "../ledger/reindex.ts";
import { shownAddress } from "../ledger/sql/engine.ts";
import { finishErasing } from "../ledger/withholding/erase.ts";
import type { Settings } from "./settings.ts";
import { DISK_FULL, storeFault } from "../ledger/sql/faults.ts";

/** Does something with the key file, and puts a failure in the operator's terms. */
export function withKeyFile<T>(file: string, use: (file: string) => T): T {
  try {
    return use(file);
  } catch (error) {
    throw new SettingsError(
      `The signing key ${file} cannot be used: ${(error as Error).message}. ` +
        "Restore it from a backup, or set COUNCIL_SIGNING_KEY_FILE.",
    );
  }
}

export function prepareFolder(dataDir: string, { isWritten = false } = {}): string {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    if (isWritten) accessSync(dataDir, constants.W_OK);
    return realpathSync(dataDir);
  } catch (error) {
    const { message, code = "" } = error as NodeJS.ErrnoException;
    const why = ["EACCES", "EROFS"].includes(code)
      ? `${dataDir} is read-only for this user`
      : message;
    throw new SettingsError(`The data folder cannot be used: ${why}. Set COUNCIL_DATA_DIR.`);
  }
}

export function cannotOpen(address: string, error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return `The ledger ${shownAddress(address)} cannot be opened: ${message || code}.${storeFault(error) === "full" ? ` ${DISK_FULL}` : ""}`;
}

/** For signing, so the keys must be the ledger's own. */
export async function openLedger(
  { database, keyFile }: Settings,
  keys: () => Keys,
): Promise<Ledger> {
  const ledger = await Ledger.open(database, keys).catch((error: unknown) => {
    throw new SettingsError(cannotOpen(database, error));
  });
  const others = await ledger.registerSigner(didsOf(keys()));
  if (others.length === 0) {
    await finishErasing(ledger.engine);
    await reindex(ledger);
    return ledger;
  }
  await ledger.close();
  throw new SettingsError(
    `This ledger is signed with another key than the one in ${keyFile}. Give every process the same file, as ` +
      `COUNCIL_SIGNING_KEY_FILE. If that key is lost, add this to the top of the new file:\n` +
      others.map((did) => `Retired: ${did}`).join("\n"),
  );
}
