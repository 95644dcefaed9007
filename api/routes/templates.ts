import { templatesView } from "../../core/contract/templates.ts";
import type { App, Context } from "../context.ts";
import { problems } from "./shapes.ts";

export function templateRoutes(app: App, { templates }: Context): void {
  // The address of a callback may hold a secret.
  const items = [...templates].map(
    ([
      name,
      {
        description = null,
        request: { callback_url: _url, ...request },
        locked,
      },
    ]) => ({ name, description, request, locked }),
  );
  app.get(
    "/v1/templates",
    {
      schema: {
        summary: "The templates that a create may name",
        response: { 200: templatesView, ...problems },
      },
    },
    () => ({ items }),
  );
}
