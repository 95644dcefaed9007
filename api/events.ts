// A council's events, made from the ledger alone, so that any API process can give them.
import { markerOf, unchecked } from "../core/claims/marks.ts";
import type {
  CheckEvent,
  SeatEvent,
  StallEvent,
  WaitingEvent,
} from "../core/contract/responses.ts";
import { READERS } from "../core/engine/replay.ts";
import { givenUp } from "../core/engine/turn/tries.ts";
import { inApiUnits } from "../core/record/budget.ts";
import {
  acceptedCalls,
  callsOfTurn,
  isOpen,
  sinceLookUps,
  type Call,
  type Submission,
} from "../core/record/call.ts";
import type { Manifest } from "../core/record/council.ts";
import { marksOf, NOT_YET } from "../core/record/marks.ts";
import { chainFor } from "../core/record/models.ts";
import { spendOf } from "../core/record/spend.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { viewStall, viewSubmission, viewWaiting } from "./views.ts";

const PAGE = 50;

export type Event =
  | { type: "revision"; data: Manifest }
  | { type: "seat"; data: SeatEvent }
  | { type: "check"; data: CheckEvent }
  | { type: "stall"; data: StallEvent }
  | { type: "waiting"; data: WaitingEvent }
  | { type: "spend"; data: ReturnType<typeof inApiUnits<"spend">> };

const withCodeMarks = (submission: Submission): Submission =>
  markerOf(marksOf(submission), unchecked(NOT_YET))(submission);

const checkEvent = ({
  epoch,
  turn,
  try: number,
  model,
  outcome,
  problems,
  submission,
}: Call): Event => ({
  type: "check",
  data: {
    epoch,
    turn,
    try: number,
    model,
    outcome,
    problems,
    marks: submission ? marksOf(submission) : [],
  },
});

function hasTriesLeft(
  { role, seat }: Call,
  tries: Call[],
  { models, panel, tries_since }: Manifest,
): boolean {
  const place =
    role === "seat"
      ? Math.max(
          0,
          panel.personas.findIndex(({ id }) => id === seat),
        )
      : role;
  const recent = sinceLookUps(tries).filter(({ revision }) => revision >= tries_since);
  return chainFor(models, place === "reader" ? READERS : place).some(
    ({ name }) => !givenUp(recent.filter(({ model }) => model === name)),
  );
}

function seatEvent(call: Call, calls: Call[], head: Manifest): Event {
  const { epoch, turn, model, round, outcome } = call;
  // A flawed reply comes to stand when its repair ends, however that ends.
  const tries = callsOfTurn(calls, epoch, turn).filter((one) => one.try <= call.try);
  const [accepted] = acceptedCalls(tries);
  const ended = accepted ? "answered" : outcome === "looks_up" ? "looking_up" : "failed";
  const data: SeatEvent = {
    epoch,
    turn,
    kind: call.kind,
    try: call.try,
    persona_id: call.seat,
    round: round && { number: round.number, kind: round.kind, seats: round.seats },
    model,
    will_retry: !isOpen(call) && ended === "failed" && hasTriesLeft(call, tries, head),
    ...(isOpen(call)
      ? { state: "working", outcome: null, problems: [], submission: null }
      : {
          state: ended,
          outcome,
          problems: call.problems,
          submission: accepted?.submission
            ? viewSubmission(withCodeMarks(accepted.submission))
            : null,
        }),
  };
  return { type: "seat", data };
}

export const isFinal = ({ status, archived }: Manifest): boolean =>
  status === "complete" || archived;

/** All that a client has been told. Clients in the same place are told the same next. */
export interface Place {
  revision: number;
  /** Of the calls that no revision links yet. */
  told: string[];
  stall?: string;
  waiting?: string;
}

export interface News {
  events: Event[];
  place: Place;
  /** Whether more can be told at once. */
  hasMore: boolean;
}

const stateOf = (call: Call): string => `${call.id} ${isOpen(call)}`;

/** What has happened since: each revision after its calls, and then the calls since. A final revision ends it. */
export async function newsSince(ledger: Ledger, id: string, before: Place): Promise<News> {
  // Read first, so that none of them is from after a revision that has yet to be told.
  const unclaimed = await ledger.journal.unclaimed(id);
  const revisions = await ledger.revisions(id, { from: before.revision + 1, limit: PAGE });
  const head = await ledger.head(id);
  const calls = await ledger.journal.calls(head);

  const told = new Set(before.told);
  const untold = (ids: string[], under: Manifest): Event[] =>
    calls
      .filter((call) => ids.includes(call.id) && !(call.role === "checker" && isOpen(call)))
      .filter((call) => told.size < told.add(stateOf(call)).size)
      .toSorted((a, b) => (a.sequence ?? a.started_at) - (b.sequence ?? b.started_at))
      .map((call) => (call.role === "checker" ? checkEvent(call) : seatEvent(call, calls, under)));

  const events: Event[] = [];
  let last = before;
  for (const manifest of revisions) {
    events.push(...untold(manifest.calls, manifest), { type: "revision", data: manifest });
    // A revision's event carries no stall or wait, so one that goes on is told again.
    last = { revision: manifest.revision, told: before.told };
    if (isFinal(manifest)) return { events, place: last, hasMore: false };
  }
  if (revisions.length === PAGE) return { events, place: last, hasMore: true };

  const seats = untold(unclaimed, head);
  if (seats.length > 0)
    events.push(...seats, { type: "spend", data: inApiUnits(spendOf(head, calls), "spend") });
  const stall = await ledger.stalls.of(head);
  if (stall?.message !== last.stall)
    events.push({ type: "stall", data: { stall: viewStall(stall) } });
  const waiting = viewWaiting(await ledger.waits.of(head));
  if (waiting?.message !== last.waiting) events.push({ type: "waiting", data: { waiting } });
  const place = {
    revision: last.revision,
    told: calls.flatMap((call) => (unclaimed.includes(call.id) ? stateOf(call) : [])),
    stall: stall?.message,
    waiting: waiting?.message,
  };
  return { events, place, hasMore: false };
}
