// The next step of a council, as a pure function of its head and its journal.
import { isDeepStrictEqual } from "node:util";
import { clip, inSeries } from "../base/text.ts";
import { METERS } from "../record/budget.ts";
import { isOpen } from "../record/call.ts";
import {
  isFull,
  SERVICE,
  statusFields,
  type Approval,
  type Blocker,
  type Cause,
  type Change,
  type Council,
  type Exhaustion,
  type Journalled,
  type Manifest,
  type Skip,
  type State,
  type StatusFields,
} from "../record/council.ts";
import { withJournal } from "../record/journal.ts";
import { approversNeeded } from "../record/people.ts";
import { suggestWithChecks } from "./check-costs.ts";
import { suggestBudget } from "./forecast.ts";
import type { Searched } from "./look-ups/retrieval.ts";
import { replay, type Step, type Wait } from "./replay.ts";
import { blockerOf, nextTry, type Clock, type NextTry } from "./turn/next-try.ts";
import { formatOf } from "./versions.ts";

/** Commit this and ask again; or run these turns. No turns means that the council is at rest. */
export type Advance = { commit: Change } | { turns: string[] };

export type Schedule =
  | { turns: string[] }
  | { skips: Skip[] }
  | { blocker: Blocker }
  | { exhaustion: Exhaustion };

const byService = (type: Cause["type"], council: Council): Change => ({
  council,
  cause: { type, actor: SERVICE, note: null },
});

const commit = (type: Cause["type"], council: Council): Advance => ({
  commit: byService(type, council),
});

function whySkipped(step: Step, next: NextTry): string {
  const who = step.role === "checker" ? "the checker" : "a second ruling";
  if (next.kind === "over_budget")
    return `${METERS[next.meter].limit} had no room to spare for ${who}`;
  return `No usable reply came for ${who}. ${next.kind === "stuck" ? clip(next.reason, 300) : ""}`.replace(
    /\.$/,
    "",
  );
}

/** Nothing is skipped for want of budget by a council that must stop for more in any case. */
function skipping(state: Searched, steps: Step[], tries: NextTry[], clock: Clock): Schedule {
  const { council } = state;
  const whys = steps.map((step, at) => whySkipped(step, tries[at] as NextTry));
  const skips = [
    ...council.skips,
    ...[...new Set(whys)].map((why) => ({
      epoch: council.epoch,
      turns: steps.filter((_, at) => whys[at] === why).map(({ key }) => key),
      why,
    })),
  ];
  const without = { ...state, council: { ...council, skips } };
  const progress = replay(without);
  const next = progress.on === "turns" && schedule(without, progress.steps, clock);
  return next && "exhaustion" in next ? next : { skips };
}

/** Runs whatever can run. A council stops only when nothing can, and never for an optional step. */
export function schedule(state: Searched, steps: Step[], clock: Clock): Schedule {
  const all = steps.map((step) => nextTry(state, step, clock));
  const ready = all.filter((next) => next.kind === "ready");
  // A cache entry serves only requests that start after its writer's reply, so one turn goes first.
  const turns = ready
    .filter((next) => !next.writes || next === ready.find(({ writes }) => writes === next.writes))
    .map(({ step }) => step.key);
  const tries = all.filter((_, at) => !steps[at]?.optional);
  if (tries.length === 0) return turns.length > 0 ? { turns } : skipping(state, steps, all, clock);
  if (tries.some(({ kind }) => kind === "ready")) return { turns };

  const blocker = blockerOf(tries);
  if (blocker) return { blocker };

  const [nearest] = tries
    .filter((next) => next.kind === "over_budget")
    .toSorted((a, b) => a.meter.localeCompare(b.meter) || a.needed - b.needed);
  if (!nearest) throw new Error("A council waits for turns, and has none");
  const { meter, needed } = nearest;
  const suggested = suggestBudget(state, clock.now);
  const enough = Math.max(needed, suggested[meter] ?? 0);
  const least = { ...suggested, [meter]: enough };
  const more = suggestWithChecks(state, clock.now);
  const with_checks = more && { ...least, ...more, [meter]: Math.max(enough, more[meter] ?? 0) };
  return { exhaustion: { meter, needed, suggested: least, ...(with_checks && { with_checks }) } };
}

export function approvalBlocker(
  { id, subject, status, reason, endorsed = [] }: Approval,
  needed: number,
): Blocker {
  const count = needed > 1 ? ` It takes ${needed} people, and has ${endorsed.length}.` : "";
  const message =
    status === "denied"
      ? `The proposed ${subject} (${id}) was denied. Resume with an answer, and it is proposed anew.`
      : `The proposed ${subject} (${id}) awaits approval. ${reason}${count}`;
  return { kind: "approval", message };
}

