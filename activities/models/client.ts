// One HTTP exchange with a provider, in whichever API. It never throws, and never retries.
import { fetch } from "undici";
import type { WireSchema } from "../../core/engine/turn/wire.ts";
import type { CacheRule } from "../../core/record/cache.ts";
import { messagesOf, type CallFacts, type Message, type Part } from "../../core/record/call.ts";
import { outbound } from "../proxy.ts";

export type Exchange =
  | { kind: "response"; status: number; headers: Headers; body: unknown }
  /** `sent` is false only when no connection was ever made. */
  | { kind: "broken"; sent: boolean; message: string };

export interface Outgoing extends Pick<CallFacts, "settings" | "shared"> {
  /** What the call is for, such as "analysis". It goes in a header, for a gateway's log or a test's server. */
  kind: string;
  model: string;
  cache: CacheRule;
  parts: Part[];
  schema: WireSchema;
}

export interface ChatClient {
  /** The body of a reply is in the shape of a chat completion. */
  send: (outgoing: Outgoing, signal: AbortSignal) => Promise<Exchange>;
  close: () => Promise<void>;
}

type Block = { type: "text"; text: string };

/** The messages, with `mark` on a block that ends where the shared start does. Their text is the same either way. */
export function markedMessages<Mark extends object>(
  { parts, shared, settings }: Outgoing,
  mark: Mark | null,
): { role: Message["role"]; content: string | (Block | (Block & Mark))[] }[] {
  const messages = messagesOf(parts);
  if (!shared || !mark || !settings.cache_marks) return messages;
  const start = messagesOf(parts.slice(0, shared.parts));
  const text = start.at(-1)?.content ?? "";
  return messages.map(({ role, content }, at) => {
    if (at !== start.length - 1) return { role, content };
    const rest: Block[] =
      content === text ? [] : [{ type: "text", text: content.slice(text.length) }];
    return { role, content: [{ type: "text", text, ...mark }, ...rest] };
  });
}

/** Once it is unpacked, since a small gzipped body can hold any amount. */
const MOST_BODY_BYTES = 16_000_000;

async function bodyOf(stream: AsyncIterable<Uint8Array> | null): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    size += chunk.length;
    if (size > MOST_BODY_BYTES) throw new Error(`The reply is over ${MOST_BODY_BYTES / 1e6} MB.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|UND_ERR_CONNECT_TIMEOUT|UND_ERR_PRX_TLS)$|CERT/;

function broken(error: unknown): Exchange {
  let cause = error as NodeJS.ErrnoException;
  while (cause.cause instanceof Error) cause = cause.cause;
  const refusal = /^Proxy response \((\d+)\)/.exec(cause.message);
  if (refusal) return { kind: "broken", sent: false, message: `the proxy answered ${refusal[1]}` };
  const message = [cause.code, cause.message].filter(Boolean).join(": ");
  return { kind: "broken", sent: !NEVER_CONNECTED.test(cause.code ?? ""), message };
}

const PLAIN_HEADERS = /^(accept|content-type|user-agent|council-turn)$/;

/** What both makers' packages are told. Their retries would multiply with ours, and their deadline ends with the headers. */
export const SDK_OPTIONS = {
  apiKey: "set by the wire",
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: "off",
} as const;

/** Carries the requests that a maker's package builds, and reads the replies itself, since the packages drop detail. */
export class Wire {
  // The caller's signal is the only deadline: these would end a slow model's call after five minutes.
  readonly #dispatcher = outbound({
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize: MOST_BODY_BYTES,
  });
  readonly #headers: Record<string, string>;
  readonly #allowed: RegExp | null;

  /** The packages add headers from the environment, which may hold another provider's credentials. Only `allowed` ones go. */
  constructor(headers: Record<string, string>, allowed: RegExp | null) {
    this.#headers = headers;
    this.#allowed = allowed;
  }

  async exchange(call: (fetch: typeof globalThis.fetch) => Promise<unknown>): Promise<Exchange> {
    let exchange: Exchange | undefined;
    const send = async (
      url: string,
      { method, body, signal, headers }: RequestInit,
    ): Promise<Response> => {
      const given = [...new Headers(headers)].filter(
        ([name]) => PLAIN_HEADERS.test(name) || this.#allowed?.test(name),
      );
      const response = await fetch(url, {
        method,
        signal,
        body: body as string,
        headers: [...given, ...Object.entries(this.#headers)],
        redirect: "manual",
        dispatcher: this.#dispatcher,
      });
      const { status, headers: answered } = response;
      exchange = {
        kind: "response",
        status,
        headers: answered,
        body: parsed(await bodyOf(response.body)),
      };
      return new Response(null, { status: 204 });
    };
    const failure = await call(send as typeof globalThis.fetch).catch((error: unknown) => error);
    return exchange ?? broken(failure);
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}
