// Why a council has stopped, in words.
import { attemptStamp } from "../engine/versions.ts";
import { attemptIsOver } from "../record/attempts.ts";
import { METERS } from "../record/budget.ts";
import type { Council } from "../record/council.ts";

function cause(council: Council & { status: "blocked" | "exhausted" }): string {
  if (council.status === "blocked") return council.blocker.message;
  const { meter } = council.exhaustion;
  return meter === "attempts" && attemptIsOver(council)
    ? "The last attempt ended with no consensus. Accept that, with a note; or convene a new " +
        "council on a different question; or raise max_attempts, with a note."
    : `The next call does not fit ${METERS[meter].limit}.`;
}

export function whyStopped(council: Council & { status: "blocked" | "exhausted" }): string {
  const stamp = attemptStamp(council);
  return stamp ? `${cause(council)} This is ${stamp}.` : cause(council);
}
