// How format 1 shows a model the brief and the evidence. No character of it may change.
import { oneLine, plural } from "../base/text.ts";
import { passageCount, passagesNamed, passagesOf } from "../evidence/pack.ts";
import type { PackItem, Passage } from "../evidence/pack.ts";
import type { Fields } from "../record/fences.ts";
import type { Material } from "../record/material.ts";

const FENCE_MARK = /<(?=[\s\p{Cf}]{0,20}\/?[\s\p{Cf}]{0,20}material)/giu;

const fenced = (title: string, body: string): string =>
  `<material title="${title}">\n${body.replace(FENCE_MARK, "&lt;")}\n</material>`;

const lines = (fields: Fields): string =>
  Object.entries(fields)
    .flatMap(([label, value]) => {
      if (!value?.length) return [];
      return Array.isArray(value) ? [`${label}:`, ...value].join("\n- ") : `${label}: ${value}`;
    })
    .join("\n");

const joined = (between: string, ...texts: (string | null | undefined)[]): string =>
  texts.filter(Boolean).join(between);

const LABELS: Record<string, string> = {
  assumption: "assumption (not established)",
  missing: "missing (this names a gap in the evidence)",
};

const label = (item: PackItem): string => LABELS[item.label ?? ""] ?? item.label ?? "unlabelled";

const date = (item: PackItem): string => item.as_of ?? "undated";

const origin = ({ source, content: { file } }: PackItem): string =>
  joined(", ", ...new Set([source, file?.name]));

function locator({ item, number }: Passage): string {
  const { heading = null, place = "" } = item.content.spans[number - 1] ?? {};
  return heading === null ? place : `"${heading}", ${place}`;
}

const marked = ({ id, text }: Passage): string => `[${id}] ${text} [/${id}]`;

function listing(item: PackItem, landmarks: Passage[]): string[] {
  const { spans, file } = item.content;
  const about = joined(
    "; ",
    origin(item),
    `${label(item)}, ${date(item)}`,
    plural(spans.length, "passage"),
  );
  return [
    oneLine([`${item.id}: ${about}.`, ...(file?.notes ?? [])].join(" ")),
    ...landmarks
      .filter((one) => one.item === item)
      .map((one) => `  ${one.id}: ${oneLine(locator(one))}`),
  ];
}

export const MATERIAL_1: Material = {
  decision: ({ question, options, success_criteria, constraints }) => ({
    Question: question,
    Options: options,
    "Success criteria": success_criteria,
    Constraints: constraints,
  }),
  demands: ({ authority_boundary, required_output }) => ({
    "Authority boundary": authority_boundary,
    "Required output": required_output,
  }),
  previousVerdict: ({ question, decision, rationale }) => ({
    Question: question,
    Decision: decision,
    Why: rationale,
  }),
  brief: (title, fields) => fenced(title, lines(fields)),
  item(item) {
    const [Source, Notes] = [oneLine(origin(item)), item.content.file?.notes.map(oneLine)];
    const about = lines({ Source, Label: label(item), Date: date(item), Notes });
    return fenced(`Evidence ${item.id}`, [about, ...passagesOf(item).map(marked)].join("\n\n"));
  },
  passage(passage) {
    const { item } = passage;
    const about = `${joined(", ", origin(item), locator(passage))}; ${label(item)}, ${date(item)}`;
    return fenced(`Evidence ${item.id}`, `${oneLine(about)}\n${marked(passage)}`);
  },
  contents(pack, index) {
    const landmarks = passagesNamed(pack, index.landmarks);
    const listed = pack.items.filter(({ id }) => index.listed.includes(id));
    const rest = pack.items.length - listed.length;
    const body = [
      `The evidence has ${plural(passageCount(pack), "passage")}, and only a few of them are shown.`,
      ...listed.flatMap((item) => listing(item, landmarks)),
      ...(rest > 0 ? [`Not listed: ${plural(rest, "more item")}.`] : []),
    ];
    return fenced("Evidence index", body.join("\n"));
  },
};
