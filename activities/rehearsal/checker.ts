// The stand-in as a checker. It goes by shared words, and understands nothing.
import { isMostlyIn, sharedWords } from "../../core/claims/overlap.ts";
import { hasField, type WireSchema } from "../../core/engine/turn/wire.ts";
import { claimsIn, sentencesOf } from "./request.ts";

export const isCheck = (schema: WireSchema): boolean => hasField(schema, "evidence_sentence");

export function rehearseCheck(prompt: string, schema: WireSchema): object {
  const entry = schema.properties?.checks?.items;
  const verdicts = (entry ?? schema).properties?.verdict?.enum;
  const doubt = verdicts?.includes("not_stated") ? "not_stated" : "unclear";
  const checks = claimsIn(prompt).map(({ claim, passage }, at) => {
    const [best = ""] = sentencesOf(passage).toSorted(
      (a, b) => sharedWords(claim, b) - sharedWords(claim, a),
    );
    return {
      ...(entry && { number: at + 1 }),
      evidence_sentence: best.split(" ", 60).join(" "),
      verdict: isMostlyIn(claim, passage) ? "supported" : doubt,
    };
  });
  return entry ? { checks } : { ...checks[0] };
}
