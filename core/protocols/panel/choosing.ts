// Which members sit. It is settled on the draft, so a later change of the roster changes no council.
import { z } from "zod";
import { invalidField, invalidFields } from "../../base/refusal.ts";
import type { Council, Persona, Setup } from "../../record/council.ts";
import { settingsSchema } from "../shared/settings.ts";
import type { Member } from "./members.ts";
import {
  FEWEST,
  keywordsOf,
  memberList,
  memberNamed,
  memberProblems,
  nameSchema,
  type Profile,
  type Roster,
  type Triad,
} from "./roster.ts";

const modeSchema = z.enum(["independent", "single", "local_cross_exam"]);
export type Mode = z.infer<typeof modeSchema>;

export const panelSchema = settingsSchema("panel", {
  members: memberList.optional(),
  triad: nameSchema.optional(),
  profile: nameSchema.optional(),
  full: z.boolean().optional().describe("Seats a whole profile"),
  mode: modeSchema.optional().describe("In the last two, one call plays several members"),
  cross_exam: z.enum(["sequential", "parallel"]).optional(),
})
  .refine(({ members, full }) => !(members && full), {
    path: ["full"],
    message: "seats a whole profile, so it cannot go with members",
  })
  .refine(({ mode = "independent", cross_exam }) => mode === "independent" || !cross_exam, {
    path: ["cross_exam"],
    message: "has no meaning in a mode where one call plays the cross-examination",
  });

type Settings = z.infer<typeof panelSchema>;

export interface Composition {
  /** `controller` is for a panel that was made after a person turned one down. */
  chosen_by: "members" | "triad" | "profile" | "keyword" | "default" | "controller";
  profile: string | null;
  triad: string | null;
  keyword: string | null;
  full: boolean;
}

export type Seating = {
  composition: Composition;
  personas: Persona[];
  /** Those whom the controller may seat if a person turns the panel down. */
  bench: Persona[];
};

export const seatingOf = ({ seating }: Setup): Seating => seating as Seating;

export const settingsOf = ({ panel }: Setup): Required<Pick<Settings, "mode" | "cross_exam">> => {
  const { mode = "independent", cross_exam = "sequential" } = panel as Settings;
  return { mode, cross_exam };
};

function profileNamed({ profiles }: Roster, name: string): Profile {
  const profile = profiles.find((one) => one.name === name);
  if (profile) return profile;
  const valid = profiles.map((one) => one.name).join(", ");
  throw invalidField(
    "/panel/profile",
    `there is no profile named ${name}. The profiles are ${valid}`,
  );
}

interface Found {
  profile: Profile;
  triad: Triad;
}

const triadsIn = (profiles: Profile[]): Found[] =>
  profiles.flatMap((profile) => profile.triads.map((triad) => ({ profile, triad })));

function triadNamed(profiles: Profile[], name: string): Found {
  const found = triadsIn(profiles).find(({ triad }) => triad.name === name);
  if (found) return found;
  const valid = [...new Set(triadsIn(profiles).map(({ triad }) => triad.name))].join(", ");
  throw invalidField("/panel/triad", `there is no triad named ${name}. The triads are ${valid}`);
}

/** Where the keyword first stands as whole words, with a space as good as a hyphen; or -1. */
const placeOf = (keyword: string, question: string): number =>
  question.search(
    new RegExp(
      `(?<![\\p{L}\\p{M}\\p{N}_])${keyword.replaceAll("-", "[-\\s]")}(?![\\p{L}\\p{M}\\p{N}_])`,
      "iu",
    ),
  );

function byKeyword(
  { profiles }: Roster,
  question: string,
): (Found & { keyword: string }) | undefined {
  return triadsIn(profiles)
    .flatMap((found) =>
      keywordsOf(found.triad.name).map((keyword) => ({
        ...found,
        keyword,
        at: placeOf(keyword, question),
      })),
    )
    .filter(({ at }) => at >= 0)
    .toSorted((a, b) => a.at - b.at || b.keyword.length - a.keyword.length)[0];
}

/** The first rule that applies wins, but every name that was given has to exist. */
function choose(settings: Settings, question: string, roster: Roster): [Composition, string[]] {
  const given = settings.profile ? [profileNamed(roster, settings.profile)] : [];
  const order = [...given, ...roster.profiles];
  const named = settings.triad ? triadNamed(order, settings.triad) : undefined;
  const blank = { profile: null, triad: null, keyword: null, full: false };
  if (settings.members) return [{ ...blank, chosen_by: "members" }, settings.members];

  const [first] = triadsIn(order);
  if (!first) throw new Error("The roster has no triad");
  if (settings.full) {
    const profile = given[0] ?? named?.profile ?? first.profile;
    const chosen_by = given[0] ? "profile" : named ? "triad" : "default";
    return [{ ...blank, chosen_by, profile: profile.name, full: true }, profile.members];
  }
  const hit = named || given[0] ? undefined : byKeyword(roster, question);
  const { profile, triad } = named ?? hit ?? first;
  const chosen_by = named ? "triad" : given[0] ? "profile" : hit ? "keyword" : "default";
  const keyword = hit?.keyword ?? null;
  return [
    { chosen_by, profile: profile.name, triad: triad.name, keyword, full: false },
    triad.members,
  ];
}

const personaOf = ({ id, method, lens, mandate, blind_spot }: Member): Persona => ({
  id,
  expertise: method,
  lens,
  mandate,
  blind_spot,
});

export function pin({ brief, setup }: Pick<Council, "brief" | "setup">, roster: Roster): Seating {
  const [composition, names] = choose(setup.panel, brief.question, roster);
  const problems = memberProblems(roster.members, names);
  if (problems.length > 0) {
    throw invalidFields(
      problems.map(([at, detail]) => ({ pointer: `/panel/members/${at}`, detail })),
    );
  }
  return {
    composition,
    personas: names.flatMap((name) => memberNamed(roster.members, name) ?? []).map(personaOf),
    bench: setup.require_approval.includes("panel") ? roster.members.map(personaOf) : [],
  };
}

export function smallerPanels(setup: Setup): { size: number; setup: Setup }[] {
  const { personas } = seatingOf(setup);
  const sizes = Array.from(
    { length: personas.length - FEWEST },
    (_, less) => personas.length - 1 - less,
  );
  return sizes.map((size) => ({
    size,
    setup: { ...setup, seating: { ...setup.seating, personas: personas.slice(0, size) } },
  }));
}
