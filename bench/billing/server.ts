// Providers on loopback, which keep their own books. Each is at /NAME/v1, in its own API.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { ChatRequest } from "../../activities/chat-server.ts";
import { rehearse } from "../../activities/rehearsal/model.ts";
import { Cache, RULES, type Block, type Input, type Request, type Rule } from "./rules.ts";

type Content = string | Block[];

export interface Body {
  model: string;
  system?: Content;
  messages: { role: string; content: Content }[];
  response_format?: { json_schema?: { schema: object } };
  output_config?: { format?: { schema: object } };
  prompt_cache_options?: { mode: string };
}

export interface Billed extends Input {
  path: string;
  headers: IncomingHttpHeaders;
  body: Body;
  output: number;
}

function requestOf({
  model,
  system,
  messages,
  response_format,
  output_config,
  prompt_cache_options,
}: Body): Request {
  const all = [...(system ? [{ role: "system", content: system }] : []), ...messages];
  return {
    model,
    schema: response_format?.json_schema?.schema ?? output_config?.format?.schema,
    messages: all.map(({ role, content }) => ({
      role,
      blocks: typeof content === "string" ? [{ text: content }] : content,
    })),
    isExplicit: prompt_cache_options?.mode === "explicit",
  };
}

function ruleFor(path: string, model: string): Rule {
  if (path.startsWith("/deepseek/")) return RULES["Any prefix"];
  if (path === "/anthropic/v1/chat/completions") return RULES.None;
  if (model.includes("claude")) return RULES.Anthropic;
  return RULES[/gpt-(5\.6|6)/.test(model) ? "OpenAI, GPT-5.6 and later" : "OpenAI, earlier"];
}

const asMessage = ({ body, all, read, written, output }: Billed, text: string): object => ({
  type: "message",
  role: "assistant",
  model: body.model,
  content: [{ type: "text", text }],
  stop_reason: "end_turn",
  usage: {
    input_tokens: all - read - written,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    output_tokens: output,
  },
});

const asCompletion = ({ body, all, read, written, output }: Billed, content: string): object => ({
  model: body.model,
  choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }],
  usage: {
    prompt_tokens: all,
    completion_tokens: output,
    prompt_tokens_details: { cached_tokens: read, cache_write_tokens: written },
  },
});

/** Long enough that seats which are sent side by side cannot read what one of them writes. */
const CALL_MS = 150;

export interface Providers {
  urlOf: (name: string) => string;
  billed: Billed[];
  cache: Cache;
  close: () => void;
}

export async function startProviders(
  reply = (request: ChatRequest): string => rehearse(request).content,
): Promise<Providers> {
  const [billed, cache] = [[] as Billed[], new Cache()];
  async function answer(path: string, headers: IncomingHttpHeaders, body: Body): Promise<object> {
    const request = requestOf(body);
    const { answered, ...input } = cache.take(ruleFor(path, body.model), request);
    const messages = request.messages.map(({ blocks }) => ({
      role: "user" as const,
      content: blocks.map(({ text }) => text).join(""),
    }));
    const content = reply({ messages, schema: request.schema ?? null, outputCap: null });
    const entry = { ...input, path, headers, body, output: countTokens(content) };
    billed.push(entry);
    await sleep(CALL_MS);
    answered();
    return (path.endsWith("/messages") ? asMessage : asCompletion)(entry, content);
  }
  const server = createServer((request, response) => {
    void json(request)
      .then((body) => answer(request.url ?? "", request.headers, body as Body))
      .then((body) =>
        response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body)),
      );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    urlOf: (name) => `http://127.0.0.1:${(server.address() as AddressInfo).port}/${name}/v1`,
    billed,
    cache,
    close: () => server.close().closeAllConnections(),
  };
}

/** In US dollars for a million tokens. */
export interface Rates {
  input: number;
  cached_input: number;
  cache_write: number;
  output: number;
}

/** In dollars, and the bill for input as a share of what it would be with no cache. */
export function billFor(calls: Billed[], rates: Rates): { dollars: number; share: number } {
  const sum = (field: keyof Input | "output"): number =>
    calls.reduce((all, call) => all + call[field], 0);
  const [all, read, written] = [sum("all"), sum("read"), sum("written")];
  const input =
    (all - read - written) * rates.input + read * rates.cached_input + written * rates.cache_write;
  return {
    dollars: (input + sum("output") * rates.output) / 1e6,
    share: input / (all * rates.input),
  };
}
