// What a protocol is. It is written as a script that runs from the top each time: a move whose
// result is in the record returns it at once, and the first move that has none is the next step.
import type { z } from "zod";
import type { Ground, Marker } from "../claims/marks.ts";
import type { Pack } from "../evidence/pack.ts";
import type { Part, RoundHeading, Submission } from "../record/call.ts";
import type {
  Answer,
  Approval,
  Blocker,
  Brief,
  Council,
  Index,
  Panel,
  Persona,
  PreviousVerdict,
  Setup,
  Sources,
  Verdict,
} from "../record/council.ts";
import type { Material } from "../record/material.ts";
import type { Block, Entry, Point } from "../wording/document.ts";
import type { Roster } from "./panel/roster.ts";

/** What a script may read. Replies and people's answers reach it only as the results of moves. */
export interface Inputs {
  brief: Brief;
  pack: Pack;
  index: Index | null;
  setup: Setup;
  previous_verdict: PreviousVerdict | null;
  sources: Sources;
  /** How the council's format shows a model the brief and the evidence. */
  material: Material;
  /** The question was reworded after the council began. */
  reworded: boolean;
}

export interface ReplyFinding {
  /**
   * A hard finding is never accepted. A soft one earns one repair, and so does an optional one if the budget has
   * that to spare. A note is only recorded.
   */
  weight: "hard" | "soft" | "optional" | "note";
  message: string;
}

export interface Prompt<Reply = never> {
  /** The engine describes the reply after these, in the last one's role. Shared parts hit a cache. */
  parts: Part[];
  /** What only this seat is sent, which goes last. */
  own?: Part[];
  /** Such as the talk about look-ups. It follows all else, and the reply is described after it. */
  later?: Part[];
  schema: z.ZodType;
  /** One that the turn has after other replies than a forecast makes up. Without it, that turn misses a cache. */
  otherSchema?: () => z.ZodType;
  /** Going over it is a soft finding. The output cap follows from it. */
  mostWords: number;
  check?: (reply: Reply) => ReplyFinding[];
  /** `sent` is the request that the reply answered, as the journal has it. */
  derive?: (reply: Reply, sent: Part[]) => Record<string, unknown>;
}

export interface Allowance {
  /** The request did not fit the model's context, so other seats' words must be shortened. */
  digest: boolean;
  /** The budget has room for the turn's `extra`. */
  extra: boolean;
  /** It goes to a small model. */
  small?: boolean;
  /** Its model takes a system message after the user's, and caches what comes before that. */
  lateSystem?: boolean;
  /** How many of the council's comments had been made when it was asked, if not all. */
  comments?: number;
}

export interface Turn<Reply = never> {
  /** Further work that the turn may offer the model, if there is room for it. */
  extra?: { rounds: number; calls: number };
  /** It may write the ruling, and so must answer each comment. */
  rules?: true;
  prompt: (allowance: Allowance) => Prompt<Reply>;
}

export interface SeatTurn<Reply = never> extends Turn<Reply> {
  persona_id: string;
  /** It goes to the checker, and not to a seat of the panel. */
  isCheck?: true;
}

/** A move's result lapses with its epoch, unless it lasts as long as the question or the council. */
export interface Lifetime {
  lasts?: "question" | "council";
}

export interface RoundRules {
  /** The engine refuses to send a request of this round that holds a seat's answer. */
  blind?: boolean;
  /** It does not count against `max_rounds`. */
  free?: boolean;
  /** It counts against `max_attempts`. */
  attempt?: boolean;
}

/** A round as a protocol calls for it. Whoever records an attempt adds the digest of what it was held on. */
export type RoundPlan = Omit<RoundHeading, "attempt"> & { attempt: boolean };

export type Proposal = Pick<Approval, "subject" | "proposal" | "reason">;

/** What has claims in it, and the turn that made them. */
export interface Claimant {
  id: string;
  reply: unknown;
}

export interface Checked {
  marked: Marker;
  /** Finds the figures of a text that are not in the brief or the evidence, and do not follow from these grounds. */
  strayFigures: (grounds: Ground[]) => (text: string) => string[];
}

export type Move =
  | ({ type: "ask"; kind: string; turn: Turn; as?: string; optional?: boolean } & Lifetime)
  | { type: "marks"; of?: Claimant }
  | ({ type: "open"; kind: string; seats: string[] } & RoundRules)
  | { type: "turns"; round: RoundPlan; turns: SeatTurn[] }
  | { type: "seat"; panel: Panel }
  | { type: "detour"; due: boolean }
  | { type: "set_aside"; source: string }
  | { type: "stand"; ruling: Verdict["ruling"] }
  | ({ type: "approval" } & Proposal & Lifetime)
  | ({ type: "halt"; blocker: Blocker } & Lifetime);

export type Script<Result> = Generator<Move, Result, unknown>;

/** Why a proposal was denied, and what the person asked for in its place. */
export interface Denial {
  note: string | null;
  answer: string | null;
}

/** One turn of the controller, which may speak `as` one of the seats. */
export function* ask<Reply>(
  kind: string,
  turn: Turn<Reply>,
  options: Lifetime & { as?: string } = {},
): Script<Submission<Reply>> {
  return (yield { type: "ask", kind, turn, ...options }) as Submission<Reply>;
}

/** One turn for each seat, in parallel. It returns only when all have answered, in their order. */
export function* round<Reply>(
  kind: string,
  turns: SeatTurn<Reply>[],
  rules: RoundRules = {},
): Script<Submission<Reply>[]> {
  const seats = turns.map((turn) => turn.persona_id);
  const heading = (yield { type: "open", kind, seats, ...rules }) as RoundPlan;
  return (yield { type: "turns", round: heading, turns }) as Submission<Reply>[];
}

