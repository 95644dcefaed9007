// The stand-in as a reader. It goes by the question's words, and understands nothing.
import { sharedWords } from "../../core/claims/overlap.ts";
import type { WireSchema } from "../../core/engine/turn/wire.ts";
import { passageIdsIn, questionIn, textOf } from "./request.ts";

export const isReading = ({ properties = {} }: WireSchema): boolean =>
  "picks" in properties || "passage" in properties;

export function rehearseReading(prompt: string, { properties = {} }: WireSchema): object {
  const question = questionIn(prompt);
  const picks = passageIdsIn(prompt)
    .map((passage) => ({ passage, shared: sharedWords(question, textOf(prompt, passage)) }))
    .filter(({ shared }) => shared > 0)
    .toSorted((a, b) => b.shared - a.shared)
    .slice(0, 2)
    .map(({ passage }) => ({ passage }));
  return "picks" in properties
    ? { most_important: "These share the most words with the question.", picks }
    : { fact: "This shares the most words with the question.", passage: picks[0]?.passage ?? null };
}
