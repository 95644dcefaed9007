import { isDeepStrictEqual } from "node:util";
import type { RoundHeading } from "./call.ts";
import type { Approval, Blocker, Panel, State, Submission, Verdict } from "./council.ts";
import { CONTROLLER } from "./models.ts";
import type { Denial, Move, Proposal, Turn } from "./protocol.ts";
import { protocolOf } from "./protocols/index.ts";

/** A turn that has no submission yet. Its key is made of a protocol's words and counters alone. */
export interface Step {
  key: string;
  seat: string;
  /** The seat's place in the panel, from 0. Null for the controller. */
  place: number | null;
  round: RoundHeading | null;
  turn: Turn;
}

export type Wait =
  | { on: "turns"; steps: Step[] }
  | { on: "approval"; gate: string; asked: Proposal; approval: Approval | undefined }
  | { on: "answer"; gate: string; blocker: Blocker };

export type Progress = (Wait | { on: "nothing"; verdict: Verdict }) & { panel: Panel };

type Result = { value: unknown } | Wait;

/** Invents the submission of a step that has none. With it, a replay runs on to the verdict. */
export type Imagine = (step: Step) => Submission;

/** Runs the council's protocol against its record, up to the first move that must wait. */
export function replay(state: State, imagine?: Imagine): Progress {
  const { council, pack } = state;
  const { brief, setup, previous_verdict, sources = {} } = council;
  const script = protocolOf(council).deliberate({ brief, pack, setup, previous_verdict, sources });

  const counts = new Map<string, number>();
  const count = (name: string): number => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return counts.get(name) ?? 0;
  };
  const submissions = [
    ...council.controller_turns,
    ...council.rounds.flatMap((r) => r.submissions),
  ];
  let panel: Panel = { personas: [], options: [] };

  function resultOf(move: Move): Result {
    const lasting = "lasting" in move && move.lasting === true;
    const holds = (entry: { epoch: number }): boolean => lasting || entry.epoch === council.epoch;
    const submitted = (step: Step): Submission | undefined =>
      submissions.find((one) => one.turn === step.key && holds(one)) ?? imagine?.(step);
    const answerAt = (gate: string) => council.answers.find((a) => a.gate === gate && holds(a));

    switch (move.type) {
      case "seat":
        panel = move.panel;
        return { value: undefined };
      case "ask": {
        const key = `${move.kind}-${count(move.kind)}`;
        const step: Step = { key, seat: CONTROLLER, place: null, round: null, turn: move.turn };
        const value = submitted(step);
        return value ? { value } : { on: "turns", steps: [step] };
      }
      case "round": {
        const seats = move.turns.map((turn) => turn.persona_id);
        const round = { number: count("round"), kind: move.kind, counted: true, seats };
        const steps = move.turns.map((turn): Step => {
          const place = panel.personas.findIndex(({ id }) => id === turn.persona_id);
          const key = `round-${round.number}-seat-${place + 1}`;
          return { key, seat: turn.persona_id, place, round, turn };
        });
        const value = steps.map(submitted);
        const missing = steps.filter((_, index) => !value[index]);
        return missing.length > 0 ? { on: "turns", steps: missing } : { value };
      }
      case "halt": {
        const gate = `${move.blocker.kind}-${count(move.blocker.kind)}`;
        const value = answerAt(gate) ?? (imagine && { answer: "", accept_risk: true, note: null });
        return value ? { value } : { on: "answer", gate, blocker: move.blocker };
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
        if (approval?.status === "denied" && (answer || imagine)) {
          const note = approval.decided?.note ?? null;
          return { value: { note, answer: answer?.answer ?? null } satisfies Denial };
        }
        if (approval?.status === "approved" || imagine) return { value: null };
        return { on: "approval", gate, asked: move, approval };
      }
    }
  }

  for (let next = script.next(); ;) {
    if (next.done) return { on: "nothing", verdict: next.value, panel };
    const result = resultOf(next.value);
    if ("on" in result) return { ...result, panel };
    next = script.next(result.value);
  }
}
