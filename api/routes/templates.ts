import { templatesView } from "../../core/contract/templates.ts";
import type { App, Context } from "../context.ts";
import { problems } from "./shapes.ts";

/** The address of a callback may hold a secret. */
const listed = ({ templates }: Context) =>
  [...templates].map(
    ([
      name,
      {
        description = null,
        request: { callback_url: _url, ...request },
        locked,
      },
    ]) => ({ name, description, request, locked }),
  );

export function templateRoutes(app: App): void {
  app.get(
    "/v1/templates",
    {
      schema: {
        summary: "The templates that a create may name",
        response: { 200: templatesView, ...problems },
      },
    },
    ({ context }) => ({ items: listed(context) }),
  );
}
