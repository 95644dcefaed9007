// A change of pack or question: the rounds so far are superseded, and the same panel starts again.
import { schedule } from "../engine/advance.ts";
import { checkContext, suggestBudget } from "../engine/forecast.ts";
import { fitPack } from "../engine/look-ups/pack-index.ts";
import { withSearches, type Searched } from "../engine/look-ups/retrieval.ts";
import { replay } from "../engine/replay.ts";
import type { Clock } from "../engine/turn/next-try.ts";
import { supports } from "../engine/versions.ts";
import { removedAfter } from "../evidence/items.ts";
import type { Pack } from "../evidence/pack.ts";
import { requireMaterialChange } from "../record/attempts.ts";
import {
  heldBy,
  statusFields,
  type Approval,
  type Council,
  type State,
} from "../record/council.ts";
import { withJournal } from "../record/journal.ts";
import { requireAllowed } from "./allowed.ts";

/** Each that is pending or approved is made void. */
export function withoutRulingApprovals(council: Council): Council {
  const approvals = council.approvals.map((approval): Approval => {
    const live = approval.status === "pending" || approval.status === "approved";
    return approval.subject === "ruling" && live ? { ...approval, status: "void" } : approval;
  });
  return { ...council, approvals };
}

export async function nextEpoch(state: State): Promise<State> {
  const council = { ...withoutRulingApprovals(state.council), epoch: state.council.epoch + 1 };
  const next = await fitPack(withJournal({ ...state, council }));
  if (council.status !== "draft") await requireMaterialChange(next);
  return { ...next, council: { ...next.council, panel: replay(next).panel } };
}

/** A council at rest stays at rest, since only a resume may spend. But why it rests may have changed. */
export function withCurrentStop(state: Searched, clock: Clock): Council {
  const { council } = state;
  const progress = replay(state);
  if (council.status === "exhausted" && progress.on === "turns") {
    const next = schedule(state, progress.steps, clock);
    const suggested = suggestBudget(state, clock.now);
    const exhaustion =
      "exhaustion" in next ? next.exhaustion : { ...council.exhaustion, suggested };
    return { ...council, ...statusFields.exhausted(exhaustion) };
  }
  const waitedForPerson = ["approval", "missing_evidence", "deadlock", "unanswered"].includes(
    council.blocker?.kind ?? "",
  );
  if (waitedForPerson && progress.on === "turns") {
    const message = "The evidence has changed. Resume, and the panel starts again on the new pack.";
    return { ...council, ...statusFields.blocked({ kind: "paused", message }) };
  }
  return council;
}

/** Format 1 has no place for them. */
export function removedFor(state: State, { items }: Pack): Council["removed"] {
  const removed = removedAfter(heldBy(state), items);
  return removed.length > 0 && supports(state.council, "removed_ids") ? removed : null;
}

/** Null when the pack is the one that the council already has. */
export async function changeEvidence(
  state: State,
  pack: Pack,
  clock: Clock,
): Promise<Council | null> {
  requireAllowed(state.council, "evidence");
  if (pack.id === state.pack.id) return null;
  const council = { ...state.council, evidence_pack_id: pack.id, removed: removedFor(state, pack) };
  const changed = await nextEpoch({ ...state, council, pack });
  // A council at rest may be resumed on another model, so the resume makes this check for it.
  if (council.status === "in_progress") checkContext(changed);
  return withCurrentStop(await withSearches(changed), clock);
}
