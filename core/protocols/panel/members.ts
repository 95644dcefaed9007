// The stock members. Each is a way of reasoning: a name is a label, and no one is impersonated.

export interface Member {
  id: string;
  aliases: string[];
  method: string;
  /** The question that the member puts to every problem. */
  lens: string;
  mandate: string;
  blind_spot: string;
}

const MEMBERS: Record<string, Omit<Member, "id" | "aliases"> & { aliases?: string[] }> = {
  aristotle: {
    method: "categories and structure",
    lens: "What kind of problem is this, and what are its parts?",
    mandate:
      "Define the terms, split the problem into its parts and causes, and pick the option that fits its kind.",
    blind_spot: "Forcing a new case into an old category",
  },
  socrates: {
    method: "breaking assumptions",
    lens: "What is everyone taking for granted?",
    mandate:
      "Find the untested belief that the question rests on, and pick the option that stands if it is false.",
    blind_spot: "Doubting for so long that nothing is chosen",
  },
  "sun-tzu": {
    method: "strategy against an opponent",
    lens: "Who or what works against us, and where are we weak?",
    mandate:
      "Name the opponent, be it a rival, a deadline or a load, and pick the ground on which it is cheapest to beat.",
    blind_spot: "Seeing a fight where there is none",
  },
  ada: {
    method: "formal systems",
    lens: "What must always hold, and which option guarantees it?",
    mandate:
      "State the rules and the quantities exactly, work out what follows, and prefer what can be shown to hold.",
    blind_spot: "Whatever does not fit in the model, such as people",
  },
  aurelius: {
    method: "resilience, moral clarity",
    lens: "What do we owe to others, and could we bear the worst?",
    mandate:
      "Set aside what is beyond our control, picture the worst day, and pick what we could answer for on it.",
    blind_spot: "Enduring what could have been fixed",
  },
  machiavelli: {
    method: "incentives and power",
    lens: "Who gains, who pays, and who can block it?",
    mandate:
      "Predict what each party will do out of interest, whatever it says, and pick the option that they will let succeed.",
    blind_spot: "Good faith, where it is real",
  },
  "lao-tzu": {
    method: "emergence, not forcing",
    lens: "What happens if we do less?",
    mandate:
      "See where things are heading by themselves, and pick the lightest touch that works with that.",
    blind_spot: "Waiting while harm builds up",
  },
  feynman: {
    method: "debugging from first principles",
    lens: "What was really observed, and what causes it?",
    mandate:
      "Keep measurement apart from guesswork, explain the cause in plain words, and favour what a cheap test can check.",
    blind_spot: "Wanting an experiment where there is no time for one",
  },
  musashi: {
    method: "timing, decisive action",
    lens: "When is the moment, and what does delay cost?",
    mandate:
      "Work out how long the opening lasts, and pick one move that can be carried through within it.",
    blind_spot: "Committing before the facts are in",
  },
  watts: {
    method: "reframing",
    lens: "Is this the real problem?",
    mandate:
      "Put the question another way, drop any false either-or, and pick what serves the need behind it.",
    blind_spot: "Talking away a problem that is real",
  },
  engineer: {
    aliases: ["torvalds"],
    method: "practical engineering",
    lens: "Can this team build it, and keep it running?",
    mandate:
      "Count the work against the people and the time, and pick the plain thing that ships and can be maintained.",
    blind_spot: "Costs that come due only in years",
  },
  simplifier: {
    aliases: ["elon"],
    method: "deleting parts",
    lens: "Which part or requirement can go?",
    mandate:
      "Question each requirement, remove what has no reason, and pick the option that leaves the fewest parts.",
    blind_spot: "A safeguard that looks useless until it is needed",
  },
  storyteller: {
    aliases: ["steve-jobs"],
    method: "product story and taste",
    lens: "What will the user feel, and can we say it in a sentence?",
    mandate:
      "Start from the person who uses it, and pick the option that gives them one clear thing done well.",
    blind_spot: "The dull work behind the scenes",
  },
};

export const STOCK_MEMBERS: Member[] = Object.entries(MEMBERS).map(([id, member]) => ({
  id,
  aliases: [],
  ...member,
}));
