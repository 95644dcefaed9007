export const OPTIONS = ["Move now", "Upgrade first", "Stay"];

export const LENSES = ["cost", "safety", "speed", "upkeep", "users", "law", "morale", "fashion"];

export const personas = (count) =>
  LENSES.slice(0, count).map((lens) => ({
    expertise: `Expert in ${lens}`,
    lens,
    mandate: `Check what each option does to ${lens}.`,
    blind_spot: `All that is not ${lens}.`,
  }));

export const EVIDENCE = [
  {
    label: "fact",
    source: "Load test",
    as_of: "2026-11-02",
    text:
      "The old cluster served 900 reads a second before its latency doubled, and the busiest hour of last year needed 610.\n\n" +
      "The new service refused 14 of our 212 stored queries, all of which use an operator that it does not implement.",
  },
  { label: "assumption", text: "Traffic will grow by a fifth next year." },
];

/** Three given seats and given options: seven calls. A test that is about the checker, or should hold with one, asks for it. */
export const smallRequest = (fields = {}) => ({
  question: "Should we move the database this quarter?",
  options: OPTIONS,
  evidence: EVIDENCE,
  use_checker: false,
  panel: (fields.protocol ?? "evidence") === "evidence" ? { personas: personas(3) } : undefined,
  ...fields,
});

/** The model server knows a council's requests by its tag. A checker sees no question, so it finds it in the evidence's source. */
export const withTag = (request, tag) => ({
  ...request,
  question: `${request.question} ${tag}`,
  ...(request.use_checker && {
    evidence: request.evidence?.map((item) => ({
      ...item,
      source: `${item.source ?? "Notes"} ${tag}`,
    })),
  }),
});
