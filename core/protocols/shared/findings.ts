import { copiedShare, stringsIn } from "../../base/text.ts";
import type { Submission } from "../../record/call.ts";
import type { ReplyFinding } from "../protocol.ts";

const findingIf =
  (weight: ReplyFinding["weight"]) =>
  (fails: boolean, message: string): ReplyFinding[] =>
    fails ? [{ weight, message }] : [];

export const hardIf = findingIf("hard");
export const softIf = findingIf("soft");
export const noteIf = findingIf("note");

export const oneQuestion = (field: string, text: string | null | undefined): ReplyFinding[] =>
  softIf((text?.match(/[?？؟]/g)?.length ?? 0) > 1, `${field} must be one question.`);

/** A small model that sums up each seat gives one seat's sentences to another. */
export function misattributed(
  field: string,
  seat: string,
  summary: string,
  said: Submission<object>[],
): ReplyFinding[] {
  const share = (id: string): number =>
    copiedShare(
      summary,
      stringsIn(said.filter((one) => one.persona_id === id).map((one) => one.reply)).join(" "),
    );
  const bar = Math.max(0.65, share(seat) + 0.35);
  const author = said.find(({ persona_id }) => share(persona_id) >= bar)?.persona_id;
  return softIf(
    author !== undefined,
    `The ${field} of ${seat} is in the words of ${author}. Give the point that ${seat} made.`,
  );
}
