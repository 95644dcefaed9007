// Who can be seated, and in which groups. The stock roster and its triads follow tsenart/council-skill (MIT).
import { z } from "zod";
import { text } from "../../base/fields.ts";
import { STOCK_MEMBERS, type Member } from "./members.ts";

export const [FEWEST, MOST] = [3, 20];

export interface Triad {
  name: string;
  members: string[];
}

export interface Profile {
  name: string;
  /** Its full panel. */
  members: string[];
  /** The default comes first. */
  triads: Triad[];
}

export interface Roster {
  members: Member[];
  /** In the order in which a triad is looked up. The default comes first. */
  profiles: Profile[];
}

const everyone = STOCK_MEMBERS.map(({ id }) => id);

export const triadsOf = (triads: Record<string, string[]> = {}): Triad[] =>
  Object.entries(triads).map(([name, members]) => ({ name, members }));

const STOCK_PROFILES: Profile[] = [
  {
    name: "classic",
    members: everyone,
    triads: triadsOf({
      architecture: ["aristotle", "ada", "feynman"],
      strategy: ["sun-tzu", "machiavelli", "aurelius"],
      ethics: ["aurelius", "socrates", "lao-tzu"],
      debugging: ["feynman", "socrates", "ada"],
      innovation: ["ada", "lao-tzu", "aristotle"],
      conflict: ["socrates", "machiavelli", "aurelius"],
      complexity: ["lao-tzu", "aristotle", "ada"],
      risk: ["sun-tzu", "aurelius", "feynman"],
      shipping: ["engineer", "musashi", "feynman"],
      product: ["engineer", "machiavelli", "watts"],
      narrative: ["storyteller", "watts", "machiavelli"],
      founder: ["musashi", "sun-tzu", "engineer"],
      simplification: ["lao-tzu", "engineer", "simplifier"],
    }),
  },
  {
    name: "exploration-orthogonal",
    members: everyone.filter((id) => !["aristotle", "musashi", "watts"].includes(id)),
    triads: triadsOf({
      unknowns: ["socrates", "lao-tzu", "feynman"],
      "market-entry": ["sun-tzu", "machiavelli", "aurelius"],
      "system-design": ["ada", "feynman", "engineer"],
      reframing: ["socrates", "lao-tzu", "ada"],
      narrative: ["storyteller", "watts", "socrates"],
      simplification: ["lao-tzu", "engineer", "simplifier"],
    }),
  },
  {
    name: "execution-lean",
    members: ["engineer", "feynman", "sun-tzu", "aurelius", "ada", "simplifier", "storyteller"],
    triads: triadsOf({
      "ship-now": ["engineer", "feynman", "aurelius"],
      "launch-strategy": ["sun-tzu", "engineer", "machiavelli"],
      narrative: ["storyteller", "engineer", "machiavelli"],
      stability: ["ada", "feynman", "aurelius"],
      simplification: ["engineer", "feynman", "simplifier"],
    }),
  },
];

/** The words, besides its own name, that call for a triad. */
export const keywordsOf = (triad: string): string[] => [
  triad,
  ...(triad === "narrative" ? ["messaging", "copy", "positioning", "launch-copy"] : []),
  ...(triad === "simplification" ? ["deletion"] : []),
];

/** "Sun Tzu" is sun-tzu. A name that does not exist is for the look-up to refuse, with those that do. */
export const nameSchema = text(60).overwrite((name) =>
  name
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, "-"),
);

export const memberNamed = (members: Member[], name: string): Member | undefined =>
  members.find(({ id, aliases }) => id === name || aliases.includes(name));

/** What is wrong with each name in a list of members, by its place. */
export function memberProblems(members: Member[], names: string[]): [number, string][] {
  const ids = names.map((name) => memberNamed(members, name)?.id);
  const valid = members.map(({ id }) => id).join(", ");
  return ids.flatMap((id, place): [number, string][] => {
    if (!id) return [[place, `there is no member named ${names[place]}. The members are ${valid}`]];
    return ids.indexOf(id) < place ? [[place, `${id} is seated twice`]] : [];
  });
}

const SIZES = `a panel has from ${FEWEST} to ${MOST} members`;
export const memberList = z.array(nameSchema).min(FEWEST, SIZES).max(MOST, SIZES);

export const STOCK_ROSTER: Roster = { members: STOCK_MEMBERS, profiles: STOCK_PROFILES };
