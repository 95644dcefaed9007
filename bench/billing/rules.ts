// What each provider's published rules make of a request's input. They are written apart from Council's own.
import { createHash } from "node:crypto";
import { encode } from "gpt-tokenizer/encoding/o200k_base";

export interface Block {
  text: string;
  prompt_cache_breakpoint?: object;
  cache_control?: object;
}

/** A request of either API, in the order in which a provider reads it. */
export interface Request {
  model: string;
  schema: object | undefined;
  messages: { role: string; blocks: Block[] }[];
  isExplicit: boolean;
}

export interface Input {
  all: number;
  read: number;
  written: number;
}

export interface Rule {
  least: number;
  lifeMs: number;
  /** An entry ends at every so many tokens, and is free to write. Else only at a mark. */
  every?: number;
  mark?: "prompt_cache_breakpoint" | "cache_control";
  /** Unless the request says otherwise, the last user message ends in a mark. */
  marksLast?: true;
  skipsSchema?: true;
}

export const RULES = {
  "OpenAI, GPT-5.6 and later": {
    least: 1024,
    lifeMs: 1_800_000,
    mark: "prompt_cache_breakpoint",
    marksLast: true,
  },
  "OpenAI, earlier": { least: 1024, lifeMs: 300_000, every: 128 },
  Anthropic: { least: 4096, lifeMs: 300_000, mark: "cache_control" },
  "Any prefix": { least: 64, lifeMs: 3_600_000, every: 64, skipsSchema: true },
  None: { least: Infinity, lifeMs: 0 },
} satisfies Record<string, Rule>;

/** The tokens, and the places in them at which an entry may end. */
function laidOut(rule: Rule, { schema, messages, isExplicit }: Request): [number[], number[]] {
  let tokens = schema && !rule.skipsSchema ? encode(JSON.stringify(schema)) : [];
  const ends: number[] = [];
  const lastOfUser = messages.findLast(({ role }) => role === "user")?.blocks.at(-1);
  for (const { role, blocks } of messages) {
    tokens = tokens.concat(encode(`\n${role}\n`));
    for (const block of blocks) {
      tokens = tokens.concat(encode(block.text, { disallowedSpecial: new Set() }));
      const isImplicit = rule.marksLast && !isExplicit && block === lastOfUser;
      if (isImplicit || (rule.mark && block[rule.mark])) ends.push(tokens.length);
    }
  }
  for (let end = rule.every ?? Infinity; end <= tokens.length; end += rule.every ?? 0)
    ends.push(end);
  return [tokens, ends.filter((end) => end >= rule.least)];
}

export class Cache {
  readonly #until = new Map<string, number>();
  /** Those that were paid for, and that nothing has read yet. */
  readonly unread = new Set<string>();

  /** What it writes serves only requests that start after `answered` is called. */
  take(rule: Rule, request: Request): Input & { answered: () => void } {
    const [tokens, ends] = laidOut(rule, request);
    const hash = createHash("sha256").update(request.model);
    const entries = ends.map((end, at) => {
      hash.update(Uint32Array.from(tokens.slice(ends[at - 1] ?? 0, end)));
      return { end, key: hash.copy().digest("hex") };
    });
    const now = Date.now();
    const hit = entries.findLast(({ key }) => (this.#until.get(key) ?? 0) > now);
    const last = entries.at(-1);
    const read = hit?.end ?? 0;
    const written = rule.every ? 0 : (last?.end ?? 0) - read;
    if (hit) this.unread.delete(hit.key);
    if (last && written > 0) this.unread.add(last.key);
    const answered = (): void =>
      entries.forEach(({ key }) => this.#until.set(key, now + rule.lifeMs));
    return { all: tokens.length, read, written, answered };
  }
}
