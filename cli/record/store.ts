// This machine's own store, read with no service running.
import { existsSync } from "node:fs";
import { didsOf, readKeys } from "../../ledger/keys.ts";
import { verifyStore, type StoreVerification } from "../../ledger/verify/store.ts";
import type { Trust } from "../../ledger/verify/trust.ts";
import { readSettings } from "../../service/settings.ts";
import { withKeyFile } from "../../service/storage.ts";
import { withStore } from "../store.ts";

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
