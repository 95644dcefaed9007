// Reads a 200 body, expecting nothing of it.
import { z } from "zod";
import type { Reported } from "../../core/engine/turn/charge.ts";
import { withoutReasoning } from "../../core/engine/turn/judge.ts";

const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const maybeText = maybe(z.string());
const count = z.coerce.number().int().nonnegative().max(1e12).catch(0);
const dollars = maybe(z.number().nonnegative().max(1e6));

const usageSchema = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count,
  prompt_cache_hit_tokens: count,
  prompt_tokens_details: maybe(z.object({ cached_tokens: count, cache_write_tokens: count })),
  completion_tokens_details: maybe(z.object({ reasoning_tokens: count })),
  cost: dollars,
  is_byok: maybe(z.boolean()),
  cost_details: maybe(z.object({ upstream_inference_cost: dollars })),
});

const functionCall = z.object({ arguments: z.unknown().optional() });

const messageSchema = z.object({
  content: z.unknown().optional(),
  refusal: maybeText,
  reasoning_content: maybeText,
  reasoning: maybeText,
  tool_calls: maybe(z.array(z.object({ function: functionCall }))),
  function_call: maybe(functionCall),
});

const choiceSchema = z.object({
  message: maybe(messageSchema),
  text: maybeText,
  finish_reason: maybeText,
  error: z.unknown().optional(),
});

const bodySchema = z.object({
  model: maybeText,
  error: z.unknown().optional(),
  choices: maybe(z.array(choiceSchema)),
  usage: maybe(usageSchema),
});

const flatError = z.object({ message: z.string() });

const contentParts = z.array(z.object({ type: z.string(), text: maybeText, refusal: maybeText }));

export interface Completion {
  model: string | null;
  usage: Reported | null;
  content:
    | { kind: "error"; error: unknown; begun: boolean }
    | { kind: "none" }
    | { kind: "refused"; text: string; why: string }
    | { kind: "truncated"; text: string }
    /** `doubtful` text came from a reasoning field, and may be kept only if it is the answer. */
    | { kind: "text"; text: string; doubtful: boolean };
}

function reported(usage: z.infer<typeof usageSchema>, statesCost: boolean): Reported {
  const upstream = usage.is_byok ? (usage.cost_details?.upstream_inference_cost ?? 0) : 0;
  const cost = statesCost && usage.cost !== undefined ? usage.cost + upstream : null;
  return {
    input: usage.prompt_tokens,
    cached_input: usage.prompt_tokens_details?.cached_tokens || usage.prompt_cache_hit_tokens,
    cache_write: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
    output: usage.completion_tokens,
    reasoning: usage.completion_tokens_details?.reasoning_tokens ?? 0,
    total: usage.total_tokens,
    cost_micros: cost === null ? null : Math.max(0, Math.ceil(cost * 1e6 - 1e-6)),
  };
}

function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "string") return withoutReasoning(value);
  const parts = contentParts.safeParse(value).data;
  if (!parts) return JSON.stringify(value);
  const texts = parts.filter(({ type }) => type === "text" || type === "output_text");
  return withoutReasoning(texts.map(({ text }) => text ?? "").join(""));
}

function isOneObject(text: string): boolean {
  try {
    return text.trimStart().startsWith("{") && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

function contentOf(choice: z.infer<typeof choiceSchema>): Completion["content"] {
  const { message, finish_reason: finish = "" } = choice;
  if (choice.error || /^(error|insufficient_system_resource)$/.test(finish)) {
    return {
      kind: "error",
      error: { error: choice.error ?? `finish_reason is ${finish}` },
      begun: true,
    };
  }
  const calls = [
    ...(message?.tool_calls ?? []).map((call) => call.function),
    message?.function_call,
  ];
  const places = [message?.content ?? choice.text, ...calls.map((call) => call?.arguments)];
  const text = places.map(asText).filter(Boolean).join("\n");

  const refusal =
    message?.refusal ||
    contentParts.safeParse(message?.content).data?.find((p) => p.refusal)?.refusal;
  if (refusal || /content_filter|refusal|safety|prohibited|recitation/i.test(finish)) {
    return { kind: "refused", text, why: refusal || `finish_reason is ${finish}` };
  }
  if (/length|max_tokens/i.test(finish)) return { kind: "truncated", text };
  if (!message && choice.text === undefined) return { kind: "none" };

  // A server may file constrained output under reasoning. That is an answer only if it is all there is.
  const misfiled = message?.reasoning_content ?? message?.reasoning ?? "";
  const doubtful = text.trim() === "" && isOneObject(misfiled);
  return { kind: "text", text: doubtful ? misfiled : text, doubtful };
}

export function readCompletion(body: unknown, statesCost: boolean): Completion {
  const first: unknown = Array.isArray(body) ? body[0] : body;
  const { model, usage, error, choices } = bodySchema.safeParse(first).data ?? {};
  const about = { model: model || null, usage: usage ? reported(usage, statesCost) : null };
  if (choices?.[0] && !error) return { ...about, content: contentOf(choices[0]) };
  const flat = flatError.safeParse(first).success;
  const begun = Boolean(choices?.[0]);
  return {
    ...about,
    content: error || flat ? { kind: "error", error: body, begun } : { kind: "none" },
  };
}
