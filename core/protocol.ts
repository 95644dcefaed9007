// What a protocol is. It is written as a script that runs from the top each time: a move whose
// result is in the record returns it at once, and the first move that has none is the next step.
import type { z } from "zod";
import type { Part } from "./call.ts";
import type {
  Answer,
  Approval,
  Blocker,
  Brief,
  Council,
  Panel,
  PreviousVerdict,
  Setup,
  Sources,
  Submission,
  Verdict,
} from "./council.ts";
import type { Pack } from "./evidence.ts";
import type { Block } from "./report/document.ts";

/** What a script may read. Replies and people's answers reach it only as the results of moves. */
export interface Sitting {
  brief: Brief;
  pack: Pack;
  setup: Setup;
  previous_verdict: PreviousVerdict | null;
  sources: Sources;
}

export interface Finding {
  /** A hard finding is never accepted. A soft one earns one repair. A note is only recorded. */
  weight: "hard" | "soft" | "note";
  message: string;
}

export interface Prompt<Reply = never> {
  /** The engine describes the reply after these. Keep them the same for a whole round, for the cache. */
  parts: Part[];
  /** What only this seat is sent, which goes last. */
  own?: Part[];
  schema: z.ZodType;
  /** Going over it is a soft finding. The output cap follows from it. */
  mostWords: number;
  check?: (reply: Reply) => Finding[];
  derive?: (reply: Reply) => Record<string, unknown>;
}

export interface Allowance {
  /** The request did not fit the model's context, so other seats' words must be shortened. */
  digest: boolean;
  /** The budget has room for the turn's `extra`. */
  extra: boolean;
}

export interface Turn<Reply = never> {
  /** Further work that the turn may offer the model, if there is room for it. */
  extra?: { rounds: number; calls: number };
  prompt: (allowance: Allowance) => Prompt<Reply>;
}

export interface SeatTurn<Reply = never> extends Turn<Reply> {
  persona_id: string;
}

/** A lasting move's result holds in later epochs too. */
interface Lasting {
  lasting?: boolean;
}

export type Proposal = Pick<Approval, "subject" | "proposal" | "reason">;

export type Move =
  | ({ type: "ask"; kind: string; turn: Turn } & Lasting)
  | { type: "round"; kind: string; turns: SeatTurn[] }
  | { type: "seat"; panel: Panel }
  | ({ type: "approval" } & Proposal & Lasting)
  | ({ type: "halt"; blocker: Blocker } & Lasting);

export type Script<Result> = Generator<Move, Result, unknown>;

/** Why a proposal was denied, and what the person asked for in its place. */
export interface Denial {
  note: string | null;
  answer: string | null;
}

/** One turn of the controller. */
export function* ask<Reply>(
  kind: string,
  turn: Turn<Reply>,
  options: Lasting = {},
): Script<Submission<Reply>> {
  return (yield { type: "ask", kind, turn, ...options }) as Submission<Reply>;
}

/** One turn for each seat, in parallel. It returns only when all have answered, in their order. */
export function* round<Reply>(kind: string, turns: SeatTurn<Reply>[]): Script<Submission<Reply>[]> {
  return (yield { type: "round", kind, turns }) as Submission<Reply>[];
}

/** Pins the personas and the options in the record. */
export function* seat(panel: Panel): Script<void> {
  yield { type: "seat", panel };
}

/** Waits for a person's decision. Null means approved. */
export function* approval(proposal: Proposal, options: Lasting = {}): Script<Denial | null> {
  return (yield { type: "approval", ...proposal, ...options }) as Denial | null;
}

/** Blocks the council until a person answers. */
export function* halt(blocker: Blocker, options: Lasting = {}): Script<Answer> {
  return (yield { type: "halt", blocker, ...options }) as Answer;
}

export interface Protocol {
  name: string;
  /** Raise it with any change that would make a stored council replay differently. */
  version: number;
  summary: string;
  /** The `panel` field of a request. */
  panelSchema: z.ZodObject;
  deliberate: (sitting: Sitting) => Script<Verdict>;
  /** The same `panel` with fewer seats, largest first, for when a context is too small. */
  smallerPanels: (panel: Setup["panel"]) => { size: number; panel: Setup["panel"] }[];
  report: {
    verdict: (verdict: Verdict, council: Council) => Block[];
    submission: (submission: Submission) => string;
  };
}
