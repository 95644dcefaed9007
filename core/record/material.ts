// How a model is shown the brief and the evidence. The verifier renders these again and compares, so every
// character here is part of the format: docs/changing.md says how to change one.
import { clip, oneLine, plural } from "../base/text.ts";
import {
  originOf,
  passageCount,
  passagesNamed,
  passagesOf,
  type Pack,
  type PackItem,
  type Passage,
} from "../evidence/pack.ts";
import type { Comment } from "./comments.ts";
import type { Brief, Index, PreviousVerdict } from "./council.ts";
import { fence, labelled, type Fields } from "./fences.ts";

export interface Material {
  /** What is to be decided, and what is demanded of the ruling. */
  decision: (brief: Brief) => Fields;
  demands: (brief: Brief) => Fields;
  previousVerdict: (verdict: PreviousVerdict) => Fields;
  /** The text of a `brief` part. */
  brief: (title: string, fields: Fields) => string;
  /** The texts of `evidence` parts: a whole item, one passage, and the contents of a pack that does not fit. */
  item: (item: PackItem) => string;
  passage: (passage: Passage) => string;
  contents: (pack: Pack, index: Index) => string;
}

const LABELS = {
  fact: "fact",
  assumption: "assumption (not established)",
  disputed: "disputed",
  missing: "missing (this names a gap in the evidence)",
};

const labelInWords = ({ label }: PackItem): string => (label ? LABELS[label] : "unlabelled");

const labelAndDate = (item: PackItem): string =>
  `${labelInWords(item)}, ${item.as_of ?? "undated"}`;

/** With an id only before a passage, a small model takes the text's own numbering for the id. */
const marked = ({ id, text }: Passage): string => `[${id}] ${text} [/${id}]`;

export function itemLine(item: PackItem): string {
  const { id, content } = item;
  const about = [originOf(item), labelAndDate(item), plural(content.spans.length, "passage")];
  return oneLine(
    [`${id}: ${about.filter(Boolean).join("; ")}.`, ...(content.file?.notes ?? [])].join(" "),
  );
}

/** Several passages of one item, which is named once. A heading stands where it changes. */
export function excerpt(item: PackItem, passages: Passage[]): string {
  const headings = passages.map(({ number }) => item.content.spans[number - 1]?.heading);
  const lines = passages.flatMap((passage, at) => [
    ...(headings[at] === (headings[at - 1] ?? null)
      ? []
      : [`Under: ${headings[at] ?? "no heading"}`]),
    marked(passage),
  ]);
  const about = oneLine([originOf(item), labelAndDate(item)].filter(Boolean).join("; "));
  return fence(`Evidence ${item.id}`, [about, ...lines].join("\n"));
}

const pathOf = ({ content }: PackItem): string[] => oneLine(content.file?.name ?? "").split("/");

export const shortName = (item: PackItem): string =>
  `${item.id} ${pathOf(item).at(-1) || clip(oneLine(item.source ?? ""), 40)}`.trim();

/** A line for each folder: with its items' names, or with how many it holds and the first and last of them. */
export function folderLines(items: PackItem[], rest: Index["rest"]): string[] {
  const folders = new Map<string, PackItem[]>();
  for (const item of items) {
    const folder = pathOf(item)
      .slice(0, -1)
      .slice(0, rest === "named" ? undefined : rest)
      .join("/");
    folders
      .set(folder, folders.get(folder) ?? [])
      .get(folder)
      ?.push(item);
  }
  return [...folders].map(([folder, held]) => {
    const ends = [...new Set([held[0]?.id, held.at(-1)?.id])].join(" to ");
    const what =
      rest === "named" ? held.map(shortName).join(", ") : `${plural(held.length, "item")}, ${ends}`;
    return `${folder ? `In ${folder}/` : "Also"}: ${what}`;
  });
}

export const commentText = ({ id, actor, text }: Comment): string =>
  fence(`Comment ${id}`, labelled({ From: oneLine(actor), Says: text }));

export const landmarkLine = ({ id, locator }: Passage): string => `  ${id}: ${oneLine(locator)}`;

export const MATERIAL: Material = {
  decision: (brief) => ({
    Question: brief.question,
    Options: brief.options,
    "Success criteria": brief.success_criteria,
    Constraints: brief.constraints,
  }),

  demands: (brief) => ({
    "Authority boundary": brief.authority_boundary,
    "Required output": brief.required_output,
  }),

  previousVerdict: (verdict) => ({
    Question: verdict.question,
    Decision: verdict.decision,
    Why: verdict.rationale,
  }),

  brief: (title, fields) => fence(title, labelled(fields)),

  item(item) {
    const about = labelled({
      Source: oneLine(originOf(item) ?? ""),
      Label: labelInWords(item),
      Date: item.as_of ?? "undated",
      Notes: item.content.file?.notes.map(oneLine),
    });
    return fence(`Evidence ${item.id}`, [about, ...passagesOf(item).map(marked)].join("\n\n"));
  },

  passage(passage) {
    const { item, locator } = passage;
    const where = [originOf(item), locator].filter(Boolean).join(", ");
    const about = oneLine(`${where}; ${labelAndDate(item)}`);
    return fence(`Evidence ${item.id}`, `${about}\n${marked(passage)}`);
  },

  contents(pack, { listed, landmarks, rest }) {
    const marks = passagesNamed(pack, landmarks);
    const inFull = new Set(listed);
    const items = pack.items.filter(({ id }) => inFull.has(id));
    const others = pack.items.filter(({ id }) => !inFull.has(id));
    const lines = [
      `The evidence has ${plural(passageCount(pack), "passage")}, and only a few of them are shown.`,
      ...items.flatMap((item) => [
        itemLine(item),
        ...marks.filter((one) => one.item === item).map(landmarkLine),
      ]),
      ...folderLines(others, rest),
    ];
    return fence("Evidence index", lines.join("\n"));
  },
};
