import { LRUCache } from "lru-cache";
import { onDemand } from "./built.ts";

type Tokenizer = typeof import("gpt-tokenizer/encoding/cl100k_base");

// The vocabulary takes 300 ms and 40 MB to load, and most commands never need it.
export const loadTokenizer = onDemand<Tokenizer>("gpt-tokenizer");

/** The bytes that are allowed for each token of a cap. English has about four. */
export const BYTES_PER_TOKEN = 5;

// Slices bound the work on text with no spaces, and a sample of them bounds it on huge text.
const SLICE = 1000;
const MOST_SLICES = 100;

const counted = new LRUCache<string, number>({
  maxSize: 8_000_000,
  sizeCalculation: (_, text) => text.length + 1,
  memoMethod(text) {
    const stride = Math.max(SLICE, Math.ceil(text.length / MOST_SLICES));
    let tokens = 0;
    for (let at = 0; at < text.length; at += stride) {
      tokens += loadTokenizer().countTokens(text.slice(at, at + SLICE), {
        disallowedSpecial: new Set(),
      });
    }
    return Math.ceil((tokens * stride) / SLICE);
  },
});

/** A likely count, for estimates and context checks. Reservations use bytes, which never undercount. */
export const estimateTokens = (texts: string[]): number =>
  texts.reduce((sum, text) => sum + counted.memo(text), 0);
