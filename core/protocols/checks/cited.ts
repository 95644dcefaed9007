// The text that a claim is checked against.
import { memo } from "../../base/memo.ts";
import { sourceOf, type Source } from "../../claims/source.ts";
import {
  findCited,
  originOf,
  passageOf,
  passagesNamed,
  passagesOf,
  type Pack,
  type Passage,
} from "../../evidence/pack.ts";

/** In bytes. Nearly any figure is somewhere in a longer item, and going through it would hold up other work. */
const LONGEST_ITEM = 100_000;

/** A passage, or all of an item's. None for the brief, or for an item that is too long to check as a whole. */
export function passagesCited(pack: Pack, citation: string): Passage[] {
  const cited = findCited(pack, citation);
  if (cited?.passage) return [cited.passage];
  return cited && cited.item.content.bytes.length <= LONGEST_ITEM ? passagesOf(cited.item) : [];
}

/** The first line of the cited item, if it is a title. A passage says "this PEP", and a claim rightly gives its number. */
export function titleOf(pack: Pack, citation: string): string {
  const item = findCited(pack, citation)?.item;
  return /^.{0,80}[^.!?\s](?=\s*\n)/.exec((item && passageOf(item, 1)?.text) ?? "")?.[0] ?? "";
}

const sourcesOf = memo<Pack, Map<string, Source>>(() => new Map());

/** With what a seat is shown around them: where they are from, their date and their headings. */
function sourceOfPassages(passages: Passage[]): Source {
  const about = passages.flatMap(({ item, number }) => [
    originOf(item),
    item.as_of,
    item.content.spans[number - 1]?.heading,
  ]);
  return sourceOf(passages.map(({ text }) => text).join("\n\n"), [...new Set(about)].join("\n"));
}

export function citedSource(pack: Pack, citation: string): Source | null {
  const known = sourcesOf(pack).get(citation);
  const passages = known ? [] : passagesCited(pack, citation);
  if (passages.length > 0) sourcesOf(pack).set(citation, sourceOfPassages(passages));
  return sourcesOf(pack).get(citation) ?? null;
}

const wholePack = memo((pack: Pack): Source =>
  sourceOfPassages(pack.items.flatMap((item) => passagesOf(item))),
);

/** All the evidence; or, where `ids` are given, those passages of a pack that does not fit a model's context. */
export const evidenceSource = (pack: Pack, ids: string[] | null): Source =>
  ids ? sourceOfPassages(passagesNamed(pack, ids)) : wholePack(pack);
