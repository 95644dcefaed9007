// The providers as one worker process holds them: clients, queues, and what it has learnt of each.
import { estimateTokens } from "../../core/base/tokens.ts";
import { laneOf, statedGap } from "../../core/engine/pace.ts";
import { likelyInput, type ModelRequest } from "../../core/engine/turn/request.ts";
import { schemaAsJson } from "../../core/engine/turn/wire.ts";
import type { Dialect } from "../../core/record/models.ts";
import type { ChatServer } from "../chat-server.ts";
import { startLocal } from "../local/start.ts";
import type { LocalSettings } from "../local/weights.ts";
import { serveRehearsal } from "../rehearsal/server.ts";
import { anthropicClient } from "./anthropic.ts";
import type { ChatClient } from "./client.ts";
import { LOCAL, type ModelSettings, type ProviderSettings } from "./config.ts";
import { maskFor, type Mask } from "./mask.ts";
import { openAiClient } from "./openai.ts";
import { Queue, type Ticket } from "./queue.ts";

function clientOf({ apiKey, profile }: ProviderSettings, baseUrl: string): ChatClient {
  const chat = openAiClient(baseUrl, apiKey, profile);
  return profile.has_messages ? anthropicClient(baseUrl, apiKey, chat) : chat;
}

export class Provider {
  readonly settings: ProviderSettings;
  readonly queue: Queue;
  /** The dialect in which each model last answered. */
  readonly dialects = new Map<string, Dialect>();
  /** False while the local model has yet to be fetched or started. */
  isReady: boolean;
  readonly #serve: (closing: AbortSignal) => Promise<ChatServer>;
  readonly #closing = new AbortController();
  #connection: Promise<{ client: ChatClient; server: ChatServer | null }> | undefined;

  constructor(settings: ProviderSettings, serve: (closing: AbortSignal) => Promise<ChatServer>) {
    this.settings = settings;
    this.queue = new Queue(settings.name, settings.profile.max_concurrent);
    this.isReady = settings.name !== LOCAL;
    this.#serve = serve;
  }

  async #connect(): Promise<{ client: ChatClient; server: ChatServer | null }> {
    const { baseUrl } = this.settings;
    if (baseUrl) return { client: clientOf(this.settings, baseUrl), server: null };
    const forget = (): void => {
      this.#connection = undefined;
      this.isReady = this.settings.name !== LOCAL;
    };
    try {
      const server = await this.#serve(this.#closing.signal);
      // A built-in model that crashes, or that could not be had, is started afresh by the next call.
      void server.stopped.then(forget);
      this.isReady = true;
      return { client: clientOf(this.settings, server.url), server };
    } catch (error) {
      forget();
      throw error;
    }
  }

  /** Limits that are stated for the provider hold for all its models together. Providers count a request's cap too. */
  gatesFor({ model, parts, outputCap, envelope }: ModelRequest): Ticket["gates"] {
    const { name, traits, models } = this.settings;
    const own = models.get(model.model) ?? {};
    const isCounted = traits.tokens_per_minute ?? own.tokens_per_minute;
    const wrapping = estimateTokens(isCounted && envelope ? [schemaAsJson(envelope.schema)] : []);
    const tokens = isCounted ? likelyInput(parts) + wrapping + outputCap : 0;
    const whole = { lane: name, statedMs: statedGap(traits, tokens) };
    return [
      { lane: laneOf(model), statedMs: statedGap(own, tokens) },
      ...(whole.statedMs > 0 ? [whole] : []),
    ];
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
