// Reading the whole of a pack that does not fit. Readers go through it side by side, a stretch each. If they pick more than
// a seat has room for, their picks are read again, in fewer stretches. It all follows from the pack and their replies.
import { memoByKeyOf } from "../../base/memo.ts";
import { byteLength } from "../../base/text.ts";
import { originOf, passageOf, type Pack, type PackItem } from "../../evidence/pack.ts";
import type { Inputs, Prompt, Turn } from "../../protocols/protocol.ts";
import { instruction, passageParts } from "../../protocols/shared/parts.ts";
import { onePickTurn, pickedIn, readerTurn } from "../../protocols/shared/reader.ts";
import type { Part, Submission } from "../../record/call.ts";
import type { Reading } from "../../record/council.ts";

/** A passage, without its text. */
interface Place {
  item: PackItem;
  number: number;
}

const idOf = ({ item, number }: Place): string => `${item.id}.${number}`;

/** The room for picks is worked out at no more than this, so a forecast that takes it so has room enough for English. */
export const PICKS_BYTES_PER_TOKEN = 3.5;

/** For the fence around an item's passages, with its label and date. */
const FENCE_BYTES = 110;

/** At least what it adds to a request after `before`. Sizes are in bytes, so that no tokenizer is part of the record. */
function bytesOf({ item, number }: Place, before?: Place): number {
  const { spans } = item.content;
  const { start = 0, end = 0, header, heading } = spans[number - 1] ?? {};
  const isSameItem = before?.item === item;
  const isSameHeading = isSameItem && spans[before.number - 1]?.heading === heading;
  return (
    end -
    start +
    (header ? header.end - header.start : 0) +
    2 * item.id.length +
    25 +
    (isSameHeading ? 0 : byteLength(heading ?? "") + 20) +
    (isSameItem ? 0 : byteLength(originOf(item) ?? "") + FENCE_BYTES)
  );
}

interface Stretch {
  places: Place[];
  bytes: number;
}

function stretchesOf(places: Place[], most: number): Stretch[] {
  const stretches: Stretch[] = [];
  for (const place of places) {
    const last = stretches.at(-1);
    const bytes = bytesOf(place, last?.places.at(-1));
    if (last && last.bytes + bytes <= most) {
      last.places.push(place);
      last.bytes += bytes;
    } else stretches.push({ places: [place], bytes: bytesOf(place) });
  }
  return stretches;
}

const firstPasses = memoByKeyOf<Pack, Stretch[]>(4);

const firstPass = (pack: Pack, { stretch }: Reading): Stretch[] =>
  firstPasses(pack)(String(stretch), () =>
    stretchesOf(
      pack.items.flatMap((item) => item.content.spans.map((_, at) => ({ item, number: at + 1 }))),
      stretch,
    ),
  );

/** In order, each that still fits, and always the first. */
function within(places: Place[], most: number): Place[] {
  let bytes = 0;
  return places.filter(
    (place, at) => (bytes + bytesOf(place) <= most || at === 0) && (bytes += bytesOf(place)),
  );
}

/** Every reader's first pick, then every second, and so on. */
const byRank = (lists: Place[][]): Place[] =>
  lists
    .flatMap((list) => list.map((place, rank) => ({ place, rank })))
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ place }) => place);

const inPackOrder = ({ items }: Pack, places: Place[]): Place[] => {
  const order = new Map(items.map((item, at) => [item, at]));
  const placeOf = ({ item }: Place): number => order.get(item) ?? 0;
  return places.toSorted((a, b) => placeOf(a) - placeOf(b) || a.number - b.number);
};

/** Each pass has at most this share of the stretches of the one before. */
const SIFTED = 1 / 2;

const nextCount = (count: number): number => (count > 1 ? Math.ceil(count * SIFTED) : 0);

const callsAfter = (count: number): number =>
  count > 1 ? nextCount(count) + callsAfter(nextCount(count)) : 0;

/** As many of the best as that many stretches hold. */
function sifted(pack: Pack, ranked: Place[], count: number, { stretch }: Reading): Stretch[] {
  for (let kept = ranked.length; ; kept = Math.floor(kept * 0.9)) {
    const stretches = stretchesOf(inPackOrder(pack, ranked.slice(0, kept)), stretch);
    if (stretches.length <= count) return stretches;
  }
}

