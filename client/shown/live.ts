// A council as it moves: its head, with what its events have told since.
import { capitalised } from "../../core/base/text.ts";
import type { EventOptions } from "../events.ts";
import type { CouncilEvent, Manifest, SeatEvent, Spend, Submission } from "../types.ts";
import { withDelays, type Delays } from "./delays.ts";
import { inWords, roundName } from "./words.ts";

export interface Live {
  head: Manifest;
  spend: Spend;
  /** The last news of each turn in the head's epoch. */
  turns: SeatEvent[];
}

/** The events tell of a wait that goes on, and not of one that ended before they began. */
export const liveOf = (head: Manifest): Live => ({
  head: withDelays(head, { waiting: null }),
  spend: head.spend,
  turns: [],
});

/** The options of `client.events` that keep a stall or a wait up to date. */
export const tellingDelays = (update: (change: (live: Live) => Live) => void): EventOptions => {
  const tell = (delays: Delays): void =>
    update((live) => ({ ...live, head: withDelays(live.head, delays) }));
  return { onStall: (stall) => tell({ stall }), onWaiting: (waiting) => tell({ waiting }) };
};

export function withEvent(live: Live, { type, data }: CouncilEvent): Live {
  if (type === "spend") return { ...live, spend: data };
  if (type === "seat") {
    if (data.epoch !== live.head.epoch) return live;
    return { ...live, turns: [...live.turns.filter(({ turn }) => turn !== data.turn), data] };
  }
  // A command's answer may have come before its event.
  if (data.revision <= live.head.revision) return live;
  // A failure from before a resume says nothing of the next try.
  const turns = live.turns.filter(
    ({ epoch, state }) =>
      epoch === data.epoch && (state !== "failed" || data.cause.type !== "resumed"),
  );
  return { head: data, spend: data.spend, turns };
}

export interface Position {
  option: string;
  confidence: number;
}

/** Null for a turn that takes none, such as a counterfactual. */
export function positionIn({ option, vote, confidence }: Record<string, unknown>): Position | null {
  const taken = option ?? vote;
  if (typeof taken !== "string" || typeof confidence !== "number") return null;
  return { option: taken === "other" ? "Another course" : taken, confidence };
}

/** A stock seat goes by its own name, and one that was written for the question by its expertise. */
export function seatName({ personas }: Pick<Manifest, "personas">, id: string): string {
  const persona = personas.find((one) => one.id === id);
  return capitalised(persona && /^S\d+$/.test(id) ? persona.expertise : id);
}

export interface Seat {
  id: string;
  name: string;
  state: SeatEvent["state"] | "waiting" | "retrying";
  /** Why its last try failed, or that it is being tried again. */
  remark: string | null;
  submission: Submission | null;
}

export interface Stage {
  number: number;
  kind: string;
  name: string;
  seats: Seat[];
}

/** A try that failed is no failure of the seat's while another is to come. */
export const stateOf = ({ state, will_retry }: SeatEvent, { status }: Manifest): Seat["state"] =>
  will_retry && status === "in_progress" ? "retrying" : state;

function remarkOn({ state, outcome, problems, try: tried }: SeatEvent): string | null {
  if (state === "failed") return problems[0] ?? inWords(outcome ?? "failed");
  return state === "working" && tried > 1 ? `try ${tried}` : null;
}

/** Such as "Writing the ruling, trying again: The reply is not JSON". */
export function controllerInWords(turn: SeatEvent, head: Manifest): string {
  const again = stateOf(turn, head) === "retrying" ? ", trying again" : "";
  const task = CONTROLLER[turn.kind] ?? "Writing the ruling";
  return [task + again, remarkOn(turn)].filter(Boolean).join(": ");
}

/** The rounds of this epoch, with one that no revision holds yet. */
export function stagesOf({ head, turns }: Live): Stage[] {
  const stored = head.rounds.filter(({ superseded }) => !superseded);
  const headings = [...stored, ...turns.flatMap(({ round }) => round ?? [])];
  return [...new Map(headings.map((round) => [round.number, round])).values()].map(
    ({ number, kind, seats }) => ({
      number,
      kind,
      name: roundName(kind),
      seats: seats.map((id): Seat => {
        const kept = stored
          .find((round) => round.number === number)
          ?.submissions.find((one) => one.persona_id === id);
        const told = turns.find((one) => one.round?.number === number && one.persona_id === id);
        return {
          id,
          name: seatName(head, id),
          state: kept ? "answered" : told ? stateOf(told, head) : "waiting",
          remark: kept || !told ? null : remarkOn(told),
          submission: kept ?? told?.submission ?? null,
        };
      }),
    }),
  );
}

const CONTROLLER: Record<string, string> = {
  panel: "Convening the panel",
  framing: "Framing the question",
  reading: "Reading all of the evidence",
};

/** Between the rounds and the ruling, and after it, only the checker is at work. */
export const isChecking = (live: Live): boolean =>
  live.head.status === "in_progress" &&
  live.head.use_checker &&
  !controllerTurn(live) &&
  stagesOf(live).length > 0 &&
  stagesOf(live).every(({ seats }) => seats.every(({ state }) => state === "answered"));

export const CHECKING = "Checking claims against their passages";

/** The controller's turn or a reader's, if one is under way. */
export const controllerTurn = ({ turns }: Live): SeatEvent | undefined =>
  turns.findLast(({ round, state }) => round === null && state !== "answered");
