import { z } from "zod";
import { personaSchema } from "../../core/council.ts";
import { PROTOCOLS } from "../../core/protocols/index.ts";
import { keywordsOf } from "../../core/protocols/panel/roster.ts";
import type { App, Context } from "../context.ts";
import { problems } from "./shapes.ts";

const [text, names] = [z.string(), z.array(z.string())];

const catalogView = z.object({
  protocols: z.array(
    z.object({
      name: text,
      version: z.int(),
      summary: text,
      use_for: text,
      calls: text,
      depth: text,
      seats: z.array(personaSchema).nullable().describe("Null where they vary"),
      panel: z.looseObject({}).describe("The JSON Schema of a request's panel"),
    }),
  ),
  members: z.array(
    z.object({
      id: text,
      aliases: names,
      method: text,
      lens: text,
      mandate: text,
      blind_spot: text,
    }),
  ),
  triads: z
    .array(z.object({ name: text, profile: text, members: names, keywords: names }))
    .describe("In the order in which they are looked up"),
  profiles: z.array(z.object({ name: text, members: names, default_triad: text, triads: names })),
});

export function protocolRoutes(app: App, { roster: { members, profiles } }: Context): void {
  const catalog: z.infer<typeof catalogView> = {
    protocols: PROTOCOLS.map(({ name, version, about, seats = null, panelSchema }) => ({
      name,
      version,
      ...about,
      seats,
      panel: { ...z.toJSONSchema(panelSchema, { io: "input" }) },
    })),
    members,
    triads: profiles.flatMap(({ name: profile, triads }) =>
      triads.map((triad) => ({ ...triad, profile, keywords: keywordsOf(triad.name) })),
    ),
    profiles: profiles.map((profile) => {
      const triads = profile.triads.map(({ name }) => name);
      return { ...profile, default_triad: triads[0] ?? "", triads };
    }),
  };

  app.get(
    "/v1/protocols",
    {
      schema: {
        summary: "The protocols, and the members, triads and profiles that a panel can seat",
        response: { 200: catalogView, ...problems },
      },
    },
    () => catalog,
  );
}
