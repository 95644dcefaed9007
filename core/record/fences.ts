// Whatever a person or a model wrote goes to a model inside a fence.
import type { Item, Passage } from "../evidence/pack.ts";

/** Text that can neither close a fence nor open one. */
const escapeFences = (text: string): string =>
  text.replace(/<(?=[\s\p{Cf}]{0,20}\/?[\s\p{Cf}]{0,20}material)/giu, "&lt;");

/** `title` is ours. */
export const fence = (title: string, body: string): string =>
  `<material title="${title}">\n${escapeFences(body)}\n</material>`;

/** With an id only before a passage, a small model takes the text's own numbering for the id. */
export const marked = ({ id, text }: Passage): string => `[${id}] ${text} [/${id}]`;

const LABELS = {
  fact: "fact",
  assumption: "assumption (not established)",
  disputed: "disputed",
  missing: "missing (this names a gap in the evidence)",
};

export const labelInWords = ({ label }: Item): string => (label ? LABELS[label] : "unlabelled");

export type Fields = Record<string, string | string[] | null | undefined>;

/** Labelled lines and lists. What is empty is left out. */
export function labelled(fields: Fields): string {
  const lines = Object.entries(fields).flatMap(([label, value]) => {
    if (!value || value.length === 0) return [];
    return Array.isArray(value)
      ? [`${label}:`, ...value.map((item) => `- ${item}`)]
      : [`${label}: ${value}`];
  });
  return lines.join("\n");
}
