// How a command reaches the API: at a service that is running, or else at one of its own, in this process.
import { randomUUID } from "node:crypto";
import { userInfo } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { proxyFor } from "../activities/proxy.ts";
import { CouncilClient } from "../client/client.ts";
import { hasCode, type ClientOptions } from "../client/transport.ts";
import { announcedUrl } from "../service/announcement.ts";
import { readSettings, serviceUrl, type Settings } from "../service/settings.ts";
import { keptSession } from "./sessions.ts";
import { drain } from "./signals.ts";

/** How long another process may take to start its service, or to stop it. */
const TIMEOUT_MS = 120_000;

function userName(): string | undefined {
  try {
    return userInfo().username.replace(/[^\x21-\x7e]/g, "?") || undefined;
  } catch {
    // A container's user may have no name.
    return undefined;
  }
}

async function isCouncil(url: string): Promise<boolean> {
  const asking = new CouncilClient({ url, retries: 0 }).keys({ signal: AbortSignal.timeout(5000) });
  return asking.then(
    ({ items }) => Array.isArray(items),
    () => false,
  );
}

export async function findService(settings: Settings): Promise<string | null> {
  if (settings.url) {
    if (proxyFor(settings.url)) (await import("../activities/outbound.ts")).routeFetch();
    return settings.url;
  }
  for (const url of [announcedUrl(settings.dataDir), settings.usualUrl])
    if (url && (await isCouncil(url))) return url;
  return null;
}

export const clientAt = (url: string, settings: Settings, more?: ClientOptions): CouncilClient =>
  new CouncilClient({
    url,
    apiKey: settings.apiKey ?? keptSession(settings),
    workspace: settings.workspace,
    actor: userName(),
    ...more,
  });

interface Reached {
  url: string;
  /** Set for a service of this process's own. */
  stop?: () => Promise<void>;
  inFlight?: Set<object>;
}

/** On a free port, so that it is never taken for the service of another data folder. */
const forOneCommand = (settings: Settings): Settings => ({
  ...settings,
  host: "127.0.0.1",
  port: 0,
  logLevel: process.env.COUNCIL_LOG_LEVEL ? settings.logLevel : "error",
  webhooks: {
    ...settings.webhooks,
    // A link must outlast this process.
    publicUrl: settings.webhooks.publicUrl ?? serviceUrl(settings.host, settings.port || 8787),
  },
});

/** With `work`, councils must be able to move. With `records`, nothing is spent. `detached` is work for a process that may be killed. */
export type Purpose = "work" | "records" | "detached";

async function reach(settings: Settings, purpose: Purpose): Promise<Reached> {
  for (const deadline = Date.now() + TIMEOUT_MS; ; await sleep(250)) {
    const url = await findService(settings);
    if (url) return { url };
    if (purpose === "detached") return (await import("./detached.ts")).startDetached();
    const own = forOneCommand(settings);
    if (purpose === "records") return (await import("../service/offline.ts")).startOffline(own);
    const { FolderInUse, startService } = await import("../service/start.ts");
    try {
      const service = await startService(own, "serve");
      return { ...service, url: service.url ?? "" };
    } catch (error) {
      if (!(error instanceof FolderInUse) || Date.now() > deadline) throw error;
    }
  }
}

export class Connection {
  readonly settings: Settings = readSettings(process.env);
  readonly #purpose: Purpose;
  readonly #options: ClientOptions;
  #reaching: Promise<Reached> | undefined;

  constructor(purpose: Purpose, options: ClientOptions = {}) {
    this.#purpose = purpose;
    this.#options = options;
  }

  #reach(): Promise<Reached> {
    return (this.#reaching ??= reach(this.settings, this.#purpose).catch((error: unknown) => {
      this.#reaching = undefined;
      throw error;
    }));
  }

  async isOwn(): Promise<boolean> {
    return (await this.#reach()).stop !== undefined;
  }

  /** If a service that was found goes away, `work` is run again at another, under the same key. */
  async use<T>(work: (client: CouncilClient, idempotencyKey: string) => Promise<T>): Promise<T> {
    for (let [key, tries] = [randomUUID(), 1]; ; tries++) {
      const reaching = this.#reach();
      const { url, stop } = await reaching;
      try {
        return await work(clientAt(url, this.settings, this.#options), key);
      } catch (error) {
        if (!hasCode(error, "unreachable") || stop || this.settings.url || tries === 5) throw error;
        if (this.#reaching === reaching) this.#reaching = undefined;
      }
    }
  }

  async close(): Promise<void> {
    const { stop, inFlight } = (await this.#reaching?.catch(() => undefined)) ?? {};
    if (stop) await drain({ stop, inFlight }, console.error);
  }
}

export async function withConnection<T>(
  purpose: Purpose,
  use: (connection: Connection) => Promise<T>,
): Promise<T> {
  const connection = new Connection(purpose);
  try {
    return await use(connection);
  } finally {
    await connection.close();
  }
}
