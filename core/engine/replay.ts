import { isDeepStrictEqual } from "node:util";
import type { Pack } from "../evidence/pack.ts";
import type { Denial, Lifetime, Move, Proposal, RoundPlan, Turn } from "../protocols/protocol.ts";
import { withComments } from "../protocols/shared/comments.ts";
import { attemptOn } from "../record/attempts.ts";
import type { CallRole, RoundHeading, Submission } from "../record/call.ts";
import { commentsIn, unheardBy, type Comment } from "../record/comments.ts";
import {
  submissionsOf,
  type Approval,
  type Blocker,
  type Brief,
  type Panel,
  type State,
  type Verdict,
} from "../record/council.ts";
import { CHECKER, CONTROLLER, READER, type Place } from "../record/models.ts";
import { keptApart } from "./cache/apart.ts";
import { ClaimChecks, type Check } from "./claims.ts";
import {
  readingProgress,
  withPicks,
  type ReaderCall,
  type ReadingProgress,
} from "./look-ups/reading.ts";
import { formatOf, protocolOf } from "./versions.ts";

/** A turn that has no submission yet. Its key is made of a protocol's words and counters alone. */
export interface Step {
  key: string;
  /** Such as "analysis": its round's kind, or what the controller is asked for. */
  kind: string;
  role: CallRole;
  seat: string;
  place: Place;
  /** The council can do without it, so it takes only the budget that the council does not need. */
  optional: boolean;
  round: RoundPlan | null;
  /** The steps of one stage run side by side. */
  stage: number;
  /** How many stops for a person come before it. */
  stops: number;
  turn: Turn;
  /** The readers' picks, which its turn is shown. Null in a forecast, if they are yet to be made. */
  picks?: string[] | null;
  /** It is shown the comments: it is not blind, and writes nothing that a blind turn is shown. */
  hearsComments?: boolean;
  /** In a forecast one reader stands for all: how many calls are due, how many more may follow, and how much longer one may be. */
  readers?: { due: number; later: number; slackBytes: number };
}

/** They are given the first seat's model. */
export const READERS: Place = 0;

/** Readers that run side by side. */
export const READERS_AT_ONCE = 16;

export type Wait =
  | { on: "turns"; steps: Step[] }
  | { on: "approval"; gate: string; asked: Proposal; approval: Approval | undefined }
  | { on: "answer"; gate: string; blocker: Blocker }
  | { on: "comments"; unanswered: Comment[] };

export type Progress = (Wait | { on: "nothing"; verdict: Verdict }) & {
  panel: Panel;
  /** The rounds that the protocol has called for so far. */
  opened: RoundPlan[];
  /** Every turn that it has called for, answered or not. */
  reached: Step[];
  /** Null unless the pack is read whole, and the council has come to that. */
  reading: ReadingProgress | null;
  /** The submission that has the latest ruling, if one has been written. */
  ruled: string | null;
};

/** The heading that a round is recorded under. */
export const headingOf = async (
  plan: RoundPlan,
  brief: Brief,
  pack: Pack,
): Promise<RoundHeading> => ({
  ...plan,
  attempt: plan.attempt ? await attemptOn(brief, pack) : null,
});

type Result = { value: unknown } | Wait;

/** Invents the submission of a step that has none. With it, a replay runs on to the verdict. */
export type Simulate = (step: Step) => Submission;

