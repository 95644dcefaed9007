// The options, where the caller gave none.
import type { z } from "zod";
import { gist } from "../../base/text.ts";
import type { ReplyFinding } from "../protocol.ts";
import { hardIf } from "./findings.ts";
import { OTHER } from "./positions.ts";
import { proseList } from "./reply-fields.ts";

export const OPTIONS_TASK = `List the distinct courses of action that answer the question, each in a few neutral words.
Favour none of them. Include leaving things as they are, if that is a real choice.`;

/** With no entry to spare: every seat must weigh each one. */
export const optionsField: z.ZodType<string[]> = proseList(2, 5, "The courses of action.").max(5);

export const checkOptions = (options: string[] = []): ReplyFinding[] =>
  hardIf(
    new Set([...options, OTHER].map(gist)).size <= options.length,
    `The options must differ from each other, and none may be "${OTHER}".`,
  );