function awaitingApproval(council: Council, wait: Wait & { on: "approval" }): Council {
  const { subject, proposal, reason } = wait.asked;
  const approval: Approval = wait.approval ?? {
    id: `A${council.approvals.length + 1}`,
    gate: wait.gate,
    epoch: council.epoch,
    status: "pending",
    decided: null,
    subject,
    proposal,
    reason,
  };
  const approvals = wait.approval ? council.approvals : [...council.approvals, approval];
  return {
    ...council,
    approvals,
    ...statusFields.blocked(approvalBlocker(approval, approversNeeded(council))),
  };
}

/** A deadlock with no attempt left is a matter of budget. The suggestion covers one more. */
function halted(state: State, blocker: Blocker, now: number): StatusFields {
  const { council } = state;
  const needed = council.spend.attempts + 1;
  if (blocker.kind !== "deadlock" || needed <= council.budget.attempts) {
    return statusFields.blocked(blocker);
  }
  const afresh = { ...state, council: { ...council, epoch: council.epoch + 1 } };
  return statusFields.exhausted({
    meter: "attempts",
    needed,
    suggested: suggestBudget(afresh, now),
  });
}

const openTurns = ({ calls }: Journalled): string[] => [
  ...new Set(calls.filter(isOpen).map((call) => call.turn)),
];

/** A council at rest has only the replies in flight to take in. That needs neither its pack nor its protocol. */
export function advanceAtRest(head: Journalled): Advance {
  const turns = openTurns(head);
  if (turns.length > 0) return { turns };
  const { council } = withJournal(head);
  const landed = council.spend.model_calls > head.council.spend.model_calls;
  return landed ? commit("replies_landed", council) : { turns: [] };
}

/** As a pause does, it keeps the replies in flight. */
function interrupted(head: Journalled, why: Blocker): Change {
  const { council } = withJournal(head);
  // Format 1 has no such kind, and a pause is the nearest that it has.
  const isKnown = formatOf(council).blocks.fields.blocker.safeParse(why).success;
  const blocker: Blocker = isKnown ? why : { ...why, kind: "paused" };
  return byService("blocked", { ...council, ...statusFields.blocked(blocker) });
}

/** Stops a council whose next step keeps failing. */
export const blockOnFault = (head: Journalled, cause: string): Change =>
  interrupted(head, {
    kind: "fault",
    message: `Council itself failed at the next step: ${cause} All that was paid for is kept. Resume once the operator has mended the cause.`,
  });

export function blockOnMonthlyLimit(
  head: Journalled,
  micros: Record<"limit" | "spent" | "needed", number>,
): Change {
  const { workspace } = head.council;
  const [limit, spent, needed] = [micros.limit, micros.spent, micros.needed].map(
    (one) => `${one / 1e6} USD`,
  );
  return interrupted(head, {
    kind: "spending_limit",
    message: `The workspace ${workspace} has spent ${spent} of its ${limit} for this month, and the next call may cost ${needed}. All that was paid for is kept. Resume when the next month begins in UTC, or once the operator has raised workspaces.${workspace}.monthly_limit_usd.`,
  });
}

/** For a council that is in progress. */
export function advance(head: Searched<State<Manifest>>, clock: Clock): Advance {
  const turns = openTurns(head);
  if (turns.length > 0) return { turns };

  const current = withJournal(head);
  const before = head.council;
  const progress = replay(current);
  const council = { ...current.council, panel: progress.panel };
  const hasRead = progress.reading?.picks && council.readings.length > before.readings.length;
  if (hasRead || council.rounds.filter(isFull).length > before.rounds.filter(isFull).length) {
    return commit("round_finished", council);
  }
  switch (progress.on) {
    case "nothing":
      return commit("completed", { ...council, ...statusFields.complete(progress.verdict) });
    case "approval":
      return commit("blocked", awaitingApproval(council, progress));
    case "answer": {
      const stop = halted(current, progress.blocker, clock.now);
      return commit(stop.blocker ? "blocked" : "exhausted", { ...council, ...stop });
    }
    case "comments": {
      const message = `The ruling was already being written, so it does not answer ${inSeries(progress.unanswered.map(({ id }) => id))}. It can be ruled on again, for the price of that turn, or stand as it is.`;
      return commit("blocked", {
        ...council,
        ...statusFields.blocked({ kind: "unanswered", message }),
      });
    }
    case "turns": {
      const answered = council.controller_turns.length > before.controller_turns.length;
      if (answered || !isDeepStrictEqual(council.panel, before.panel)) {
        return commit("controller_answered", council);
      }
      const next = schedule(current, progress.steps, clock);
      if ("turns" in next) return next;
      if ("skips" in next) return commit("turns_skipped", { ...council, ...next });
      return "blocker" in next
        ? commit("blocked", { ...council, ...statusFields.blocked(next.blocker) })
        : commit("exhausted", { ...council, ...statusFields.exhausted(next.exhaustion) });
    }
  }
}
