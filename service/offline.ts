// The API alone, for one command, with no Temporal and no worker. So it starts quickly and can spend nothing.
// What it commits is acted on by the sweep of the next service.
import { Authenticator } from "../api/access/authenticator.ts";
import { buildServer } from "../api/server.ts";
import { watchKeys } from "../ledger/keys.ts";
import { contextOf } from "./context.ts";
import { logFor } from "./observe/log.ts";
import type { Settings } from "./settings.ts";
import { openLedger, prepareFolder, withKeyFile } from "./storage.ts";

const nothing = (): Promise<void> => Promise.resolve();

export async function startOffline(
  settings: Settings,
): Promise<{ url: string; stop: () => Promise<void> }> {
  prepareFolder(settings.dataDir);
  const keys = withKeyFile(settings.keyFile, watchKeys);
  const ledger = await openLedger(settings, keys);
  const context = contextOf(settings, {
    ledger,
    keys,
    authenticator: new Authenticator(settings.access, ledger),
    workflows: { requireUp: nothing, start: nothing, wake: nothing },
    metrics: () => Promise.resolve(""),
    onAnswer: () => undefined,
  });
  const app = await buildServer(context, logFor(settings), "api");
  return {
    url: await app.listen({ host: "127.0.0.1", port: 0 }),
    stop: () => app.close().then(() => ledger.close()),
  };
}
