// What the API is given, whether or not there is a Temporal behind it.
import { downloadInWords } from "../activities/local/start.ts";
import { modelResolver } from "../activities/models/catalog.ts";
import type { Context } from "../api/context.ts";
import { didsOf, type Keys } from "../ledger/keys.ts";
import type { Settings } from "./settings.ts";
import { VERSION } from "./version.ts";

type Parts = Pick<Context, "ledger" | "workflows" | "authenticator" | "metrics" | "onAnswer"> & {
  keys: () => Keys;
};

export const contextOf = (
  settings: Settings,
  parts: Parts,
  hasWorker = true,
): Omit<Context, "closing"> => ({
  ...parts,
  keys: () => didsOf(parts.keys()),
  resolveModels: modelResolver(settings.models),
  download: () => (hasWorker ? downloadInWords(settings.local) : null),
  roster: settings.roster,
  templates: settings.templates,
  ceiling: settings.ceiling,
  webhookHosts: settings.webhooks.hosts,
  publicUrl: settings.webhooks.publicUrl,
  backOffMs: settings.timings.backOffMs,
  readingMs: settings.timings.readingMs,
  version: VERSION,
});
