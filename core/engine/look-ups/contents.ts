// How an index names a pack's items: in full, by name alone, or by their folder.
import { passageOf, type Pack, type PackItem, type Passage } from "../../evidence/pack.ts";
import type { Index } from "../../record/council.ts";
import { folderLines, itemLine, landmarkLine, shortName } from "../../record/material.ts";
import { TokenAllowance, weightOf } from "./allowance.ts";

const MOST_LANDMARKS = 60;

/** Where the headings change, thinned out evenly. */
function landmarksOf(items: PackItem[], most: number): Passage[] {
  const all = items.flatMap((item) =>
    item.content.spans.flatMap(({ heading }, at, spans) =>
      heading !== null && heading !== spans[at - 1]?.heading ? { item, at } : [],
    ),
  );
  const stride = Math.ceil(all.length / Math.max(1, most));
  return all.flatMap(({ item, at }, index) =>
    index % stride === 0 ? (passageOf(item, at + 1) ?? []) : [],
  );
}

const ids = (things: { id: string }[]): string[] => things.map(({ id }) => id);

const DEEPEST = 12;

/** The fullest way of naming every item that fits. At a depth of 0 it is one line. */
function naming({ items }: Pack, tokens: number): { rest: Index["rest"]; weight: number } {
  const weigh = (rest: Index["rest"]): number => weightOf(folderLines(items, rest).join("\n"));
  const depths = Array.from({ length: DEEPEST }, (_, at) => DEEPEST - at);
  const rest = ["named" as const, ...depths].find((one) => weigh(one) <= tokens) ?? 0;
  return { rest, weight: weigh(rest) };
}

/** `ranked` has the items that matter most first. Format 1 names only those that it lists. */
export function contentsOf(
  pack: Pack,
  ranked: PackItem[],
  tokens: number,
  namesAll: boolean,
): Pick<Index, "listed" | "landmarks" | "rest"> & { left: number } {
  const { rest, weight } = namesAll ? naming(pack, tokens * 0.8) : { rest: undefined, weight: 0 };
  const room = new TokenAllowance(tokens - weight);
  const listed = ranked.filter((item) => {
    const isListed = room.tryTake(itemLine(item));
    if (isListed && rest === "named") room.left += weightOf(shortName(item)) - 1;
    return isListed;
  });
  // Half the room is for names alone. A small model cites a passage of which it has seen only the heading.
  const most = Math.min((room.left - tokens / 2) / 25, MOST_LANDMARKS);
  const landmarks = landmarksOf(most < 1 ? [] : listed, most).filter((one) =>
    room.tryTake(landmarkLine(one)),
  );
  return {
    listed: ids(listed),
    landmarks: ids(landmarks),
    ...(namesAll && { rest }),
    left: room.left,
  };
}
