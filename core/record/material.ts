// How a model is shown the brief and the evidence.
import { memo } from "../base/memo.ts";
import { oneLine, plural } from "../base/text.ts";
import {
  type PackItem,
  type Passage,
  originOf,
  type Pack,
  passagesNamed,
  passageCount,
} from "../evidence/pack.ts";
import type { Part } from "./call.ts";
import type { Index } from "./council.ts";
import { labelInWords, fence, marked } from "./fences.ts";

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
