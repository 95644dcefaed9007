// The stand-in as a checker. It goes by shared words, and understands nothing.
import { isMostlyIn, sharedWords } from "../../core/claims/overlap.ts";
import { hasField, type WireSchema } from "../../core/engine/turn/wire.ts";
import { claimsIn, sentencesOf } from "./reading.ts";

export const isCheck = (schema: WireSchema): boolean => hasField(schema, "evidence_sentence");

export function rehearseCheck(prompt: string, schema: WireSchema): object {
  const judged = claimsIn(prompt).map(({ field, claim, passage }): [string | null, object] => {
    const [best = ""] = sentencesOf(passage).toSorted(
      (a, b) => sharedWords(claim, b) - sharedWords(claim, a),
    );
    const verdicts = (field ? schema.properties?.[field] : schema)?.properties?.verdict?.enum;
    const doubt = verdicts?.includes("not_stated") ? "not_stated" : "unclear";
    return [
      field,
      {
        evidence_sentence: best.split(" ", 60).join(" "),
        verdict: isMostlyIn(claim, passage) ? "supported" : doubt,
      },
    ];
  });
  return judged.find(([field]) => field === null)?.[1] ?? Object.fromEntries(judged);
}
