// How providers cache the start of a request, and what that has saved a council.
import { z } from "zod";

export const cacheRuleSchema = z.enum([
  "none",
  "prefix",
  "implicit",
  "breakpoint",
  "cache_control",
]);
export type CacheRule = z.infer<typeof cacheRuleSchema>;

export interface CacheTerms {
  /** The reply's schema counts as the start of the request, so two schemas share nothing. */
  schemaFirst: boolean;
  /** A system message may follow the user's. */
  lateSystem: boolean;
  leastTokens: number;
  /** From the start of the request that last used an entry. */
  lifeMs: number;
  /** The usual prices of a written and of a read token, against a plain one. Charges go by the model's own. */
  write: number;
  read: number;
}

const MINUTE = 60_000;

const USUAL = { schemaFirst: true, lateSystem: false, leastTokens: 1024, lifeMs: 5 * MINUTE };

export const CACHE_TERMS: Record<CacheRule, CacheTerms | null> = {
  none: null,
  // DeepSeek, Gemini and Groq.
  prefix: { ...USUAL, schemaFirst: false, write: 1, read: 0.5 },
  // OpenAI before GPT-5.6.
  implicit: { ...USUAL, write: 1, read: 0.5 },
  // OpenAI since.
  breakpoint: { ...USUAL, lateSystem: true, lifeMs: 30 * MINUTE, write: 1.25, read: 0.1 },
  // Anthropic. Its least length differs by model, and this is the highest.
  cache_control: { ...USUAL, leastTokens: 4096, write: 1.25, read: 0.1 },
};

const whole = z.int().nonnegative();

/** The start of a request that it has in common with others of its council. */
export const sharedStartSchema = z.strictObject({
  /** How many of its parts. */
  parts: whole,
  /** The same for all requests that can use one entry. */
  key: z.string(),
  has_envelope: z.boolean(),
});
export type SharedStart = z.infer<typeof sharedStartSchema>;

export const cacheUseSchema = z.strictObject({
  read_tokens: whole,
  written_tokens: whole,
  /** Against the same input with no cache. Below zero while writes have cost more than reads have saved. */
  saved_micros: z.int(),
});
export type CacheUse = z.infer<typeof cacheUseSchema>;

/** Null if no call has touched a cache. */
export function cacheUseOf(calls: { cache: CacheUse | null }[]): CacheUse | null {
  const uses = calls.flatMap(({ cache }) => cache ?? []);
  if (uses.length === 0) return null;
  const sum = (field: keyof CacheUse): number => uses.reduce((all, use) => all + use[field], 0);
  return {
    read_tokens: sum("read_tokens"),
    written_tokens: sum("written_tokens"),
    saved_micros: sum("saved_micros"),
  };
}
