// What the stand-in writes in each field. The sentences are plain, and no thought is behind them.

export interface Speaker {
  /** Its expertise, or the member that it speaks for. */
  name: string;
  lens: string;
  /** The option that it has drawn, and one that it has not. */
  option: string;
  other: string;
  /** Of the entry in its list, from 0. */
  at: number;
  /** Which of a field's sentences to take. */
  roll: number;
}

export const PERSONAS = [
  ["Finance lead", "Cost", "Work out what each option costs.", "Gains that have no price"],
  [
    "Operations lead",
    "Reliability",
    "Find what could break under each option.",
    "The cost of standing still",
  ],
  ["Product manager", "What users notice", "Judge how soon each option helps users.", "Upkeep"],
  [
    "Security engineer",
    "Exposure to attack",
    "Look for what each option lays open.",
    "Convenience",
  ],
  ["Team lead", "Workload", "Check that the team has time for it.", "The long term"],
  ["Architect", "Ease of change", "Judge what each option commits us to.", "Deadlines"],
  ["Lawyer", "Legal duties", "Check each option against our obligations.", "Speed"],
].map(([expertise = "", lens = "", mandate = "", blind_spot = ""]) => ({
  expertise,
  lens,
  mandate,
  blind_spot,
}));

export const OPTIONS = [
  "Go ahead",
  "Run a small trial first",
  "Leave things as they are",
  "Wait for more facts",
  "Hand it to others",
];

/** By a field's name. A list takes them in turn. Fields that a check compares share few words. */
const SENTENCES: Record<string, string[]> = {
  lens_finding: ["Looking at {lens}, these are the facts that stand out."],
  by_its_lens: ["Seen through {name}, a few facts stand out."],
  rationale: [
    "As seen from this seat ({name}), the cited passages point to {option}.",
    "On balance, this seat ({name}) reads the evidence as favouring {option}.",
  ],
  reasoning: ["Looking at {name}, the cited passages settle this vote."],
  recommendation: ["Go with {option}."],
  verdict: ["Go with {option}."],
  position: ["With an eye on {name}, go with {option}."],
  decision: ["The council settles on {option}."],
  uncertainty: [
    "The evidence leaves the timing open.",
    "Nobody has measured how long the work takes.",
  ],
  disconfirming: [
    "A trial shows that {other} does better.",
    "A cited figure turns out to be out of date.",
  ],
  revisit_if: [
    "A cited figure turns out to be out of date.",
    "The constraints of the brief change.",
  ],
  failure_modes: ["The work could run late.", "Something that nobody listed could break."],
  risks: [
    "The work could run late.",
    "It could cost more than planned.",
    "It could be hard to undo.",
  ],
  risk: ["The work could run late."],
  main_risk: ["It could be hard to undo."],
  likeliest_error: ["The cited passages may not tell the whole story."],
  surprise: ["Doing nothing has a cost too."],
  alternatives: ["Instead, we could run a small trial.", "Instead, we could wait for more facts."],
  assumptions: ["The evidence is still current.", "The team stays the same size."],
  strongest_opposing_point: [
    "Someone could object that a different course would carry less risk, and be quicker as well.",
  ],
  change_reason: ["The passages neither prove nor rule out that objection."],
  finding: ["The cited passages are all that bears on the open fact."],
  reason: ["That view gives too little weight to what this seat ({name}) cares about."],
  what_changed: ["Nothing"],
  if_wrong: ["Then the cited passages were read too hopefully."],
  case_for_it: ["It would be easier to undo."],
  counterfactual: [
    "If the common view is wrong, the best course is the one that is easiest to undo.",
  ],
  evidence: ["The cited passages are taken at their word."],
  constraints: ["No option is ruled out."],
  reversibility: ["Acting is harder to undo than waiting."],
  worst_case: ["The work runs late, and has to be undone."],
  why_not_others: ["The other options have less in the passages to speak for them."],
  against_majority: ["The other options have less in the passages to speak for them."],
  why: ["The cited passages bear on it."],
  success_criteria: ["The cited passages bear on it."],
  next_actions: [
    "Name an owner for the work.",
    "Set a date to review it.",
    "Tell those whom it affects.",
  ],
  required_output: ["A real model would write the required output here."],
  problem: ["The panel had to answer the question in the brief."],
  insight: ["It kept the panel close to the evidence."],
  best_point: ["It kept the vote close to the evidence."],
  agreement: ["The cited passages bear on the question.", "A decision is due."],
  consensus: ["All four accept that a decision is due."],
  disagreement: ["Whether acting is safer than waiting.", "Whether the evidence is enough."],
  minority_report: ["Some members read the same passages another way."],
  open_questions: ["How long will the work take?", "Who will own it?"],
  question: ["What would change our minds?"],
  premise_check: ["The skeptic lets the question stand."],
  answer_to_shared_view: ["Their view was weighed with the others."],
  strongest_dissent: ["One voice warns that the work could run late."],
  how: ["It drew attention to a risk."],
  requirements: ["The cited passages must be right."],
  need: ["More of what the evidence says on the question."],
};

const OTHERWISE = ["This was weighed, and did not change the outcome."];

export function sentenceFor(field: string, speaker: Speaker): string {
  const all = (Object.hasOwn(SENTENCES, field) && SENTENCES[field]) || OTHERWISE;
  const sentence = all[(speaker.roll + speaker.at) % all.length] ?? "";
  return sentence.replace(
    /\{(name|lens|option|other)\}/g,
    (_, slot: "name" | "lens" | "option" | "other") => speaker[slot],
  );
}
