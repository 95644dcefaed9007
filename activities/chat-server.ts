// The small HTTP front that makes a built-in model look like any other provider.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { z } from "zod";
import type { FullSchema } from "../core/engine/turn/wire.ts";
import type { Message } from "../core/record/call.ts";

export interface ChatRequest {
  messages: Message[];
  schema: FullSchema | null;
  outputCap: number | null;
}

export interface ChatReply {
  model: string;
  content: string;
  truncated: boolean;
  usage: { input: number; cached: number; output: number };
}

/** `signal` fires when the caller hangs up. */
export type ChatModel = (request: ChatRequest, signal: AbortSignal) => Promise<ChatReply>;

export interface ChatServer {
  /** The base URL, ending in `/v1`. */
  url: string;
  stopped: Promise<unknown>;
  close: () => Promise<void>;
}

export class BadChatRequest extends Error {}

const blocks = z
  .array(z.object({ text: z.string() }))
  .transform((all) => all.map(({ text }) => text).join(""));

const bodySchema = z.object({
  messages: z
    .array(
      z.object({
        role: z.enum(["system", "user", "assistant"]),
        content: z.union([z.string(), blocks]),
      }),
    )
    .min(1),
  max_tokens: z.int().positive().nullish(),
  max_completion_tokens: z.int().positive().nullish(),
  response_format: z
    .object({ json_schema: z.object({ schema: z.looseObject({}) }).optional() })
    .nullish(),
});

export function chatRequestOf(body: unknown): ChatRequest {
  const { data, error } = bodySchema.safeParse(body);
  if (!data) throw new BadChatRequest(z.prettifyError(error));
  return {
    messages: data.messages,
    schema: data.response_format?.json_schema?.schema ?? null,
    outputCap: data.max_completion_tokens ?? data.max_tokens ?? null,
  };
}

export const completionOf = ({ model, content, truncated, usage }: ChatReply): object => ({
  id: `chatcmpl-${randomUUID()}`,
  object: "chat.completion",
  created: Math.floor(Date.now() / 1000),
  model,
  choices: [
    {
      index: 0,
      message: { role: "assistant", content },
      finish_reason: truncated ? "length" : "stop",
    },
  ],
  usage: {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cached },
  },
});

async function answer(
  model: ChatModel,
  request: IncomingMessage,
  signal: AbortSignal,
): Promise<[number, object]> {
  if (request.method !== "POST" || request.url !== "/v1/chat/completions") {
    return [404, { error: { message: "The only route is POST /v1/chat/completions." } }];
  }
  try {
    return [200, completionOf(await model(chatRequestOf(await json(request)), signal))];
  } catch (error) {
    const status = error instanceof BadChatRequest || error instanceof SyntaxError ? 400 : 500;
    return [status, { error: { message: (error as Error).message } }];
  }
}

export async function serveChat(model: ChatModel, port: number): Promise<ChatServer> {
  const server = createServer((request, response) => {
    const hungUp = new AbortController();
    response.on("close", () => hungUp.abort());
    void answer(model, request, hungUp.signal).then(([status, body]) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body)),
    );
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const stopped = once(server, "close");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    stopped,
    async close() {
      server.close().closeAllConnections();
      await stopped;
    },
  };
}
