// From a model's name to all that a manifest pins about it.
import { invalidField } from "../../core/base/refusal.ts";
import type { CacheRule } from "../../core/record/cache.ts";
import type { PinnedModel, ResolveModels, Tier } from "../../core/record/models.ts";
import { REHEARSAL } from "../../core/record/rehearsal.ts";
import { FROM_ENVIRONMENT, LOCAL, type ModelSettings, type ProviderSettings } from "./config.ts";
import { lookUp, tierOf, type Listed } from "./price-list.ts";
import { PROFILES } from "./profiles.ts";

const isBuiltIn = (name: string): boolean => name === LOCAL || name === REHEARSAL;

/** `provider:model`, or a bare name at the provider that lists it, or at the only one that could have it. */
function locate({ providers }: ModelSettings, name: string): [ProviderSettings, string] | null {
  const builtIn = isBuiltIn(name) && providers.get(name);
  if (builtIn) return [builtIn, name];
  const others = [...providers.values()].filter((provider) => !isBuiltIn(provider.name));
  const prefixed = others.find((provider) => name.startsWith(`${provider.name}:`));
  if (prefixed) {
    const model = name.slice(prefixed.name.length + 1);
    return model ? [prefixed, model] : null;
  }
  const provider =
    others.find(({ models }) => models.has(name)) ??
    providers.get(FROM_ENVIRONMENT) ??
    (others.length === 1 ? others[0] : undefined);
  return provider ? [provider, name] : null;
}

function listed({ name, profile, baseUrl }: ProviderSettings, model: string): Listed {
  const unknown = { price: null, context_window: null };
  if (isBuiltIn(name)) return unknown;
  if (profile.price_list) return lookUp(model, { providerId: profile.price_list });
  // An Azure deployment, or a model on one's own machine, may be named anything.
  if (profile.address ?? profile.base_url) return unknown;
  const atAddress = lookUp(model, { providerApiUrl: baseUrl ?? "" });
  const isGateway = name === FROM_ENVIRONMENT && !atAddress.price;
  return isGateway ? lookUp(model, { providerId: PROFILES.openai.price_list ?? "" }) : atAddress;
}

const FEWEST_BILLIONS = 20;

/** By the size in its name, such as 8B. With none there, a model that nobody charges for is taken to be small. */
function isSmall(model: string, price: Tier[] | null): boolean {
  const [, size, unit] = /(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z])/i.exec(model) ?? [];
  if (size) return unit?.toLowerCase() === "m" || Number(size) < FEWEST_BILLIONS;
  return /\bnano\b/i.test(model) || !price?.some(({ output }) => output > 0);
}

/** A gateway passes the marks on to the model's maker, so its name tells more than the server does. */
function cacheRuleOf({ profile }: ProviderSettings, model: string): CacheRule {
  const [, major = 0, minor = 0] = /(?:^|\/)gpt-(\d)(?:\.(\d+))?(?!\d)/i.exec(model) ?? [];
  if (Number(major) * 100 + Number(minor) >= 506) return "breakpoint";
  if (Number(major) >= 4) return "implicit";
  return /(?:^|[/.])claude-/i.test(model) ? "cache_control" : profile.cache;
}

function pin(settings: ModelSettings, name: string, pointer: string): PinnedModel {
  const located = locate(settings, name);
  if (!located) {
    const names = [...settings.providers.keys()].filter((one) => !isBuiltIn(one));
    const models = [LOCAL, REHEARSAL, ...names.map((one) => `${one}:<model>`)];
    const ways = models.map((one) => `"${one}"`).join(", ");
    const detail = `no provider serves this model. Use ${ways}, or set OPENAI_API_KEY, OPENAI_BASE_URL or COUNCIL_CONFIG`;
    throw invalidField(pointer, detail, { reason: "no_provider", models });
  }
  const [provider, model] = located;
  const traits = {
    ...provider.traits,
    ...provider.models.get(model),
    ...(name === settings.defaults.default && settings.defaultTraits),
  };
  const known = listed(provider, model);
  const price = isBuiltIn(provider.name) ? { input: 0, output: 0 } : traits.price;
  const tiers = price ? [tierOf(price)] : known.price;
  const { format, cap_field, cache_marks, reasoning_tokens } = provider.profile;
  return {
    name,
    provider: provider.name,
    model,
    price: tiers,
    context_window: traits.context_window ?? known.context_window,
    reasoning_tokens: traits.reasoning_tokens ?? reasoning_tokens,
    reasoning_effort: traits.reasoning_effort ?? null,
    temperature: traits.temperature ?? null,
    cache: traits.cache ?? cacheRuleOf(provider, model),
    dialect: { format, cap_field, cache_marks },
    rehearsal: model === REHEARSAL,
    small: traits.small ?? isSmall(model, tiers),
  };
}

export function modelResolver(settings: ModelSettings): ResolveModels {
  return (choice, earlier) => {
    const base = earlier ?? settings.defaults;
    // Naming a default means it: the earlier choices for each role would only hide it.
    const kept = choice.default === undefined ? base : { fallback: base.fallback };
    const chosen = { default: base.default, ...kept, ...choice };
    const { default: first, seats = [], controller = null, checker = null, fallback = [] } = chosen;
    const pointers = new Map<string, string>([
      [first, "default"],
      ...seats.map((name, index) => [name, `seats/${index}`] as const),
      ...(controller === null ? [] : [[controller, "controller"] as const]),
      ...(checker === null ? [] : [[checker, "checker"] as const]),
      ...fallback.map((name, index) => [name, `fallback/${index}`] as const),
    ]);
    const pinned = [...pointers].map(([name, pointer]) =>
      pin(settings, name, `/models/${pointer}`),
    );
    return { default: first, seats, controller, checker, fallback, pinned };
  };
}
