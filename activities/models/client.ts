// One HTTP exchange with a provider, in whichever API. It never throws, and never retries.
import { fetch } from "undici";
import type { WireSchema } from "../../core/engine/turn/wire.ts";
import type { CacheRule } from "../../core/record/cache.ts";
import { messagesOf, type CallFacts, type Message, type Part } from "../../core/record/call.ts";
import { outbound } from "../outbound.ts";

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

/** One address that takes JSON. The makers' packages give only types: they would drop a reply's detail, and add headers from the environment. */
export class Wire {
  // The caller's signal is the only deadline: these would end a slow model's call after five minutes.
  readonly #dispatcher = outbound({
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize: MOST_BODY_BYTES,
  });
  readonly #url: string;
  readonly #headers: Record<string, string>;

  constructor(url: string, headers: Record<string, string>) {
    this.#url = url;
    this.#headers = {
      accept: "application/json",
      "content-type": "application/json",
      "user-agent": "council",
      ...headers,
    };
  }

  async exchange({ kind }: Outgoing, request: object, signal: AbortSignal): Promise<Exchange> {
    try {
      const { status, headers, body } = await fetch(this.#url, {
        method: "POST",
        signal,
        body: JSON.stringify(request),
        headers: { ...this.#headers, "council-turn": kind },
        redirect: "manual",
        dispatcher: this.#dispatcher,
      });
      return { kind: "response", status, headers, body: parsed(await bodyOf(body)) };
    } catch (error) {
      return broken(error);
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}
