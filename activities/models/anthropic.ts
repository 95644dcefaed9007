// Anthropic's Messages API. Its compatible endpoint caches nothing.
import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import { markedMessages, Wire, type ChatClient, type Exchange, type Outgoing } from "./client.ts";

/** The one that the package's types describe. */
const API_VERSION = "2026-10-21";

function bodyOf(outgoing: Outgoing): Anthropic.MessageCreateParamsNonStreaming {
  const { model, schema, cache, settings } = outgoing;
  const { format, output_cap, temperature, reasoning_effort: effort } = settings;
  const mark = cache === "cache_control" ? { cache_control: { type: "ephemeral" as const } } : null;
  const messages = markedMessages(outgoing, mark);
  const output_config: Anthropic.OutputConfig = {
    // It has no JSON mode, so a step down from the schema leaves the prompt alone.
    ...(format === "json_schema" && { format: { type: format, schema: { ...schema } } }),
    ...(effort && effort !== "none" && { effort: effort === "minimal" ? "low" : effort }),
  };
  const system = messages.flatMap(({ role, content }) =>
    role !== "system"
      ? []
      : typeof content === "string"
        ? [{ type: "text" as const, text: content }]
        : content,
  );
  return {
    model,
    max_tokens: output_cap,
    ...(system.length > 0 && { system }),
    messages: messages.flatMap(({ role, content }) => (role === "system" ? [] : { role, content })),
    ...(temperature !== null && { temperature: Math.min(temperature, 1) }),
    ...(effort === "none" && { thinking: { type: "disabled" } }),
    ...(Object.keys(output_config).length > 0 && { output_config }),
  };
}

const count = z.number().catch(0);

const messageSchema = z.object({
  type: z.literal("message"),
  model: z.unknown(),
  content: z.array(z.unknown()),
  stop_reason: z.string().catch(""),
  usage: z
    .object({
      input_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
      output_tokens: count,
      output_tokens_details: z.object({ thinking_tokens: count }).optional().catch(undefined),
    })
    .optional()
    .catch(undefined),
});

/** Anything else, such as an error, stays as it is. */
function asCompletion(body: unknown): unknown {
  const { data } = messageSchema.safeParse(body);
  if (!data) return body;
  const { model, content, stop_reason, usage } = data;
  return {
    model,
    choices: [
      {
        message: { content },
        finish_reason: stop_reason === "model_context_window_exceeded" ? "length" : stop_reason,
      },
    ],
    usage: usage && {
      // Its own count of input leaves out what was cached.
      prompt_tokens:
        usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
      prompt_tokens_details: {
        cached_tokens: usage.cache_read_input_tokens,
        cache_write_tokens: usage.cache_creation_input_tokens,
      },
      completion_tokens: usage.output_tokens,
      completion_tokens_details: { reasoning_tokens: usage.output_tokens_details?.thinking_tokens },
    },
  };
}

const ownError = z.object({ type: z.literal("error") });

const lacksRoute = (exchange: Exchange): boolean =>
  exchange.kind === "response" &&
  [404, 405].includes(exchange.status) &&
  !ownError.safeParse(exchange.body).success;

/** A gateway under this profile may have only chat completions. `compatible` takes over once that is found. */
export function anthropicClient(
  baseUrl: string,
  apiKey: string | null,
  compatible: ChatClient,
): ChatClient {
  const isGateway = new URL(baseUrl).hostname !== "api.anthropic.com";
  const wire = new Wire(`${baseUrl.replace(/(\/v1)?\/?$/, "")}/v1/messages`, {
    "anthropic-version": API_VERSION,
    ...(apiKey && { "x-api-key": apiKey, ...(isGateway && { authorization: `Bearer ${apiKey}` }) }),
  });
  let hasMessages = true;
  return {
    async send(outgoing, signal) {
      if (!hasMessages) return compatible.send(outgoing, signal);
      const exchange = await wire.exchange(outgoing, bodyOf(outgoing), signal);
      if (isGateway && lacksRoute(exchange)) {
        hasMessages = false;
        return compatible.send(outgoing, signal);
      }
      return exchange.kind === "response"
        ? { ...exchange, body: asCompletion(exchange.body) }
        : exchange;
    },
    close: () => wire.close().then(compatible.close),
  };
}