export interface ReaderCall {
  key: string;
  turn: Turn;
  /** How much shorter it is than a stretch may be. */
  slackBytes: number;
}

export interface ReadingProgress {
  /** Every call that is known to be needed, and those of them that have no answer yet. */
  calls: ReaderCall[];
  due: ReaderCall[];
  /** The most calls that later passes may add. */
  later: number;
  /** How many passages have been read, and how many of them were picked. */
  read: number;
  picked: number;
  /** What every seat is shown: the best last, where a small model heeds it most. Null until the reading is done. */
  picks: string[] | null;
}

export function readingProgress(
  inputs: Inputs,
  reading: Reading,
  submissions: Submission[],
): ReadingProgress {
  const { pack, index } = inputs;
  const answers = new Map(submissions.map((one) => [one.turn, one]));
  const inIndex = new Set(index?.passages);
  const progress: ReadingProgress = {
    calls: [],
    due: [],
    later: 0,
    read: 0,
    picked: 0,
    picks: null,
  };
  let [stretches, ranked] = [firstPass(pack, reading), [] as Place[]];
  for (let pass = 1; stretches.length > 0; pass++) {
    const lists = stretches.map(({ places, bytes }, at) => {
      const passages = () => places.flatMap(({ item, number }) => passageOf(item, number) ?? []);
      const key = `reading-${pass}-${at + 1}`;
      const call = {
        key,
        turn: reading.one_pick ? onePickTurn(inputs, passages) : readerTurn(inputs, passages, pass),
        slackBytes: reading.stretch - bytes,
      };
      const answer = answers.get(key);
      progress.calls.push(call);
      if (!answer) progress.due.push(call);
      else if (pass === 1) progress.read += places.length;
      return (answer ? pickedIn(answer) : []).flatMap(
        (id) => places.find((place) => idOf(place) === id) ?? [],
      );
    });
    if (pass === 1) progress.picked = lists.flat().length;
    if (progress.due.length > 0) return { ...progress, later: callsAfter(stretches.length) };
    const fresh = byRank(lists).filter((place) => !inIndex.has(idOf(place)));
    // What a later pass passes over may still fill the room that its picks leave.
    ranked = [...new Set([...fresh, ...ranked])];
    const fits = within(fresh, reading.room).length === fresh.length;
    stretches = fits ? [] : sifted(pack, fresh, nextCount(stretches.length), reading);
  }
  return { ...progress, picks: within(ranked, reading.room).map(idOf).toReversed() };
}

/** In a forecast, it keeps a request with picks apart from one without, as a provider's cache would. */
const TO_COME: Part = { role: "user", kind: "evidence", source: "picks", text: "" };

const BEFORE =
  "Readers went through all of the evidence, and picked the passages below as the likeliest to decide the question.";
const AFTER =
  "Those were the readers' picks, the weightiest last. Take account of each before you choose.";

/** A ballot's user message is material alone, so there the picks go with no word of ours. */
function pickParts(inputs: Inputs, picks: string[], { parts, own = [] }: Prompt): Part[] {
  const passages = passageParts(inputs, picks);
  const mayTell = [...parts, ...own].some(
    ({ role, kind }) => role === "user" && kind === "instruction",
  );
  return mayTell && picks.length > 0
    ? [instruction(BEFORE), ...passages, instruction(AFTER)]
    : passages;
}

/** The picks follow the index, which as a rule is in the start that all of a council's requests share. */
export const withPicks = (turn: Turn, inputs: Inputs, picks: string[] | null): Turn => ({
  ...turn,
  prompt(allowance) {
    const prompt = turn.prompt(allowance);
    const shown = picks ? pickParts(inputs, picks, prompt) : [TO_COME];
    function added(parts: Part[]): Part[] {
      const after = parts.findLastIndex(({ kind }) => kind === "evidence") + 1;
      return after > 0 ? parts.toSpliced(after, 0, ...shown) : parts;
    }
    return { ...prompt, parts: added(prompt.parts), own: prompt.own && added(prompt.own) };
  },
});
