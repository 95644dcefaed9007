// Model scripts that bring a council to each kind of stop.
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
