// The members, triads and profiles that a config file adds.
import { z } from "zod";
import { seatId, text } from "../../base/fields.ts";
import {
  memberList,
  memberNamed,
  memberProblems,
  nameSchema,
  STOCK_ROSTER as STOCK,
  triadsOf,
  type Roster,
  type Triad,
} from "./roster.ts";

const named = <T extends z.ZodType>(entry: T) =>
  z.record(seatId.regex(/^[a-z\d-]+$/), entry, {
    error:
      "is a mapping, with names that are lower-case ASCII words (hyphens allowed) other than controller",
  });

const triadsSchema = named(z.array(nameSchema).length(3, "a triad has three members"));

const additionsSchema = z.strictObject({
  members: named(
    z.strictObject({
      method: text(500),
      lens: text(500),
      mandate: text(2000),
      blind_spot: text(2000),
    }),
  ).default({}),
  triads: triadsSchema.default({}),
  profiles: named(
    z.strictObject({
      members: memberList,
      triads: triadsSchema.refine((all) => Object.keys(all).length > 0, "needs a default triad"),
    }),
  ).default({}),
});

function extended(added: z.infer<typeof additionsSchema>, context: z.RefinementCtx): Roster {
  const refuse = (path: PropertyKey[], message: string): void =>
    context.addIssue({ code: "custom", path, message });
  const members = [
    ...STOCK.members,
    ...Object.entries(added.members).map(([id, member]) => ({ id, aliases: [], ...member })),
  ];
  const stockNames = {
    members: STOCK.members.flatMap(({ id, aliases }) => [id, ...aliases]),
    triads: STOCK.profiles.flatMap(({ triads }) => triads.map(({ name }) => name)),
    profiles: STOCK.profiles.map(({ name }) => name),
  };
  for (const kind of ["members", "triads", "profiles"] as const) {
    const taken = Object.keys(added[kind]).filter((name) => stockNames[kind].includes(name));
    for (const name of taken) refuse([kind, name], "is a stock name. Choose another");
  }

  const ids = (names: string[], path: string[]): string[] => {
    for (const [place, why] of memberProblems(members, names)) refuse([...path, place], why);
    return names.map((name) => memberNamed(members, name)?.id ?? name);
  };
  const triads = (given: Record<string, string[]>, path: string[]): Triad[] =>
    triadsOf(given).map((one) => ({ ...one, members: ids(one.members, [...path, one.name]) }));
  const loose = triads(added.triads, ["triads"]);
  const profiles = [
    ...STOCK.profiles.map((stock, place) =>
      place === 0 ? { ...stock, triads: [...stock.triads, ...loose] } : stock,
    ),
    ...Object.entries(added.profiles).map(([name, profile]) => ({
      name,
      members: ids(profile.members, ["profiles", name, "members"]),
      triads: triads(profile.triads, ["profiles", name, "triads"]),
    })),
  ];
  return { members, profiles };
}

/** Reads a config file's additions, and gives the stock roster with them. Loose triads join `classic`. */
export const rosterSchema = additionsSchema.transform(extended);
