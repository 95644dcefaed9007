import { z } from "zod";
import { cacheRuleSchema, type CacheUse } from "./cache.ts";

export const CONTROLLER = "controller";
export const CHECKER = "checker";
export const READER = "reader";

const whole = z.int().nonnegative();

/** Micro-dollars for a million tokens, for a request whose input is over `above_tokens`. */
const tierSchema = z.strictObject({
  above_tokens: whole,
  input: whole,
  cached_input: whole,
  cache_write: whole,
  output: whole,
});
export type Tier = z.infer<typeof tierSchema>;

/** How a server is asked for JSON and given an output cap. */
export const dialectSchema = z.strictObject({
  format: z.enum(["json_schema", "json_object", "prompt"]),
  cap_field: z.enum(["max_completion_tokens", "max_tokens"]),
  /** It takes the fields that mark what to cache, if its model has any. */
  cache_marks: z.boolean(),
});
export type Dialect = z.infer<typeof dialectSchema>;

export const reasoningEffortSchema = z.enum([
  "none",
  "minimal",
  "low",
  "medium",
  "high",
  "xhigh",
  "max",
]);

/** A model as it was resolved when it was chosen. Later changes of settings leave it as it is. */
const pinnedModelSchema = z.strictObject({
  name: z.string(),
  provider: z.string(),
  model: z.string(),
  /** Null when the price is unknown, which is never the same as free. */
  price: z.array(tierSchema).nullable(),
  context_window: whole.nullable(),
  /** Added to each output cap, because the cap includes reasoning. */
  reasoning_tokens: whole,
  reasoning_effort: reasoningEffortSchema.nullable(),
  temperature: z.number().nullable(),
  cache: cacheRuleSchema,
  dialect: dialectSchema,
  rehearsal: z.boolean(),
  /** It is given little room to write in, and its doubts about a claim accuse nobody. */
  small: z.boolean(),
});
export type PinnedModel = z.infer<typeof pinnedModelSchema>;

export const modelsSchema = z.strictObject({
  default: z.string(),
  seats: z.array(z.string()),
  controller: z.string().nullable(),
  checker: z.string().nullable(),
  fallback: z.array(z.string()),
  pinned: z.array(pinnedModelSchema),
});
export type Models = z.infer<typeof modelsSchema>;

export type ModelChoice = Partial<Omit<Models, "pinned">>;

/** Lays a choice over an earlier one, or over the service's defaults, and pins what it names. */
export type ResolveModels = (choice: ModelChoice, earlier?: Models) => Models;

export const usageSchema = z.strictObject({
  /** Includes the cached and the cache-written tokens. */
  input: whole,
  cached_input: whole,
  cache_write: whole,
  /** Includes the reasoning tokens. */
  output: whole,
  reasoning: whole,
});
export type Usage = z.infer<typeof usageSchema>;

export const amountSchema = z.strictObject({ tokens: whole, cost_micros: whole.nullable() });
export type Amount = z.infer<typeof amountSchema>;

export const NOTHING: Amount = { tokens: 0, cost_micros: 0 };

/** An unknown cost passes nothing, and nothing passes one. */
export const exceeds = (charged: Amount, reserved: Amount): boolean =>
  charged.tokens > reserved.tokens ||
  (charged.cost_micros ?? 0) > (reserved.cost_micros ?? Infinity);

export function total(amounts: Amount[]): Amount {
  const unpriced = amounts.some((amount) => amount.cost_micros === null);
  return {
    tokens: amounts.reduce((sum, amount) => sum + amount.tokens, 0),
    cost_micros: unpriced ? null : amounts.reduce((sum, one) => sum + (one.cost_micros ?? 0), 0),
  };
}

export const isPriced = (models: Models): boolean =>
  models.pinned.every(({ price }) => price !== null);

export function pinned(models: Models, name: string): PinnedModel {
  const model = models.pinned.find((candidate) => candidate.name === name);
  if (!model) throw new Error(`The model ${name} is not pinned`);
  return model;
}

/** A seat's place in the panel, from 0; or a role that has none. */
export type Place = number | typeof CONTROLLER | typeof CHECKER;

/** The models that may take a turn, first choice first. */
export function chainFor(models: Models, place: Place): [PinnedModel, ...PinnedModel[]] {
  const chosen =
    typeof place === "number"
      ? models.seats[place % models.seats.length]
      : (models[place] ?? models.controller);
  const first = chosen ?? models.default;
  const rest = [...new Set(models.fallback)].filter((name) => name !== first);
  return [pinned(models, first), ...rest.map((name) => pinned(models, name))];
}

const tiersUpTo = (price: Tier[], input: number): Tier[] =>
  price.filter((tier) => tier.above_tokens === 0 || input > tier.above_tokens);

export function costOf({ price }: PinnedModel, usage: Usage): number | null {
  const tier = price && tiersUpTo(price, usage.input).at(-1);
  if (!tier) return null;
  const input =
    (usage.input - usage.cached_input - usage.cache_write) * tier.input +
    usage.cached_input * tier.cached_input +
    usage.cache_write * tier.cache_write;
  return Math.ceil((input + usage.output * tier.output) / 1e6);
}

/** Null if it neither read nor wrote a cache. A model with no price saves nothing that can be counted. */
export function cacheUse(model: PinnedModel, usage: Usage): CacheUse | null {
  const { cached_input: read_tokens, cache_write: written_tokens } = usage;
  if (read_tokens + written_tokens === 0) return null;
  const plain = costOf(model, { ...usage, cached_input: 0, cache_write: 0 });
  return { read_tokens, written_tokens, saved_micros: (plain ?? 0) - (costOf(model, usage) ?? 0) };
}

/** The most that a call can be billed, if the provider keeps to the cap and to its price list. */
export function worstCase({ price }: PinnedModel, input: number, output: number): Amount {
  const costs = tiersUpTo(price ?? [], input).map((tier) => {
    const dearestInput = Math.max(tier.input, tier.cached_input, tier.cache_write);
    return Math.ceil((input * dearestInput + output * tier.output) / 1e6);
  });
  return { tokens: input + output, cost_micros: costs.length > 0 ? Math.max(...costs) : null };
}
