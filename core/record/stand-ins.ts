// What is read in place of a block that is withheld.
import type { Submission } from "./call.ts";
import { submissionsOf, type Approval, type Council, type Manifest } from "./council.ts";
import { WITHHELD } from "./gaps.ts";

const said = { actor: WITHHELD, at: 0 };
const stand = { option: WITHHELD, rationale: WITHHELD, citations: [] };

const ruling = {
  ...stand,
  decision: WITHHELD,
  confidence: 0,
  assumptions: [],
  next_actions: [],
  withheld: true,
};
const panel = { personas: [], options: [] };

/** For a manifest's field, or an entry of its list. One that is not here cannot be withheld. */
export const STAND_INS = {
  brief: {
    question: WITHHELD,
    options: [],
    success_criteria: [],
    constraints: [],
    authority_boundary: null,
    required_output: null,
  },
  setup: {
    panel: {},
    seating: {},
    earlier_attempts: [],
    require_approval: [],
    reference: WITHHELD,
    seed: "",
    effort: "brief",
    effort_by: "service",
    claims_per_check: 0,
    reading: "index",
    date: null,
  },
  panel,
  previous_verdict: {
    question: WITHHELD,
    option: WITHHELD,
    decision: WITHHELD,
    rationale: WITHHELD,
  },
  blocker: { kind: "paused", message: WITHHELD },
  ruling,
  dissent: { ...stand, persona_id: WITHHELD },
  answers: { ...said, note: null, gate: "", epoch: 0, answer: WITHHELD, accept_risk: false },
  skips: { epoch: 0, turns: [], why: WITHHELD },
  acts: { ...said, kind: "comment", id: WITHHELD, text: WITHHELD },
} satisfies { [Name in keyof Council]?: Council[Name] extends (infer One)[] ? One : Council[Name] };

export const submissionStandIn = (id: string, epoch: number): Submission => ({
  id,
  epoch,
  turn: "",
  try: 0,
  persona_id: WITHHELD,
  model: WITHHELD,
  answered_by: null,
  reply: {},
  derived: {},
  warnings: [],
  look_ups: [],
  shown: [],
});

/** An approval holds its proposal, and goes with it. But each revision's cause stays, and those tell who decided it and how. */
export function approvalStandIn(
  before: Approval | undefined,
  number: number,
  { cause: { type, ...who }, created_at: at, status, epoch, rounds }: Manifest,
): Approval {
  const subject = before?.subject ?? (rounds.length > 0 ? "ruling" : "panel");
  const proposal = subject === "ruling" ? { ruling, dissent: [] } : panel;
  if (!before)
    return {
      id: `A${number}`,
      gate: "",
      epoch,
      subject,
      status: "pending",
      reason: WITHHELD,
      proposal,
      decided: null,
    };
  const [asked, act] = [
    { ...before, proposal },
    { ...who, at },
  ];
  if (type !== "approved" && type !== "denied") return { ...asked, status: "void" };
  return type === "approved" && status === "blocked"
    ? { ...asked, endorsed: [...(before.endorsed ?? []), act] }
    : { ...asked, status: type, decided: act };
}

/** Whether a part of it is a stand-in, on which its protocol's own code cannot be run. */
export function isPartial(council: Council & Pick<Manifest, "gaps">): boolean {
  const { gaps, brief, setup, ruling: own, dissent, approvals } = council;
  return (
    !!gaps &&
    [brief, setup, council.panel, own, ...dissent, ...approvals, ...submissionsOf(council)].some(
      (one) => gaps.standsIn(one),
    )
  );
}
