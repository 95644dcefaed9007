// The chat completions API, which nearly every server has.
import type { ChatCompletionCreateParamsNonStreaming } from "openai/resources/chat/completions";
import type { CacheRule } from "../../core/record/cache.ts";
import { markedMessages, Wire, type ChatClient, type Outgoing } from "./client.ts";
import type { Profile } from "./profiles.ts";

const MARKS = new Map<CacheRule, object>([
  ["breakpoint", { prompt_cache_breakpoint: { mode: "explicit" } }],
  ["cache_control", { cache_control: { type: "ephemeral" } }],
]);

function bodyOf(
  outgoing: Outgoing,
  { nests_effort }: Profile,
): ChatCompletionCreateParamsNonStreaming {
  const { model, schema, cache, settings } = outgoing;
  const {
    format,
    cap_field,
    cache_marks,
    output_cap,
    temperature,
    reasoning_effort: effort,
  } = settings;
  const json_schema = { name: "reply", strict: true, schema: { ...schema } };
  return {
    model,
    messages: markedMessages(outgoing, MARKS.get(cache) ?? null),
    [cap_field]: output_cap,
    ...(temperature !== null && { temperature }),
    ...(effort && (nests_effort ? { reasoning: { effort } } : { reasoning_effort: effort })),
    ...(format === "json_schema" && { response_format: { type: format, json_schema } }),
    ...(format === "json_object" && { response_format: { type: format } }),
    // Left to itself, OpenAI writes every whole request to its cache, and bills for that.
    ...(cache === "breakpoint" && cache_marks && { prompt_cache_options: { mode: "explicit" } }),
  };
}

export function openAiClient(baseUrl: string, apiKey: string | null, profile: Profile): ChatClient {
  const { OPENAI_ORG_ID: organization, OPENAI_PROJECT_ID: project } =
    new URL(baseUrl).hostname === "api.openai.com" ? process.env : ({} as NodeJS.ProcessEnv);
  const wire = new Wire(`${baseUrl.replace(/\/$/, "")}/chat/completions`, {
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    ...(organization && { "openai-organization": organization }),
    ...(project && { "openai-project": project }),
  });
  return {
    send: (outgoing, signal) => wire.exchange(outgoing, bodyOf(outgoing, profile), signal),
    close: () => wire.close(),
  };
}
