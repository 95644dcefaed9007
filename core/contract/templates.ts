// A template: a named request in the config file, and the fields of it that a caller cannot weaken.
import { z } from "zod";
import { listOf, text } from "../base/fields.ts";
import { PROTOCOLS } from "../protocols/index.ts";
import { LOCKABLE } from "../record/locks.ts";
import { editRequest } from "./requests.ts";

export const templateSchema = z
  .strictObject({
    description: text(500).optional(),
    request: editRequest.omit({
      follows: true,
      include_previous_verdict: true,
      supersedes: true,
      review_at: true,
    }),
    locked: listOf(z.enum(LOCKABLE), 30).default([]),
  })
  .superRefine(({ request, locked }, context) => {
    const wrong = (path: PropertyKey[], message: string): void =>
      context.addIssue({ code: "custom", path, message });
    for (const [at, name] of locked.entries()) {
      const value = name
        .split(".")
        .reduce<unknown>(
          (from, step) => (from as Record<string, unknown> | undefined)?.[step],
          request,
        );
      if (value === undefined || value === null)
        wrong(["locked", at], `locks ${name}, which the request does not set`);
    }
    if (locked.includes("models") && request.models && !request.models.default)
      wrong(["request", "models", "default"], "is required where the models are locked");
    const protocol = PROTOCOLS.find(({ name }) => name === (request.protocol ?? "evidence"));
    for (const { path, message } of protocol?.panelSchema.safeParse(request.panel ?? {}).error
      ?.issues ?? [])
      wrong(["request", "panel", ...path], message);
  });
export type Template = z.infer<typeof templateSchema>;

export const templatesSchema = z.record(
  z.string().regex(/^\w[\w-]{0,63}$/, "must be an ASCII word, such as release-gate"),
  templateSchema,
);

export const templatesView = z.object({
  items: z.array(
    z.object({
      name: z.string(),
      description: z.string().nullable(),
      request: z.looseObject({}).describe("The fields of a create"),
      locked: z.array(z.string()),
    }),
  ),
});
