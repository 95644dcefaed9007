// How each kind of server differs from the rest.
import type { CacheRule } from "../../core/record/cache.ts";
import type { Dialect } from "../../core/record/models.ts";

export interface Profile extends Dialect {
  /** The usual address, if there is one. */
  base_url: string | null;
  /** Recognises the profile from an address. */
  address: RegExp | null;
  /** The provider's id in the price list. Null where a model's name says nothing about its price. */
  price_list: string | null;
  /** Room under the output cap for a model that reasons first. */
  reasoning_tokens: number;
  deadline_seconds: number;
  max_concurrent: number;
  /** `usage.cost` is what the call was charged. */
  states_cost: boolean;
  /** It may cut a long request in silence, and not refuse it. */
  may_cut: boolean;
  /** Its schemas may have `minItems` and `maxItems`. Others are told a list's bounds in words alone. */
  takes_bounds?: true;
  /** How it caches a model whose name does not tell. */
  cache: CacheRule;
  /** It has Anthropic's Messages API. */
  has_messages?: true;
  /** It takes a reasoning effort as `reasoning.effort`. */
  nests_effort?: true;
  /** Its `gen_ai.provider.name` in a trace. */
  traced_as: string | null;
}

const generic: Profile = {
  base_url: null,
  address: null,
  price_list: null,
  format: "json_schema",
  // Servers that know only this field may ignore the other in silence, and then nothing caps the bill.
  cap_field: "max_tokens",
  cache_marks: true,
  cache: "none",
  traced_as: null,
  reasoning_tokens: 2000,
  deadline_seconds: 600,
  max_concurrent: 64,
  states_cost: false,
  may_cut: true,
};

const hosted = (base_url: string, price_list: string, traced_as = price_list): Profile => ({
  ...generic,
  base_url,
  address: new RegExp(`^${new URL(base_url).origin.replaceAll(".", "\\.")}(/|$)`),
  price_list,
  traced_as,
  reasoning_tokens: 6000,
  may_cut: false,
});

/** Such a server works on one request at a time, so the others would only spend their deadline. */
const ownMachine = (base_url: string, traced_as: string): Profile => ({
  ...generic,
  base_url,
  traced_as,
  deadline_seconds: 1800,
  max_concurrent: 1,
});

const completionCap = { cap_field: "max_completion_tokens" } as const;

export const PROFILES = {
  openai: { ...hosted("https://api.openai.com/v1", "openai"), ...completionCap, cache: "implicit" },
  azure: {
    ...generic,
    ...completionCap,
    address: /^https:\/\/[^/]+\.(openai|cognitiveservices|services\.ai)\.azure\.com(\/|$)/,
    reasoning_tokens: 6000,
    may_cut: false,
    cache: "implicit",
    traced_as: "azure.ai.openai",
  },
  openrouter: {
    ...hosted("https://openrouter.ai/api/v1", "openrouter"),
    states_cost: true,
    nests_effort: true,
  },
  anthropic: {
    ...hosted("https://api.anthropic.com/v1", "anthropic"),
    has_messages: true,
    cache: "cache_control",
  },
  gemini: {
    ...hosted("https://generativelanguage.googleapis.com/v1beta/openai", "google", "gcp.gemini"),
    cache: "prefix",
  },
  deepseek: {
    ...hosted("https://api.deepseek.com/v1", "deepseek"),
    format: "json_object",
    cache: "prefix",
  },
  groq: {
    ...hosted("https://api.groq.com/openai/v1", "groq"),
    ...completionCap,
    reasoning_tokens: 2000,
    cache: "prefix",
  },
  ollama: { ...ownMachine("http://127.0.0.1:11434/v1", "ollama"), address: /:11434(\/|$)/ },
  "llama.cpp": { ...ownMachine("http://127.0.0.1:8080/v1", "llama.cpp"), takes_bounds: true },
  vllm: { ...generic, base_url: "http://127.0.0.1:8000/v1", traced_as: "vllm" },
  lmstudio: { ...ownMachine("http://127.0.0.1:1234/v1", "lmstudio"), address: /:1234(\/|$)/ },
  generic,
} satisfies Record<string, Profile>;

export type ProfileName = keyof typeof PROFILES;

export const profileAt = (baseUrl: string): Profile =>
  Object.values<Profile>(PROFILES).find(({ address }) => address?.test(baseUrl)) ?? generic;

/** The two models that the service brings along. */
export const BUILT_IN = {
  local: {
    ...generic,
    reasoning_tokens: 0,
    deadline_seconds: 3600,
    max_concurrent: 1,
    takes_bounds: true,
    traced_as: "llama.cpp",
  },
  rehearsal: { ...generic, reasoning_tokens: 0, max_concurrent: 1000, takes_bounds: true },
} satisfies Record<string, Profile>;
