// Where two texts differ: by lines, and within those by words.
import { diffArrays, diffLines, type ChangeObject } from "diff";
import { z } from "zod";
import { clip } from "../base/text.ts";

export const editSchema = z.object({
  type: z
    .enum(["same", "removed", "added", "left_out"])
    .describe("left_out stands for changes past the limit"),
  text: z.string(),
});
export type Edit = z.infer<typeof editSchema>;

/** In characters: what is kept of the same text on each side of a change, and of all the edits together. */
const [CONTEXT, MOST_SHOWN] = [60, 20_000];

/** These bound the time. Past either, all that lies between the first change and the last counts as one. */
const [MOST_COMPARED, MOST_STEPS] = [4_000_000, 1500];

/** A script that is written with no spaces goes by its characters. */
const WORD =
  /\s+|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu;

const editOf = ({ added, removed, value }: ChangeObject<string | string[]>): Edit => ({
  type: added ? "added" : removed ? "removed" : "same",
  text: [value].flat().join(""),
});

const replaced = (before: string, after: string): Edit[] => [
  { type: "removed", text: before },
  { type: "added", text: after },
];

const byWords = (before: string, after: string): Edit[] =>
  diffArrays(before.match(WORD) ?? [], after.match(WORD) ?? [], { maxEditLength: MOST_STEPS })?.map(
    editOf,
  ) ?? replaced(before, after);

function byLines(before: string, after: string): Edit[] {
  const lines =
    before.length + after.length <= MOST_COMPARED &&
    diffLines(before, after, { maxEditLength: MOST_STEPS, stripTrailingCr: true });
  if (!lines) return replaced(before, after);
  return lines.flatMap((change, at) => {
    const [last, next] = [lines[at - 1], lines[at + 1]];
    if (change.added && last?.removed) return [];
    return change.removed && next?.added ? byWords(change.value, next.value) : editOf(change);
  });
}

/** How many bytes the two have in common, from their start or from their end. */
function sharedBytes(a: Buffer, b: Buffer, isFromEnd: boolean): number {
  const some = (bytes: Buffer, size: number): Buffer =>
    isFromEnd ? bytes.subarray(bytes.length - size) : bytes.subarray(0, size);
  let [least, most] = [0, Math.min(a.length, b.length)];
  while (least < most) {
    const size = Math.ceil((least + most) / 2);
    if (some(a, size).equals(some(b, size))) least = size;
    else most = size - 1;
  }
  return least;
}

/** Without most of what they begin and end with alike. That may split a character, but only in what `shortened` drops. */
function middles(a: Buffer, b: Buffer): [string, string] {
  const margin = CONTEXT * 8;
  const start = sharedBytes(a, b, false);
  const end = Math.max(0, sharedBytes(a.subarray(start), b.subarray(start), true) - margin);
  const middle = (bytes: Buffer): string =>
    bytes.toString("utf8", Math.max(0, start - margin), bytes.length - end);
  return [middle(a), middle(b)];
}

function shortened(text: string, isFirst: boolean, isLast: boolean): string {
  const [head, tail] = [isFirst ? 0 : CONTEXT, isLast ? 0 : CONTEXT];
  if (text.length <= head + tail) return text;
  return `${text.slice(0, head)}…${text.slice(text.length - tail)}`.toWellFormed();
}

export function editsBetween(before: Buffer, after: Buffer): Edit[] {
  const runs: Edit[] = [];
  for (const { type, text } of byLines(...middles(before, after))) {
    const last = runs.at(-1);
    if (last?.type === type) last.text += text;
    else if (text) runs.push({ type, text });
  }
  const edits: Edit[] = [];
  let [room, isCut] = [MOST_SHOWN, false];
  for (const [at, { type, text }] of runs.entries()) {
    const shown =
      type === "same"
        ? shortened(text, at === 0, at === runs.length - 1)
        : clip(text, MOST_SHOWN / 4);
    isCut ||= type !== "same" && (shown !== text || room <= 0);
    if (room > 0) edits.push({ type, text: shown });
    room -= shown.length;
  }
  return isCut ? [...edits, { type: "left_out", text: "" }] : edits;
}
