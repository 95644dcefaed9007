// How a pack that is too large to show whole is shown: a list of its contents, and single passages.
import type { Part } from "../call.ts";
import type { Index } from "../council.ts";
import {
  originOf,
  passageCount,
  passagesNamed,
  type Pack,
  type PackItem,
  type Passage,
} from "../evidence.ts";
import { fence, labelInWords, marked } from "../fences.ts";
import { memo } from "../memo.ts";
import { byteLength, oneLine, plural } from "../text.ts";
import { BYTES_PER_TOKEN, estimateTokens } from "../tokens.ts";

/** The room that a text takes, in tokens. It is never so little that its bytes are out of bounds. */
export const weightOf = (text: string): number =>
  Math.ceil(Math.max(estimateTokens([text]) * 1.1, byteLength(text) / BYTES_PER_TOKEN));

const standing = (item: PackItem): string => `${labelInWords(item)}, ${item.as_of ?? "undated"}`;

export function passagePart(passage: Passage): Part {
  const { item, locator } = passage;
  const about = oneLine(
    `${[originOf(item), locator].filter(Boolean).join(", ")}; ${standing(item)}`,
  );
  const text = fence(`Evidence ${item.id}`, `${about}\n${marked(passage)}`);
  return { role: "user", kind: "evidence", source: item.cid, text };
}

export const passageParts = (pack: Pack, ids: string[]): Part[] =>
  passagesNamed(pack, ids).map(passagePart);

export function itemLine(item: PackItem): string {
  const { id, content } = item;
  const about = [originOf(item), standing(item), plural(content.spans.length, "passage")];
  return oneLine(
    [`${id}: ${about.filter(Boolean).join("; ")}.`, ...(content.file?.notes ?? [])].join(" "),
  );
}

export const landmarkLine = ({ id, locator }: Passage): string => `  ${id}: ${oneLine(locator)}`;

export function contentsPart(pack: Pack, { listed, landmarks }: Index): Part {
  const marks = passagesNamed(pack, landmarks);
  const items = pack.items.filter(({ id }) => listed.includes(id));
  const unlisted = pack.items.length - items.length;
  const lines = [
    `The evidence has ${plural(passageCount(pack), "passage")}, and only a few of them are shown.`,
    ...items.flatMap((item) => [
      itemLine(item),
      ...marks.filter((one) => one.item === item).map(landmarkLine),
    ]),
    ...(unlisted > 0 ? [`Not listed: ${plural(unlisted, "more item")}.`] : []),
  ];
  return {
    role: "user",
    kind: "evidence",
    source: pack.id,
    text: fence("Evidence index", lines.join("\n")),
  };
}

const rendered = memo((pack: Pack) =>
  memo((index: Index) => [contentsPart(pack, index), ...passageParts(pack, index.passages)]),
);

/** What every call of an epoch is shown in place of the pack. */
export const indexParts = (pack: Pack, index: Index): Part[] => rendered(pack)(index);

/** Takes things while they fit, and passes over those that do not. */
export class Room {
  left: number;

  constructor(tokens: number) {
    this.left = tokens;
  }

  takes(text: string): boolean {
    const weight = weightOf(text);
    if (weight > this.left) return false;
    this.left -= weight;
    return true;
  }
}
