// The stand-in as a reader. It goes by the question's words, and understands nothing.
import { sharedWords } from "../../core/claims/overlap.ts";
import { passageIdsIn, questionIn, textOf } from "./request.ts";

export function rehearseReading(prompt: string): object {
  const question = questionIn(prompt);
  const picks = passageIdsIn(prompt)
    .map((passage) => ({ passage, shared: sharedWords(question, textOf(prompt, passage)) }))
    .filter(({ shared }) => shared > 0)
    .toSorted((a, b) => b.shared - a.shared)
    .slice(0, 2)
    .map(({ passage }) => ({ passage }));
  return { most_important: "These share the most words with the question.", picks };
}
