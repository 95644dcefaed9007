// The rules that guard each commit, held against the record again.
import { brokenInvariants } from "../engine/invariants.ts";
import { turnOf } from "../record/call.ts";
import { found, foundIf, type Finding } from "../record/findings.ts";
import { weakened } from "../record/locks.ts";
import { callName, packOf, type History } from "./history.ts";

export function checkRevisions({ revisions, calls }: History, only?: string): Finding[] {
  const findings = new Map<string, Finding>();
  for (const [index, child] of revisions.entries()) {
    const settled = calls.filter(({ linked_in }) => linked_in <= child.revision);
    const parent = revisions[index - 1] ?? null;
    // A rule that is broken tends to stay so, and only the first time tells anything.
    for (const { rule, finding } of brokenInvariants({ parent, child, calls: settled }, only)) {
      const detail = `Revision ${child.revision} breaks the rule that ${rule}.`;
      if (!findings.has(rule)) findings.set(rule, found(finding, detail));
    }
  }
  return [...findings.values()];
}

export const checkTemplate = (history: History): Finding[] =>
  history.revisions
    .flatMap((revision) =>
      weakened(revision, packOf(history, revision)).map(({ pointer }) =>
        found(
          "broken_invariant",
          `Revision ${revision.revision} weakens ${pointer}, which its template locks.`,
        ),
      ),
    )
    .slice(0, 1);

export function checkCalls({ revisions, calls }: History): Finding[] {
  const tries = new Map<string, number>();
  return calls.flatMap((call) => {
    const turn = turnOf(call);
    const skips = call.try !== (tries.get(turn) ?? 0) + 1;
    tries.set(turn, call.try);
    const under = revisions[call.revision - 1];
    const allowed =
      under?.status === "in_progress" &&
      under.council_id === call.council_id &&
      under.epoch === call.epoch &&
      under.revision < call.linked_in &&
      under.models.pinned.some(({ name }) => name === call.model);
    return [
      ...foundIf(
        skips,
        "broken_invariant",
        `${callName(call)} does not follow on the try before it.`,
      ),
      ...foundIf(
        !allowed,
        "broken_invariant",
        `${callName(call)} was not made under a revision that was in progress, with its epoch and model.`,
      ),
    ];
  });
}
