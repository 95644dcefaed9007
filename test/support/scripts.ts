// Model scripts that bring a council to each kind of stop.
import { claimsIn } from "../../activities/rehearsal/request.ts";

export const wantingEvidence = (call, reply) => {
  if (call.kind !== "synthesis" || call.try > 1) return;
  const open_fact = { fact: "Is the new service audited?", could_change: "If not, stay." };
  reply.answer({ next_step: "ask_for_evidence", ruling: null, open_fact });
};

/** For four-voice. */
export const wantingAnAnswer = (call, reply) => {
  if (call.kind !== "framing" || call.try > 1) return;
  const clarification = { why: "too_vague", question: "Which of the two databases is meant?" };
  reply.answer({ next_step: "ask", clarification });
};

/** For vote: a deadlock, and then these votes. */
export const deadlocking =
  (later = "PRO") =>
  (call, reply) => {
    const first = { skeptic: "PRO", pragmatist: "CON", critic: "ABSTAIN" }[call.seat];
    if (call.kind === "vote") reply.answer({ vote: call.try > 1 ? later : first });
  };

export const voting = (vote) => (call, reply) => {
  if (call.kind === "vote") reply.answer({ vote });
};

/** Neither figure is in the evidence. */
export const INVENTED = { claim: "The new service passed 97% of 4,200 queries.", citation: "E1.2" };

/** Its figure is in its passage, but is the old cluster's. Only a checker can tell. */
export const MISREAD = { claim: "The new service served 900 reads a second.", citation: "E1.1" };

export const SOUND = {
  claim: "The new service refused 14 of our 212 stored queries.",
  citation: "E1.2",
};

/** Answers with this as the first ground, wherever the turn keeps its own. */
export function claiming(reply, ground, more = {}) {
  const valid = reply.valid();
  const holder = valid.verdict?.grounds ? valid.verdict : valid;
  (holder.grounds ?? holder.reasons)[0] = ground;
  reply.say(JSON.stringify({ ...valid, ...more }));
}

/** As a checker that says this of one claim, and finds as the rehearsal model does for the rest. */
export const judging =
  ({ claim }, judged) =>
  (call, reply) => {
    if (call.kind !== "check" || !call.text.includes(claim)) return;
    const at = claimsIn(call.text).findIndex((one) => one.claim === claim);
    const { checks } = reply.valid();
    reply.answer(checks ? { checks: checks.with(at, { number: at + 1, ...judged }) } : judged);
  };

export const contradicting = judging(MISREAD, {
  evidence_sentence: "The old cluster served 900 reads a second before its latency doubled",
  verdict: "contradicted",
});

/** For evidence: a ruling with these fields. */
export const ruling = (fields) => (call, reply) => {
  if (call.kind === "synthesis") reply.answer({ ruling: { ...reply.valid().ruling, ...fields } });
};
