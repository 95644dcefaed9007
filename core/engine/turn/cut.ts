// Whether a server cut a request short in silence. The only sign is its count of the tokens that it read.
import { byteLength } from "../../base/text.ts";
import { estimateTokens } from "../../base/tokens.ts";
import type { ModelRequest } from "./request.ts";

const count = (text: string, pattern: RegExp): number =>
  text.length - text.replace(pattern, "").length;

/** The fewest tokens that any tokenizer makes of a character. They agree on ASCII, and differ severalfold elsewhere. */
function fewestTokens(text: string): number {
  const dense = count(text, /[\p{sc=Han}\p{sc=Hangul}]+/gu);
  const other = count(text, /\P{ASCII}+/gu) - dense;
  return estimateTokens([text.replace(/ ?\P{ASCII}+/gu, "")]) + dense / 2 + other / 5;
}

/** Ours is wasteful with most scripts already. Others may also take each digit alone. */
const mostTokens = (text: string): number =>
  estimateTokens([text]) * 1.3 + count(text, /\d+/g) * 0.7;

/** A server that cuts fills its window. Ollama fills half of it, and keeps a few tokens of the start besides. */
const fills = (input: number, window: number): boolean =>
  window >= 2048 && (input === window || (input >= window / 2 + 2 && input <= window / 2 + 16));

/** `perhaps` is a count that a cut would give, of a request that may or may not be that long. */
export function wasCut(
  { parts, model, counted = [] }: ModelRequest,
  input: number,
): "yes" | "perhaps" | "no" {
  const sum = (tokens: (text: string) => number): number =>
    parts.reduce((all, { text }) => all + tokens(text), 0);
  if (input === 0) return "no";
  if (input * 6 < sum(byteLength) && input < sum(fewestTokens) * 0.6) return "yes";

  const power = 2 ** Math.round(Math.log2(input));
  const likely = [power, 2 * power, model.context_window ?? 0].find((window) =>
    fills(input, window),
  );
  const isUsual = likely && (input === likely || input <= likely / 2 + 3);
  if (isUsual && input < sum(fewestTokens) * (input === likely ? 0.97 : 0.8)) return "yes";

  // A window that nobody told us of is still a round number.
  const isRound = (tokens: number): boolean =>
    tokens >= 2048 && (tokens % 1000 === 0 || tokens % 1024 === 0);
  const window = likely ?? [2 * (input - 2), 2 * (input - 3)].find(isRound);
  if (!window || sum(mostTokens) < window) return "no";
  // A request that was sent back is longer, so an honest count of it is higher.
  return counted.includes(input) ? "yes" : "perhaps";
}
