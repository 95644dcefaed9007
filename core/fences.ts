// Whatever a person or a model wrote goes to a model inside a fence.
import type { Item, Passage } from "./evidence.ts";

/** Text that can neither close a fence nor open one. */
const defused = (text: string): string =>
  text.replace(/<(?=[\s\p{Cf}]{0,20}\/?[\s\p{Cf}]{0,20}material)/giu, "&lt;");

/** `title` is ours. */
export const fence = (title: string, body: string): string =>
  `<material title="${title}">\n${defused(body)}\n</material>`;

/** With an id only before a passage, a small model takes the text's own numbering for the id. */
export const marked = ({ id, text }: Passage): string => `[${id}] ${text} [/${id}]`;

const LABELS = {
  fact: "fact",
  assumption: "assumption (not established)",
  disputed: "disputed",
  missing: "missing (this names a gap in the evidence)",
};

export const labelInWords = ({ label }: Item): string => (label ? LABELS[label] : "unlabelled");
