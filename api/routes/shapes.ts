import { z } from "zod";
import { wholeIn } from "../../core/base/fields.ts";
import { manifestView, problemSchema } from "../../core/contract/responses.ts";

export const councilParams = z.object({ id: z.string() });

export const problems = {
  default: {
    description: "A problem",
    content: { "application/problem+json": { schema: problemSchema } },
  },
};

export const answersManifest = { 200: manifestView, ...problems };

export const takesFiles =
  "To send files, use multipart/form-data, with this JSON in a part named request and each file in a part named files.";

/** A response that is not JSON. */
export const answersWith = (type: string, description: string) => ({
  200: { description, content: { [type]: { schema: z.unknown() } } },
  ...problems,
});

export const flag = z.stringbool({ error: "must be true or false" }).default(false);

/** Of `limit + 1` items, the page and the cursor of the next. */
export function paged<T>(
  items: T[],
  limit: number,
  cursorOf: (last: T) => string,
): { items: T[]; next_cursor: string | null } {
  const last = items.length > limit ? items[limit - 1] : undefined;
  return { items: items.slice(0, limit), next_cursor: last ? cursorOf(last) : null };
}

export const asOf = z.strictObject({
  revision: wholeIn(1, 1e9).optional().describe("As it was at this revision. By default, the head"),
});
