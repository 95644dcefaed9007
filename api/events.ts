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
import { Ledger } from "../ledger/ledger.ts";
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

/** One client's place in a council's events. */
export class Feed {
  readonly #ledger: Ledger;
  readonly #id: string;
  readonly #told = new Set<string>();
  #revision: number;
  #stall: string | undefined;
  #waiting: string | undefined;

  constructor(ledger: Ledger, id: string, afterRevision: number) {
    this.#ledger = ledger;
    this.#id = id;
    this.#revision = afterRevision;
  }

  #untold(ids: string[], calls: Call[], head: Manifest): Event[] {
    return calls
      .filter((call) => ids.includes(call.id) && !(call.role === "checker" && isOpen(call)))
      .filter((call) => this.#told.size < this.#told.add(`${call.id} ${isOpen(call)}`).size)
      .toSorted((a, b) => (a.sequence ?? a.started_at) - (b.sequence ?? b.started_at))
      .map((call) => (call.role === "checker" ? checkEvent(call) : seatEvent(call, calls, head)));
  }

  /** All that has happened since it was last asked: each revision after its calls, and then the calls since. */
  async *news(): AsyncGenerator<Event> {
    const { journal } = this.#ledger;
    for (;;) {
      // Read first, so that none of them is from after a revision that has yet to be told.
      const unclaimed = await journal.unclaimed(this.#id);
      const revisions = await this.#ledger.revisions(this.#id, {
        from: this.#revision + 1,
        limit: PAGE,
      });
      const head = await this.#ledger.head(this.#id);
      const calls = await journal.calls(head);
      for (const manifest of revisions) {
        yield* this.#untold(manifest.calls, calls, manifest);
        yield { type: "revision", data: manifest };
        this.#revision = manifest.revision;
        // A revision's event carries no stall or wait, so one that goes on is told again.
        this.#stall = this.#waiting = undefined;
      }
      if (revisions.length === PAGE) continue;
      const seats = this.#untold(unclaimed, calls, head);
      yield* seats;
      if (seats.length > 0)
        yield {
          type: "spend",
          data: inApiUnits(spendOf(head, calls), "spend"),
        };
      const stall = await this.#ledger.stalls.of(head);
      if (stall?.message !== this.#stall)
        yield { type: "stall", data: { stall: viewStall(stall) } };
      this.#stall = stall?.message;
      const waiting = viewWaiting(await this.#ledger.waits.of(head));
      if (waiting?.message !== this.#waiting) yield { type: "waiting", data: { waiting } };
      this.#waiting = waiting?.message;
      return;
    }
  }
}
