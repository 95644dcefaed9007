// Builds the request for one try on one model, and sizes it.
import type { z } from "zod";
import { byteLength } from "../../base/text.ts";
import { BYTES_PER_TOKEN, estimateTokens } from "../../base/tokens.ts";
import type { Allowance, Prompt, Turn } from "../../protocols/protocol.ts";
import { CACHE_TERMS, type SharedStart } from "../../record/cache.ts";
import type { LookUp, Part } from "../../record/call.ts";
import { worstCase, type Amount, type PinnedModel } from "../../record/models.ts";
import { withLookUps, type Envelope } from "./envelope.ts";
import { schemaAsJson, schemaInWords, wireSchema, type WireSchema } from "./wire.ts";

/** How a request is made to begin as others do. */
export interface Sharing {
  shared: SharedStart;
  envelope: Envelope | null;
}

export interface ModelRequest {
  model: PinnedModel;
  prompt: Prompt;
  parts: Part[];
  schema: WireSchema;
  /** What is sent in its place, if anything. */
  envelope: Envelope | null;
  /** No tokenizer makes more tokens than this of the request. */
  mostInput: number;
  outputCap: number;
  reserved: Amount;
  retrieval?: Retrieval;
  sharing?: Sharing;
  spare: number;
  /** The tokens of input that the server reported for the turn's earlier, shorter requests. */
  counted?: number[];
  /** Asked only of a reply whose findings are all optional. */
  canSpareRepair?: () => boolean;
}

export interface Variation {
  extra: boolean;
  repair?: Part[];
  /** Each reply that ran into the cap doubles it, twice at most. */
  truncations?: number;
  /** The provider has refused a cap as too high, so ask for the reply alone. */
  leastCap?: boolean;
  /** On an indexed pack, what the call is shown beyond the index; or in a forecast, the tokens to leave for that. */
  retrieval?: Retrieval;
  spare?: number;
  sharing?: Sharing;
}

/** Room for what a chat template adds around the messages. */
const TEMPLATE_TOKENS = 300;

/** The tokens of a reply at its word limit, with its JSON, in a language that takes many. */
export const replyTokens = (prompt: Prompt): number => Math.ceil(prompt.mostWords * 2.5) + 200;

/** A tenth more than our tokenizer counts, since the model's is another. */
export const likelyInput = (parts: Part[]): number =>
  Math.ceil(estimateTokens(parts.map((part) => part.text)) * 1.1) + 50;

/** Our own words go in the role that the prompt keeps for them, so a user message of material alone stays so. */
function assembled({ parts, own = [], later }: Prompt, format: string, repair: Part[]): Part[] {
  if (later) {
    const last: Part = { role: "user", kind: "instruction", source: null, text: format };
    return [...parts, ...own, ...later, last, ...repair];
  }
  const role = parts.at(-1)?.role ?? "user";
  const shared: Part[] = [...parts, { role, kind: "instruction", source: null, text: format }];
  return role === "system" && repair[0]?.role === "user"
    ? [...shared, ...repair.map((part) => ({ ...part, role })), ...own]
    : [...shared, ...own, ...repair];
}

export function draftRequest(
  turn: Turn,
  model: PinnedModel,
  allowance: Allowance,
  {
    repair = [],
    truncations = 0,
    leastCap = false,
    retrieval,
    spare = 0,
    sharing,
  }: Partial<Variation> = {},
): ModelRequest & { fits: boolean } {
  const plain = turn.prompt({
    ...allowance,
    small: model.small,
    lateSystem: CACHE_TERMS[model.cache]?.lateSystem,
  });
  const prompt = retrieval?.adapt(plain) ?? plain;
  const schema = wireSchema(prompt.schema);
  const shared = sharing?.envelope ?? null;
  const envelope = retrieval?.mayAsk
    ? withLookUps(shared, prompt.schema, retrieval.mayAsk)
    : shared;
  const format = [
    schemaInWords(prompt.schema),
    `Use at most ${prompt.mostWords} words in all.`,
    ...(envelope ? [envelope.words] : []),
  ].join("\n");
  const parts = assembled(prompt, format, repair);
  const texts = [...parts.map((part) => part.text), schemaAsJson(envelope?.schema ?? schema)];
  const mostInput = texts.reduce(
    (sum, text) => sum + byteLength(text) + 2,
    TEMPLATE_TOKENS + spare * BYTES_PER_TOKEN,
  );

  const roomy = (replyTokens(prompt) + model.reasoning_tokens) * 2 ** Math.min(truncations, 2);
  const wanted = leastCap ? replyTokens(prompt) : roomy;
  const window = model.context_window ?? Infinity;
  const room = mostInput + wanted <= window ? wanted : window - likelyInput(parts) - spare;
  // The reason for a repair may eat into the cap, so that a turn which fitted can also be repaired.
  const least = Math.ceil(replyTokens(prompt) * (repair.length > 0 ? 0.6 : 1));
  const outputCap = Math.max(least, Math.min(wanted, room));
  const reserved = worstCase(model, mostInput, outputCap);
  return {
    model,
    prompt,
    parts,
    schema,
    envelope,
    mostInput,
    outputCap,
    reserved,
    retrieval,
    sharing,
    spare,
    fits: room >= outputCap,
  };
}

/** The fullest form of the request that fits the model's context, or the smallest if none does. */
export function buildRequest(
  turn: Turn,
  model: PinnedModel,
  variation: Variation,
): ModelRequest & { fits: boolean } {
  const { extra, repair = [] } = variation;
  const full = draftRequest(turn, model, { digest: false, extra }, variation);
  if (full.fits) return full;
  const reasonAlone = repair.filter((part) => part.role === "user");
  return draftRequest(turn, model, { digest: true, extra }, { ...variation, repair: reasonAlone });
}

export const tokensNeeded = (request: ModelRequest): number =>
  likelyInput(request.parts) + request.spare + replyTokens(request.prompt);

/** What a call is shown beyond the index. */
export interface Retrieval {
  /** Its reply is to be look-ups, and no answer. */
  asks: boolean;
  /** Set if its reply may be either: the schema of look-ups. */
  mayAsk: z.ZodType | null;
  /** Those that are made for this call, and all of the turn's. */
  fresh: LookUp[];
  look_ups: LookUp[];
  /** The passages, in the order shown. */
  shown: string[];
  adapt: (prompt: Prompt) => Prompt;
}