/** A round in which the seats answer one after another, each knowing what the earlier ones said. */
export function* roundInTurn<Reply>(
  kind: string,
  personas: Persona[],
  turnOf: (persona: Persona, earlier: Submission<Reply>[]) => SeatTurn<Reply>,
): Script<Submission<Reply>[]> {
  const seats = personas.map(({ id }) => id);
  const heading = (yield { type: "open", kind, seats }) as RoundPlan;
  let said: Submission<Reply>[] = [];
  for (const persona of personas) {
    const turns = [turnOf(persona, said)];
    said = [...said, ...((yield { type: "turns", round: heading, turns }) as Submission<Reply>[])];
  }
  return said;
}

/** Whether to do further work that replies call for. A forecast says yes until those replies are in. */
export function* detour(due: boolean): Script<boolean> {
  return (yield { type: "detour", due }) as boolean;
}

/** Waits for the checks of every claim of the rounds so far, and of this one's. Null if the version checks none. */
export function* marks(of?: Claimant): Script<Checked | null> {
  return (yield { type: "marks", of }) as Checked | null;
}

/** Runs the controller's turns of a script only on budget that the council can spare. Null if one is skipped. */
export function* ifSpare<Result>(script: Script<Result>): Script<Result | null> {
  for (let next = script.next(); ;) {
    if (next.done) return next.value;
    const move = next.value;
    const result = yield move.type === "ask" ? { ...move, optional: true } : move;
    if (move.type === "ask" && result === null) return null;
    next = script.next(result);
  }
}

/** Whether a person has asked for the ruling of this turn to be written again, since a comment came after it. */
export function* isSetAside(source: string): Script<boolean> {
  return (yield { type: "set_aside", source }) as boolean;
}

/** Waits for a person's word, if the ruling leaves a comment unanswered. */
export function* stand(ruling: Verdict["ruling"]): Script<void> {
  yield { type: "stand", ruling };
}

/** Pins the personas and the options in the record. */
export function* seat(panel: Panel): Script<void> {
  yield { type: "seat", panel };
}

/** Waits for a person's decision. Null means approved. */
export function* approval(proposal: Proposal, options: Lifetime = {}): Script<Denial | null> {
  return (yield { type: "approval", ...proposal, ...options }) as Denial | null;
}

/** Blocks the council until a person answers. */
export function* halt(blocker: Blocker, options: Lifetime = {}): Script<Answer> {
  return (yield { type: "halt", blocker, ...options }) as Answer;
}

export interface Protocol {
  name: string;
  /** It rises with any change that would make a stored council replay differently. See docs/changing.md. */
  version: number;
  /** For choosing between protocols. The counts are for the usual panel, with options given or not. */
  about: { summary: string; use_for: string; calls: string; depth: string };
  /** It is there for others to be measured against, so forms and agents are not offered it. */
  isBaseline?: boolean;
  /** It is no way of deciding, so the catalogue leaves it out. */
  decidesNothing?: boolean;
  /** Its claims get no marks: it makes none, or it is from before they were checked. */
  skipsChecks?: boolean;
  /** Its turns get more room when the effort is `thorough`. */
  takesEffort?: boolean;
  /** The `panel` field of a request. */
  panelSchema: z.ZodObject;
  /** The seats, if they are always the same. */
  seats?: Persona[];
  /** What a ruling may name, if not the panel's options. */
  outcomes?: string[];
  /** It has a round that counts against `max_attempts`. */
  attempts?: boolean;
  /** Settles on the draft whatever depends on the service's settings. It is kept as `setup.seating`. */
  pin?: (draft: Pick<Council, "brief" | "setup">, roster: Roster) => Setup["seating"];
  deliberate: (inputs: Inputs) => Script<Verdict>;
  /** The same set-up with fewer seats, largest first, for when a context is too small. */
  smallerPanels?: (setup: Setup) => { size: number; setup: Setup }[];
  /** The `panel` of a request that seats this council's panel again, if its own does not. */
  samePanel?: (council: Council) => Record<string, unknown>;
  /** The brief as the seats are shown it, if that is in the protocol's own words. */
  framed?: (council: Council) => Record<string, string | string[] | null | undefined> | undefined;
  /** The council as people should read it, such as with ids in place of the names that its models knew the seats by. */
  asRead?: (council: Council) => Council;
  /** What a caller should know from the draft on, such as a leading question. */
  notices?: (council: Council) => string[];
  report: {
    verdict: (verdict: Verdict, council: Council) => Block[];
    /** What opens the report of a council that has no verdict to show. */
    progress?: (council: Council) => Block[];
    /** For an ADR: how the ruling stands to the seats' positions, and their points on each option. */
    basis?: (verdict: Verdict, council: Council) => Block[];
    points?: (council: Council) => Point[];
    /** For an ADR: what else the verdict has on why, and its status if that is not "accepted". */
    reasons?: (verdict: Verdict, council: Council) => Block[];
    standing?: (verdict: Verdict) => "rejected" | "undecided" | "withheld" | null;
    /** What a reader must not miss, beyond what any ruling may have. */
    caveats?: (verdict: Verdict, council: Council) => Entry[];
    /** The passages to quote, if not all that the ruling and its dissent cite. */
    quoted?: (verdict: Verdict) => string[];
    /** What only a report with the rounds has. */
    more?: (verdict: Verdict, council: Council) => Block[];
    submission: (submission: Submission, round: RoundHeading) => string;
  };
}
