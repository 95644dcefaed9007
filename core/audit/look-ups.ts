// On an indexed pack: what was looked up was asked for, and what was cited was seen.
import { isDeepStrictEqual } from "node:util";
import { askedBy, unseenIn } from "../engine/look-ups/retrieval.ts";
import { byTurn, turnOf } from "../record/call.ts";
import { foundIf, type Finding } from "../record/findings.ts";
import { callName, type History } from "./history.ts";

export function checkLookUps({ revisions, calls }: History): Finding[] {
  const turns = byTurn(calls);
  return calls.flatMap((call) => {
    const { look_ups, shown, submission } = call;
    const index = revisions[call.revision - 1]?.index;
    const tries = (turns.get(turnOf(call)) ?? []).filter((one) => one.try <= call.try);
    const before = tries.find((one) => one.try === call.try - 1);
    const made = tries.flatMap((one) => one.look_ups);
    const asked = look_ups.length > 0 && before?.outcome === "looks_up" ? askedBy(before) : [];
    const wasAsked = isDeepStrictEqual(
      look_ups.map(({ tool, input }) => ({ tool, input })),
      asked,
    );
    const wasShown = look_ups.every(({ found }) => found.every((id) => shown.includes(id)));
    const agrees =
      !submission ||
      isDeepStrictEqual([submission.look_ups, submission.shown], [index ? made : [], shown]);
    const unseen =
      index && submission ? unseenIn(submission.reply, [...index.passages, ...shown]) : [];
    const name = callName(call);
    return [
      ...foundIf(
        !wasAsked || !wasShown,
        "pack_differs",
        `${name} has look-ups that its seat did not ask for, or was not shown.`,
      ),
      ...foundIf(
        !agrees,
        "submission_differs",
        `${name} has a submission that misstates what its seat saw.`,
      ),
      ...foundIf(
        unseen.length > 0,
        "citation_unresolved",
        `${name} cites ${unseen.join(", ")}, which it was not shown.`,
      ),
    ];
  });
}
