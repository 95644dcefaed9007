import { clip, oneLine } from "../../core/base/text.ts";

export type Mask = (text: string) => string;

/** A shorter key is a placeholder such as "ollama", and masking it would mangle ordinary words. */
const SHORTEST_KEY = 8;

/** Removes the service's keys from whatever a provider sent, in the spellings that an echo may take. */
export function maskFor(keys: (string | null)[]): Mask {
  const spellings = keys
    .filter((key): key is string => key !== null && key.length >= SHORTEST_KEY)
    .flatMap((key) => [key, encodeURIComponent(key), key.replaceAll("/", "\\/"), btoa(key)])
    .toSorted((a, b) => b.length - a.length);
  return (text) => spellings.reduce((masked, key) => masked.replaceAll(key, "[key]"), text);
}

/** Also hides what only looks like a key, or like a piece of one. Too eager for a model's reply. */
export const maskLookalikes: Mask = (text) =>
  text.replace(/\b(sk-|gsk_|AIza|xai-)[\w*.-]{8,}|(?<=Bearer )[\w*.~+/=-]{12,}/g, "[key]");

/** One line of another's words, fit to store and to show. Masked before they are cut, so no half key is left. */
export const maskedLine = (mask: Mask, words: string, length: number): string =>
  clip(oneLine(maskLookalikes(mask(words))), length).toWellFormed();
