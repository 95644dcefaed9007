// The room that a call has for passages of a pack that does not fit.
import { byteLength } from "../../base/text.ts";
import { BYTES_PER_TOKEN, estimateTokens } from "../../base/tokens.ts";

/** The room that a text takes, in tokens. It is never so little that its bytes are out of bounds. */
export const weightOf = (text: string): number =>
  Math.ceil(Math.max(estimateTokens([text]) * 1.1, byteLength(text) / BYTES_PER_TOKEN));

/** Takes things while they fit, and passes over those that do not. */
export class TokenAllowance {
  left: number;

  constructor(tokens: number) {
    this.left = tokens;
  }

  tryTake(text: string): boolean {
    const weight = weightOf(text);
    if (weight > this.left) return false;
    this.left -= weight;
    return true;
  }
}
