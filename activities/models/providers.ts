// The providers as one worker process holds them: clients, queues, and what it has learnt of each.
import pLimit, { type LimitFunction } from "p-limit";
import type { Dialect } from "../../core/record/models.ts";
import type { ChatServer } from "../chat-server.ts";
import { startLocal, type LocalSettings } from "../local/start.ts";
import { serveRehearsal } from "../rehearsal/server.ts";
import { ChatClient } from "./client.ts";
import { LOCAL, type ModelSettings, type ProviderSettings } from "./config.ts";
import { maskFor, type Mask } from "./mask.ts";

export class Provider {
  readonly settings: ProviderSettings;
  readonly inTurn: LimitFunction;
  /** The dialect in which each model last answered. */
  readonly dialects = new Map<string, Dialect>();
  readonly #serve: (closing: AbortSignal) => Promise<ChatServer>;
  readonly #closing = new AbortController();
  #connection: Promise<{ client: ChatClient; server: ChatServer | null }> | undefined;

  constructor(settings: ProviderSettings, serve: (closing: AbortSignal) => Promise<ChatServer>) {
    this.settings = settings;
    this.inTurn = pLimit(settings.profile.max_concurrent);
    this.#serve = serve;
  }

  async #connect(): Promise<{ client: ChatClient; server: ChatServer | null }> {
    const { baseUrl, apiKey } = this.settings;
    if (baseUrl) return { client: new ChatClient(baseUrl, apiKey), server: null };
    const forget = (): void => (this.#connection = undefined);
    try {
      const server = await this.#serve(this.#closing.signal);
      // A built-in model that crashes, or that could not be had, is started afresh by the next call.
      void server.stopped.then(forget);
      return { client: new ChatClient(server.url, null), server };
    } catch (error) {
      forget();
      throw error;
    }
  }

  /** For `local` this may download the model first. It rejects with words that are fit for a user. */
  async ready(): Promise<ChatClient> {
    return (await (this.#connection ??= this.#connect())).client;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const connection = await this.#connection?.catch(() => undefined);
    await connection?.client.close();
    await connection?.server?.close();
  }
}

export interface Providers {
  byName: Map<string, Provider>;
  mask: Mask;
  close: () => Promise<void>;
}

export function openProviders(settings: ModelSettings, local: LocalSettings): Providers {
  const all = [...settings.providers.values()].map(
    (one) =>
      new Provider(one, (closing) =>
        one.name === LOCAL ? startLocal(local, closing) : serveRehearsal({ port: 0 }),
      ),
  );
  return {
    byName: new Map(all.map((provider) => [provider.settings.name, provider])),
    mask: maskFor(all.map((provider) => provider.settings.apiKey)),
    async close() {
      await Promise.all(all.map((provider) => provider.close()));
    },
  };
}
