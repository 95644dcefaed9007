// What a person adds to a complete council's annex.
import { invalidField, Refusal } from "../base/refusal.ts";
import { oneLine } from "../base/text.ts";
import type { AnnexRequest } from "../contract/requests.ts";
import { choicesOf } from "../engine/versions.ts";
import type { Addition } from "../record/annex.ts";
import { isOpen } from "../record/call.ts";
import type { Act, Council, Journalled } from "../record/council.ts";
import { spendOf } from "../record/spend.ts";

/** So that a bundle stays within what a verifier reads. */
const MOST_ENTRIES = 1000;

function optionNamed(council: Council, typed: string): string {
  const options = choicesOf(council).filter((one) => one !== council.ruling?.option);
  const option = options.find((one) => oneLine(one).toLowerCase() === oneLine(typed).toLowerCase());
  if (option !== undefined) return option;
  throw invalidField("/right_option", `must be one that was not chosen: ${options.join(", ")}`);
}

export function additionTo(
  council: Council,
  annex: Addition[],
  request: AnnexRequest,
  act: Act,
): Addition {
  if (council.status !== "complete")
    throw new Refusal(
      "not_allowed",
      `Only a complete council has an annex, and this one is ${council.archived ? "archived" : council.status}.`,
    );
  if (annex.length >= MOST_ENTRIES)
    throw new Refusal("not_allowed", "An annex takes at most 1,000 entries.");
  switch (request.kind) {
    case "note":
      return { ...act, kind: "note" };
    case "review":
      if (request.review_at && annex.some(({ kind }) => kind === "superseded"))
        throw new Refusal(
          "not_allowed",
          "The decision is superseded. Set the review on its successor.",
        );
      return { ...act, kind: "review", review_at: request.review_at };
    case "outcome": {
      const { result, right_option: typed } = request;
      if (typed && result === "right")
        throw invalidField("/right_option", "is for a ruling that was not right");
      return {
        ...act,
        kind: "outcome",
        result,
        right_option: typed ? optionNamed(council, typed) : null,
      };
    }
  }
}

/** The head is then final, as the annex needs. */
export function requireErasable({ council, calls }: Journalled): void {
  if (council.status !== "complete" && !council.archived)
    throw new Refusal(
      "not_allowed",
      `Only a council that is complete or archived can have an item erased, and this one is ${council.status}. Archive it first.`,
    );
  if (calls.some(isOpen) || spendOf(council, calls).model_calls > council.spend.model_calls)
    throw new Refusal(
      "not_allowed",
      "Replies that were in flight have yet to land. Try again shortly.",
    );
}
