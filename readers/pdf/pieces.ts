// A PDF has only runs of letters at positions. Those that touch make a piece: a line of prose, or a cell of a table.
import { oneLine } from "../../core/base/text.ts";
import { marked, type Run } from "../runs.ts";
import type { Item } from "./looks.ts";

/** Along and across the direction of writing, so that a turned page reads as any other. */
interface Placed {
  left: number;
  right: number;
  y: number;
  size: number;
}

export interface Piece extends Placed {
  text: string;
  /** Its place in the order in which the page draws. */
  drawn: number;
}

interface Word extends Placed {
  item: Item;
  /** A space was drawn before it. */
  isSpaced: boolean;
}

function placed({ transform: [a = 1, b = 0, c = 0, d = 0, e = 0, f = 0], width }: Item): Placed {
  const scale = Math.hypot(a, b) || 1;
  const left = (e * a + f * b) / scale;
  return { left, right: left + width, y: (f * a - e * b) / scale, size: Math.hypot(c, d) };
}

export const isLevel = (a: Placed, b: Placed): boolean =>
  Math.abs(a.y - b.y) <= Math.max(a.size, b.size) * 0.6;

/** Less than 0 if they overlap. */
export const gapBetween = (
  a: Pick<Placed, "left" | "right">,
  b: Pick<Placed, "left" | "right">,
): number => Math.max(a.left - b.right, b.left - a.right);

const isRtl = ({ item }: Word): boolean => item.dir === "rtl";
const isLtr = (word: Word): boolean => !isRtl(word) && /\p{L}/u.test(word.item.str);

/** From the order on the page to the order of reading, where some of it runs from right to left. */
function inLogicalOrder(words: Word[]): Word[] {
  const letters = (some: Word[]): number => some.map(({ item }) => item.str).join("").length;
  const mostlyRtl = letters(words.filter(isRtl)) > letters(words.filter(isLtr));
  const ordered = words.toSorted((a, b) => (mostlyRtl ? b.left - a.left : a.left - b.left));
  const [isOwn, isOther] = mostlyRtl ? [isRtl, isLtr] : [isLtr, isRtl];
  const kinds = ordered.map((word) =>
    isOwn(word) ? "-" : isOther(word) ? "o" : /\d/.test(word.item.str) ? "1" : ".",
  );
  // A stretch in the other direction is turned round, and so is a figure that is drawn in parts.
  const turned = mostlyRtl ? /[o1]([o1.]*[o1])?/g : /o([o1.]*o)?/g;
  for (const { index, 0: found } of kinds.join("").matchAll(turned))
    ordered.splice(index, found.length, ...ordered.slice(index, index + found.length).toReversed());
  return ordered;
}

/** Arabic may be drawn with a character for each shape of a letter, and a bracket with its mirror image. */
const asTyped = (text: string): string =>
  text
    .replace(/[\ufb50-\ufdff\ufe70-\ufefc]+/g, (shapes) => shapes.normalize("NFKC"))
    .replace(/^[^(]*\).*\([^)]*$/, (all) =>
      all.replace(/[()]/g, (one) => (one === "(" ? ")" : "(")),
    );

function pieceOf(drawnWords: Word[], drawn: number, runsOf: (item: Item) => Run[]): Piece {
  const isMixed = drawnWords.some(isRtl);
  const words = isMixed ? inLogicalOrder(drawnWords) : drawnWords;
  const runs = words.flatMap((word, at): Run[] => {
    const before = words[at - 1];
    const gap = before ? gapBetween(before, word) : 0;
    const isApart = isMixed ? gap > word.size * 0.15 : word.isSpaced || gap > word.size * 0.2;
    const own = runsOf(word.item).map((run) => ({ ...run, raised: isRaised(words, at) }));
    return isApart ? [{ text: " " }, ...own] : own;
  });
  const main = words.reduce((most, one) => (one.size > most.size + 0.5 ? one : most));
  const text = oneLine(marked(runs));
  return {
    text: isMixed ? asTyped(text) : text,
    left: words.reduce((least, { left }) => Math.min(least, left), Infinity),
    right: words.reduce((most, { right }) => Math.max(most, right), -Infinity),
    y: main.y,
    size: main.size,
    drawn,
  };
}

/** It stands above the nearest text that is no smaller. An accent that is drawn apart is no raised text. */
function isRaised(words: Word[], at: number): boolean {
  const word = words[at] as Word;
  const near = [
    ...words.slice(Math.max(0, at - 6), at).toReversed(),
    ...words.slice(at + 1, at + 4),
  ];
  const base = near.find(({ y, size }) => size > word.size * 0.95 && Math.abs(y - word.y) > 0.5);
  const isLower = near[0] && near[0].y > word.y - 0.5 && near[0].size > word.size * 1.05;
  return (
    !!base &&
    !isLower &&
    word.y - base.y > base.size * 0.2 &&
    /[\p{L}\p{N}+−-]/u.test(word.item.str)
  );
}

/** A bullet, or the number of an entry, which stays with its words however far they are. */
const MARKER = /^([^\p{L}\p{N}]*[^\p{L}\p{N}\s–—-]|\W*\w[.)]\W*)$/u;

/** In the order in which the page draws them, which as a rule is the order to read. */
export function piecesOf(items: Item[], runsOf: (item: Item) => Run[]): Piece[] {
  const groups: Word[][] = [];
  let isSpaced = false;
  for (const item of items) {
    if (!item.str.trim()) {
      isSpaced ||= item.str !== "";
      continue;
    }
    const word = { ...placed(item), item, isSpaced };
    const group = groups.at(-1) ?? [];
    const [first, last] = [group[0], group.at(-1)];
    const isMarked = group.length < 4 && MARKER.test(group.map((one) => one.item.str).join(""));
    const joins =
      first &&
      last &&
      (isLevel(first, word) || isLevel(last, word)) &&
      (Math.min(gapBetween(first, word), gapBetween(last, word)) <= word.size * 1.2 ||
        (isMarked && word.left > last.left));
    if (joins) group.push(word);
    else groups.push([word]);
    isSpaced = false;
  }
  return groups.map((words, drawn) => pieceOf(words, drawn, runsOf));
}
