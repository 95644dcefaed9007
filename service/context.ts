// What the API is given, whether or not there is a Temporal behind it.
import { downloadInWords } from "../activities/local/weights.ts";
import type { Assembly } from "../api/context.ts";
import { didsOf, type Keys } from "../ledger/keys.ts";
import type { Settings } from "./settings.ts";
import { VERSION } from "./version.ts";

type Parts = Pick<Assembly, "ledger" | "workflows" | "authenticator" | "metrics" | "onAnswer"> & {
  keys: () => Keys;
};

export const contextOf = (settings: Settings, parts: Parts, hasWorker = true): Assembly => ({
  ...parts,
  keys: () => didsOf(parts.keys()),
  workspaceNamed: settings.workspaceNamed,
  download: () => (hasWorker ? downloadInWords(settings.local) : null),
  roster: settings.roster,
  webhookHosts: settings.webhooks.hosts,
  publicUrl: settings.webhooks.publicUrl,
  backOffMs: settings.timings.backOffMs,
  readingMs: settings.timings.readingMs,
  version: VERSION,
});
