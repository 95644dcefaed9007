// Flags on how the question is put. They know English only, so they warn and never refuse.
import { stringsIn } from "../../base/text.ts";
import type { Brief } from "../../record/council.ts";

const LEADING = [
  /\b(obvious(ly)?|clearly|surely|undeniabl[ye]|undoubtedly|unquestionably|of course|no[- ]brainer)\b/gi,
  /\b(everyone|everybody|we all|all experts|any sane \w+) (knows?|agrees?|would)\b/gi,
  /\b(only a fool|(don't|do|wouldn't) you (not )?agree|don't you think|goes without saying|without a doubt)\b/gi,
  /\b(please (approve|reject|confirm)|the only (sensible|sane|reasonable|real) \w+)\b/gi,
  /\b(shouldn't|isn't|wouldn't|aren't) (we|it|this|that)\b/gi,
  /(?<=, )(right|correct)\?/gi,
];

/** It opens with a word that asks for more than yes or no, and no later clause asks for just that. */
function isOpenQuestion(question: string): boolean {
  const asked = question.split(/(?<=[.!?])\s+/).findLast((sentence) => sentence.includes("?"));
  const text = (asked ?? question).trim();
  return (
    /^(which|what|who|whom|how|why|when|where)\b/i.test(text) &&
    !/, (should|shall|can|do|does|is|are|will|would|must)\b/i.test(text)
  );
}

export function wordingFlags(brief: Brief): string[] {
  const text = stringsIn([brief.question, brief.options, brief.success_criteria, brief.constraints])
    .join("\n")
    .replaceAll("’", "'");
  const phrases = new Set(
    LEADING.flatMap((pattern) => text.match(pattern) ?? []).map((one) => `"${one.toLowerCase()}"`),
  );
  return [
    ...(phrases.size > 0
      ? [`The wording pushes toward one answer: ${[...phrases].join(", ")}.`]
      : []),
    ...(isOpenQuestion(brief.question)
      ? ["The question does not seem to be one that yes or no can answer."]
      : []),
  ];
}
