// How each kind of OpenAI-compatible server differs from the rest.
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
  /** Its schemas may have `minItems` and `maxItems`. Others are told a list's bounds in words alone. */
  takes_bounds?: true;
}

const generic: Profile = {
  base_url: null,
  address: null,
  price_list: null,
  format: "json_schema",
  // Servers that know only this field may ignore the other in silence, and then nothing caps the bill.
  cap_field: "max_tokens",
  reasoning_tokens: 2000,
  deadline_seconds: 600,
  max_concurrent: 64,
  states_cost: false,
};

const hosted = (base_url: string, price_list: string): Profile => ({
  ...generic,
  base_url,
  address: new RegExp(`^${new URL(base_url).origin.replaceAll(".", "\\.")}(/|$)`),
  price_list,
  reasoning_tokens: 6000,
});

/** Such a server works on one request at a time, so the others would only spend their deadline. */
const ownMachine = (base_url: string): Profile => ({
  ...generic,
  base_url,
  deadline_seconds: 1800,
  max_concurrent: 1,
});

const completionCap = { cap_field: "max_completion_tokens" } as const;

export const PROFILES = {
  openai: { ...hosted("https://api.openai.com/v1", "openai"), ...completionCap },
  azure: {
    ...generic,
    ...completionCap,
    address: /^https:\/\/[^/]+\.(openai|cognitiveservices|services\.ai)\.azure\.com(\/|$)/,
    reasoning_tokens: 6000,
  },
  openrouter: { ...hosted("https://openrouter.ai/api/v1", "openrouter"), states_cost: true },
  anthropic: hosted("https://api.anthropic.com/v1", "anthropic"),
  gemini: hosted("https://generativelanguage.googleapis.com/v1beta/openai", "google"),
  deepseek: { ...hosted("https://api.deepseek.com/v1", "deepseek"), format: "json_object" },
  groq: {
    ...hosted("https://api.groq.com/openai/v1", "groq"),
    ...completionCap,
    reasoning_tokens: 2000,
  },
  ollama: { ...ownMachine("http://127.0.0.1:11434/v1"), address: /:11434(\/|$)/ },
  "llama.cpp": ownMachine("http://127.0.0.1:8080/v1"),
  vllm: { ...generic, base_url: "http://127.0.0.1:8000/v1" },
  lmstudio: { ...ownMachine("http://127.0.0.1:1234/v1"), address: /:1234(\/|$)/ },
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
  },
  rehearsal: { ...generic, reasoning_tokens: 0, max_concurrent: 1000, takes_bounds: true },
} satisfies Record<string, Profile>;
