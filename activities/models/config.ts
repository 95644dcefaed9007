// Which providers there are, from the environment and the config file.
import { z } from "zod";
import { cacheRuleSchema } from "../../core/record/cache.ts";
import { reasoningEffortSchema, type ModelChoice } from "../../core/record/models.ts";
import { REHEARSAL } from "../../core/record/rehearsal.ts";
import { BUILT_IN, profileAt, PROFILES, type Profile, type ProfileName } from "./profiles.ts";

export const LOCAL = "local";

/** The provider that `OPENAI_BASE_URL` and `OPENAI_API_KEY` describe. */
export const FROM_ENVIRONMENT = "default";

const OPENAI_DEFAULT = "gpt-6-luna";

const usd = z.number().nonnegative().max(1e6);

const priceSchema = z.strictObject({
  input: usd,
  output: usd,
  cached_input: usd.optional(),
  cache_write: usd.optional(),
});
export type Price = z.infer<typeof priceSchema>;

const traitsSchema = z
  .strictObject({
    price: priceSchema,
    context_window: z.int().positive(),
    reasoning_tokens: z.int().nonnegative(),
    reasoning_effort: reasoningEffortSchema,
    cache: cacheRuleSchema,
    requests_per_minute: z.number().positive(),
    tokens_per_minute: z.int().positive(),
    temperature: z.number().min(0).max(2),
    small: z.boolean(),
  })
  .partial();
export type Traits = z.infer<typeof traitsSchema>;

export const baseUrlSchema = z
  .url({ protocol: /^https?$/, error: "must be an http or https address", abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, "must not hold a password");

const providerSchema = traitsSchema.extend({
  profile: z.enum(Object.keys(PROFILES) as ProfileName[]).optional(),
  base_url: baseUrlSchema.optional(),
  api_key: z.string().optional(),
  api_key_env: z.string().optional(),
  deadline_seconds: z.number().positive().max(86_400).optional(),
  max_concurrent: z.int().positive().optional(),
  models: z.record(z.string(), traitsSchema).optional(),
});

const providerName = z
  .string()
  .regex(/^[\w.-]+$/)
  .refine((name) => ![LOCAL, REHEARSAL, FROM_ENVIRONMENT].includes(name));

export const modelConfigSchema = z.strictObject({
  providers: z
    .record(providerName, providerSchema, {
      error: "a provider is a mapping, named by one word other than local, rehearsal or default",
    })
    .optional(),
  models: z
    .strictObject({
      default: z.string(),
      seats: z.array(z.string()),
      controller: z.string(),
      checker: z.string(),
      fallback: z.array(z.string()),
    })
    .partial()
    .optional(),
});

export interface ProviderSettings {
  name: string;
  profile: Profile;
  /** Null for a built-in model, which the worker serves itself. */
  baseUrl: string | null;
  apiKey: string | null;
  /** The variable that the config file takes the key from. */
  keyVariable?: string;
  traits: Traits;
  models: Map<string, Traits>;
}

export interface ModelSettings {
  providers: Map<string, ProviderSettings>;
  defaults: ModelChoice & { default: string };
  /** What the environment says of the default model. */
  defaultTraits: Traits;
}

export interface ModelEnvironment {
  model?: string;
  baseUrl?: string;
  apiKey?: string;
  price?: Price;
  reasoningEffort?: Traits["reasoning_effort"];
  localContext: number;
  variables: Record<string, string | undefined>;
}

export class SettingsError extends Error {}

function checkedKey(key: string | undefined, where: string): string | null {
  const trimmed = key?.trim();
  if (trimmed && !/^[\x21-\x7e]+$/.test(trimmed)) {
    throw new SettingsError(`${where} has a space or a character that no key has. Paste it again.`);
  }
  return trimmed || null;
}

function configured(
  name: string,
  given: z.infer<typeof providerSchema>,
  env: ModelEnvironment,
): ProviderSettings {
  const { profile: profileName, base_url, api_key, api_key_env, models = {}, ...rest } = given;
  const { deadline_seconds, max_concurrent, ...traits } = rest;
  const named = Object.entries<Profile>(PROFILES).find(
    ([key]) => key === (profileName ?? name),
  )?.[1];
  const baseUrl = base_url ?? named?.base_url;
  if (!baseUrl) throw new SettingsError(`providers.${name} needs a base_url.`);
  const key = api_key_env ? env.variables[api_key_env] : api_key;
  if (api_key_env && !key) {
    // The name is not repeated, in case the key itself was pasted there.
    throw new SettingsError(`providers.${name}.api_key_env names a variable that is not set.`);
  }
  const profile = named ?? profileAt(baseUrl);
  return {
    name,
    profile: {
      ...profile,
      deadline_seconds: deadline_seconds ?? profile.deadline_seconds,
      max_concurrent: max_concurrent ?? profile.max_concurrent,
    },
    baseUrl,
    apiKey: checkedKey(key, `The key of providers.${name}`),
    keyVariable: api_key_env,
    traits,
    models: new Map(Object.entries(models)),
  };
}

function standard(env: ModelEnvironment): ProviderSettings[] {
  const apiKey = checkedKey(env.apiKey, "OPENAI_API_KEY");
  const plain = { baseUrl: null, apiKey: null, traits: {}, models: new Map<string, Traits>() };
  const baseUrl = env.baseUrl ?? (apiKey && PROFILES.openai.base_url);
  // `council rehearsal` serves the stand-in over plain HTTP. An https address is some real provider's.
  const served = env.model === REHEARSAL && env.baseUrl?.startsWith("http:") ? { baseUrl } : {};
  return [
    {
      ...plain,
      name: LOCAL,
      profile: BUILT_IN.local,
      traits: { context_window: env.localContext, small: true },
    },
    { ...plain, name: REHEARSAL, profile: BUILT_IN.rehearsal, traits: { small: false }, ...served },
    ...(baseUrl
      ? [{ ...plain, name: FROM_ENVIRONMENT, profile: profileAt(baseUrl), baseUrl, apiKey }]
      : []),
  ];
}

export function modelSettings(
  config: z.infer<typeof modelConfigSchema>,
  env: ModelEnvironment,
): ModelSettings {
  const own = Object.entries(config.providers ?? {}).map(([name, given]) =>
    configured(name, given, env),
  );
  const chosen = env.model ?? config.models?.default ?? (env.apiKey ? OPENAI_DEFAULT : LOCAL);
  return {
    providers: new Map([...standard(env), ...own].map((provider) => [provider.name, provider])),
    defaults: { ...config.models, default: chosen },
    defaultTraits: {
      ...(env.price && { price: env.price }),
      ...(env.reasoningEffort && { reasoning_effort: env.reasoningEffort }),
    },
  };
}
