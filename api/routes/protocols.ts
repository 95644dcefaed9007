import { z } from "zod";
import { catalogView } from "../../core/contract/responses.ts";
import { PROTOCOLS } from "../../core/protocols/index.ts";
import { keywordsOf } from "../../core/protocols/panel/roster.ts";
import type { App, Service } from "../context.ts";
import { problems } from "./shapes.ts";

export function protocolRoutes(app: App, { roster: { members, profiles } }: Service): void {
  const catalog: z.infer<typeof catalogView> = {
    protocols: PROTOCOLS.filter(({ decidesNothing }) => !decidesNothing).map(
      ({
        name,
        version,
        about,
        seats = null,
        outcomes = null,
        isBaseline = false,
        panelSchema,
      }) => ({
        name,
        version,
        ...about,
        baseline: isBaseline,
        seats,
        outcomes,
        panel: { ...z.toJSONSchema(panelSchema, { io: "input" }) },
      }),
    ),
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
