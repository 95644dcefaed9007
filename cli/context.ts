// What the API is given, whether or not there is a Temporal behind it.
import { modelResolver } from "../activities/models/catalog.ts";
import { SettingsError } from "../activities/models/config.ts";
import type { Context } from "../api/context.ts";
import { didsOf, type Keys } from "../ledger/keys.ts";
import { Ledger } from "../ledger/ledger.ts";
import type { Settings } from "./settings.ts";
import { cannotOpen } from "./store.ts";
import { VERSION } from "./version.ts";

/** For signing, so the keys must be the ledger's own. */
export async function openLedger(
  { database, keyFile }: Settings,
  keys: () => Keys,
): Promise<Ledger> {
  const ledger = await Ledger.open(database, keys).catch((error: unknown) => {
    throw new SettingsError(cannotOpen(database, error));
  });
  const others = await ledger.enrol(didsOf(keys()));
  if (others.length === 0) return ledger;
  await ledger.close();
  throw new SettingsError(
    `This ledger is signed with another key than the one in ${keyFile}. Give every process the same file, as ` +
      `COUNCIL_SIGNING_KEY_FILE. If that key is lost, add this to the top of the new file:\n` +
      others.map((did) => `Retired: ${did}`).join("\n"),
  );
}

type Parts = Pick<Context, "ledger" | "workflows" | "door" | "metrics" | "onAnswer"> & {
  keys: () => Keys;
};

export const contextOf = (settings: Settings, parts: Parts): Omit<Context, "closing"> => ({
  ...parts,
  keys: () => didsOf(parts.keys()),
  resolveModels: modelResolver(settings.models),
  roster: settings.roster,
  ceiling: settings.ceiling,
  webhookHosts: settings.webhooks.hosts,
  publicUrl: settings.webhooks.publicUrl,
  backOffMs: settings.timings.backOffMs,
  readingMs: settings.timings.readingMs,
  version: VERSION,
});
