// One HTTP exchange with a provider. It never throws, and never retries.
import OpenAI, { APIError } from "openai";
import type { ChatCompletionCreateParamsNonStreaming } from "openai/resources/chat/completions";
import { Agent, fetch } from "undici";
import type { WireSchema } from "../../core/engine/turn/wire.ts";
import { messagesOf, type CallFacts, type Part } from "../../core/record/call.ts";

export type Exchange =
  | { kind: "response"; status: number; headers: Headers; body: unknown }
  /** `sent` is false only when no connection was ever made. */
  | { kind: "broken"; sent: boolean; message: string };

export interface Outgoing {
  /** What the call is for, such as "analysis". It goes in a header, for a gateway's log or a test's server. */
  kind: string;
  model: string;
  parts: Part[];
  schema: WireSchema;
  settings: CallFacts["settings"];
}

const MOST_BODY_BYTES = 16_000_000;

const PLAIN_HEADERS = /^(accept|content-type|user-agent|council-turn)$/;

const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

/** The package keeps only an error body's `error` field, and some providers put the detail elsewhere. */
class WholeErrors extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, { body: body ?? text }, undefined, headers);
  }
}

function bodyOf({
  model,
  parts,
  schema,
  settings,
}: Outgoing): ChatCompletionCreateParamsNonStreaming {
  const { format, cap_field, output_cap, temperature } = settings;
  const json_schema = { name: "reply", strict: true, schema: { ...schema } };
  return {
    model,
    messages: messagesOf(parts),
    [cap_field]: output_cap,
    ...(temperature !== null && { temperature }),
    ...(format === "json_schema" && { response_format: { type: format, json_schema } }),
    ...(format === "json_object" && { response_format: { type: format } }),
  };
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function broken(error: unknown): Exchange {
  let cause = error as NodeJS.ErrnoException;
  while (cause.cause instanceof Error) cause = cause.cause;
  const message = [cause.code, cause.message].filter(Boolean).join(": ");
  return { kind: "broken", sent: !NEVER_CONNECTED.test(cause.code ?? ""), message };
}

export class ChatClient {
  // The caller's signal is the only deadline: these would end a slow model's call after five minutes.
  readonly #agent = new Agent({
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize: MOST_BODY_BYTES,
  });
  readonly #openai: OpenAI;

  constructor(baseUrl: string, apiKey: string | null) {
    // The package adds headers from the environment, which may hold another provider's credentials.
    const own =
      new URL(baseUrl).hostname === "api.openai.com" ? /^openai-(organization|project)$/ : null;
    const headersFor = (given: RequestInit["headers"]): [string, string][] => [
      ...[...new Headers(given)].filter(([name]) => PLAIN_HEADERS.test(name) || own?.test(name)),
      ...(apiKey ? [["authorization", `Bearer ${apiKey}`] as [string, string]] : []),
    ];
    const send = (url: string, { method, body, signal, headers }: RequestInit): Promise<unknown> =>
      fetch(url, {
        method,
        signal,
        body: body as string,
        headers: headersFor(headers),
        redirect: "manual",
        dispatcher: this.#agent,
      });
    this.#openai = new WholeErrors({
      baseURL: baseUrl,
      apiKey: "set in headersFor",
      maxRetries: 0,
      timeout: 2 ** 31 - 1,
      logLevel: "off",
      fetch: send as typeof globalThis.fetch,
    });
  }

  async send(outgoing: Outgoing, signal: AbortSignal): Promise<Exchange> {
    try {
      const call = this.#openai.chat.completions.create(bodyOf(outgoing), {
        signal,
        headers: { "council-turn": outgoing.kind },
      });
      const response = await call.asResponse();
      const { status, headers } = response;
      return { kind: "response", status, headers, body: parsed(await response.text()) };
    } catch (error) {
      if (!(error instanceof APIError) || typeof error.status !== "number") return broken(error);
      const { body } = error.error as { body: unknown };
      return { kind: "response", status: error.status, headers: error.headers as Headers, body };
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }
}