/** Runs the council's protocol against its record, up to the first move that must wait. */
export function replay(state: State, simulate?: Simulate): Progress {
  const { council, pack } = state;
  const { brief, index, setup, previous_verdict, sources = {}, reworded_in } = council;
  const inputs = {
    brief,
    pack,
    index,
    setup,
    previous_verdict,
    sources,
    material: formatOf(council).material,
    reworded: reworded_in > 0,
  };
  const protocol = protocolOf(council);
  const script = protocol.deliberate(inputs);
  const firstEpoch = { epoch: council.epoch, question: reworded_in, council: 0 };

  const counts = new Map<string, number>();
  const count = (name: string): number => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return counts.get(name) ?? 0;
  };
  const submissions = submissionsOf(council);
  let panel: Panel = { personas: [], options: [] };
  let isSimulated = false;
  let stops = 0;
  let ruled: string | null = null;
  const comments = commentsIn(council.acts);
  const opened: RoundPlan[] = [];
  const reached: Step[] = [];

  const stepOf = ({ key, turn }: Check): Step => ({
    key,
    kind: "check",
    role: "checker",
    seat: CHECKER,
    place: CHECKER,
    optional: true,
    round: null,
    stage: 0,
    stops,
    turn: keptApart(turn, council.workspace),
  });
  /** An optional step's submission, or why it was skipped. A forecast is of what the council needs, and skips them all. */
  function outcomeOf(step: Step): Submission | string | undefined {
    const { epoch, skips } = council;
    reached.push(step);
    return (
      submissions.find((one) => one.turn === step.key && one.epoch === epoch) ??
      skips.find((one) => one.turns.includes(step.key) && one.epoch === epoch)?.why ??
      (simulate && "")
    );
  }
  const claims = protocol.skipsChecks
    ? null
    : new ClaimChecks(inputs, (check) => outcomeOf(stepOf(check)));
  let reading: ReadingProgress | null = null;
  /** A seat's or the controller's turn, with what the engine adds to it. */
  function prepared(
    turn: Turn,
    hearsComments: boolean,
  ): Pick<Step, "turn" | "picks" | "hearsComments"> {
    const heard = hearsComments && comments.length > 0 ? withComments(turn, comments) : turn;
    const checked = keptApart(claims?.withCodeCheck(heard) ?? heard, council.workspace);
    return reading
      ? { turn: withPicks(checked, inputs, reading.picks), picks: reading.picks, hearsComments }
      : { turn: checked, hearsComments };
  }
  /** Checks run beside whatever else is due. */
  const waitFor = (steps: Step[]): Wait => ({
    on: "turns",
    steps: [...steps, ...(claims?.due ?? []).map(stepOf)],
  });

  /** Before the first round, so that nothing is read for a council that stops at its panel or its question. */
  function readWhole(): Wait | null {
    if (reading || !index?.reading) return null;
    const answers = council.readings.filter(({ epoch }) => epoch === council.epoch);
    reading = readingProgress(inputs, index.reading, answers);
    const stage = count("stage");
    const readerStep = ({ key, turn }: ReaderCall): Step => ({
      key,
      kind: "reading",
      role: "reader",
      seat: READER,
      place: READERS,
      optional: false,
      round: null,
      stage,
      stops,
      turn: keptApart(turn, council.workspace),
    });
    const { calls, due, later } = reading;
    for (const call of calls) reached.push(readerStep(call));
    const [first] = due;
    if (!first) return null;
    if (!simulate) return waitFor(due.slice(0, READERS_AT_ONCE).map(readerStep));
    simulate({
      ...readerStep(first),
      readers: { due: due.length, later, slackBytes: first.slackBytes },
    });
    return null;
  }

  function resultOf(move: Move): Result {
    const since = firstEpoch[(move as Lifetime).lasts ?? "epoch"];
    const holds = (entry: { epoch: number }): boolean => entry.epoch >= since;
    const submitted = (step: Step): Submission | undefined => {
      const stored = submissions.find((one) => one.turn === step.key && holds(one));
      reached.push(step);
      isSimulated ||= !stored;
      if (stored) claims?.answered(stored);
      return stored ?? simulate?.(step);
    };
    const answerAt = (gate: string) => council.answers.find((a) => a.gate === gate && holds(a));

    switch (move.type) {
      case "seat":
        panel = move.panel;
        return { value: undefined };
      case "detour":
        return { value: move.due || isSimulated };
      case "set_aside": {
        ruled = move.source;
        const asked = council.acts.filter(
          (act) => act.kind === "rule_again" && act.ruling === ruled,
        );
        // A protocol with no turn to take again gives the same ruling a second time.
        return { value: asked.length >= count(`set aside ${ruled}`) };
      }
      case "stand": {
        const unanswered = unheardBy(move.ruling, council.acts);
        return unanswered.length > 0 && !simulate
          ? { on: "comments", unanswered }
          : { value: undefined };
      }
      case "ask": {
        const key = `${move.kind}-${count(move.kind)}`;
        const { kind, turn, as: seat = CONTROLLER, optional = false } = move;
        const step: Step = {
          key,
          kind,
          role: "controller",
          seat,
          place: CONTROLLER,
          optional,
          round: null,
          stage: count("stage"),
          stops,
          ...prepared(turn, opened.length > 0),
        };
        if (optional && typeof outcomeOf(step) === "string") return { value: null };
        const value = submitted(step);
        return value ? { value } : waitFor([step]);
      }
      case "marks":
        // Those that are due come first, so that what is left to check does not depend on when it is asked.
        if (move.of && !isSimulated && claims?.due.length === 0) {
          claims.reopen(move.of);
          claims.check([move.of]);
        }
        return claims?.due.length ? waitFor([]) : { value: claims?.result() ?? null };
      case "open": {
        const readers = readWhole();
        if (readers) return readers;
        const { kind, seats, blind = false, attempt = false } = move;
        const heading = {
          number: count("round"),
          kind,
          counted: !move.free,
          blind,
          attempt,
          seats,
        };
        opened.push(heading);
        return { value: heading };
      }
      case "turns": {
        const [{ round }, stage] = [move, count("stage")];
        const steps = move.turns.map((turn): Step => {
          const seat = turn.persona_id;
          const key = `round-${round.number}-seat-${round.seats.indexOf(seat) + 1}`;
          const role = turn.isCheck ? CHECKER : seat === CONTROLLER ? CONTROLLER : "seat";
          const place = role === "seat" ? panel.personas.findIndex(({ id }) => id === seat) : role;
          return {
            key,
            kind: round.kind,
            role,
            seat,
            place,
            optional: false,
            round,
            stage,
            stops,
            ...prepared(turn, !round.blind && !turn.isCheck),
          };
        });
        const value = steps.map(submitted);
        const missing = steps.filter((_, index) => !value[index]);
        if (missing.length > 0) return waitFor(missing);
        if (!isSimulated) claims?.check(value as Submission[]);
        return { value };
      }
      case "halt": {
        const gate = `${move.blocker.kind}-${count(move.blocker.kind)}`;
        const value = answerAt(gate) ?? (simulate && { answer: "", accept_risk: true, note: null });
        if (!value) return { on: "answer", gate, blocker: move.blocker };
        claims?.told(value.answer, value.note);
        return { value };
      }
      case "approval": {
        const gate = `${move.subject}-approval-${count(`${move.subject}-approval`)}`;
        const approval = council.approvals.find(
          (one) =>
            one.gate === gate &&
            one.status !== "void" &&
            holds(one) &&
            isDeepStrictEqual(one.proposal, move.proposal),
        );
        const answer = answerAt(gate);
        if (approval?.status === "denied" && (answer || simulate)) {
          const note = approval.decided?.note ?? null;
          claims?.told(note, answer?.answer ?? null);
          return { value: { note, answer: answer?.answer ?? null } satisfies Denial };
        }
        if (approval?.status === "approved" || simulate) return { value: null };
        return { on: "approval", gate, asked: move, approval };
      }
    }
  }

  for (let next = script.next(); ;) {
    if (next.done)
      return { on: "nothing", verdict: next.value, panel, opened, reached, reading, ruled };
    const result = resultOf(next.value);
    if ("on" in result) return { ...result, panel, opened, reached, reading, ruled };
    if (next.value.type === "approval" || next.value.type === "halt") stops++;
    next = script.next(result.value);
  }
}
