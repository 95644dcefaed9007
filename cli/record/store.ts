// This machine's own store, read with no service running.
import type { Kept } from "../../ledger/log/audit.ts";
import { verifyStore, type StoreVerification } from "../../ledger/verify/store.ts";
import type { Trust } from "../../ledger/verify/trust.ts";
import { readSettings } from "../../service/settings.ts";
import { withStore } from "../store.ts";
import { ownKeys } from "./by-id.ts";

/** With no key given, it trusts those of the key file. */
export function verifyOwnStore(
  trust: Trust,
  kept?: Kept,
): Promise<[StoreVerification, keys: string[]]> {
  const settings = readSettings(process.env);
  const keys = trust.keys.length > 0 ? trust.keys : ownKeys(settings.keyFile);
  return withStore(settings, async (ledger) => [await verifyStore(ledger, { keys }, kept), keys]);
}
