// Chooses the shared index of a pack that does not fit.
import { oneLine } from "../../base/text.ts";
import {
  passageOf,
  passagesNamed,
  textBytes,
  type PackItem,
  type Passage,
} from "../../evidence/pack.ts";
import { search } from "../../evidence/search.ts";
import type { Index, State } from "../../record/council.ts";
import { itemLine, landmarkLine } from "../../record/material.ts";
import { roomLeft } from "../forecast.ts";
import { formatOf } from "../versions.ts";
import { TokenAllowance } from "./allowance.ts";

/** The context that a model is taken to have, for this choice alone, if its own is not known. */
const ASSUMED_CONTEXT = 128_000;

// In tokens. A longer index is paid for in every call, and is read less well.
const INDEX = { least: 700, most: 16_000 };
const OWN = { least: 900, most: 8000 };

/** Of the room in the largest step, for each of the two. The rest is left to the seats' words. */
const SHARE = 0.4;

const MOST_LANDMARKS = 60;

/** Text has fewer bytes than this to a token, so a pack that is too large by it need not be rendered. */
const MOST_BYTES_PER_TOKEN = 12;

const itemOf = (id: string): string => id.slice(0, id.indexOf("."));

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

async function choose({ council, pack }: State, tokens: number, own: number): Promise<Index> {
  const { question, options, success_criteria, constraints } = council.brief;
  const { best, leaders } = await search(
    pack,
    [question, ...options, ...success_criteria, ...constraints].map(oneLine).join("\n"),
  );
  const gaps = pack.items.filter(({ label }) => label === "missing").map(({ id }) => `${id}.1`);
  const led = new Set(leaders.map(itemOf));
  // One for each item, so that a short note is not crowded out by a long document.
  const each = [
    ...leaders,
    ...pack.items.filter(({ id }) => !led.has(id)).map(({ id }) => `${id}.1`),
  ];

  const contents = new TokenAllowance(tokens / 4);
  const listed = [...new Set([...gaps, ...each].map(itemOf))]
    .flatMap((id) => pack.items.filter((item) => item.id === id))
    .filter((item) => contents.tryTake(itemLine(item)));
  const landmarks = landmarksOf(listed, Math.min(contents.left / 25, MOST_LANDMARKS)).filter(
    (one) => contents.tryTake(landmarkLine(one)),
  );

  const room = new TokenAllowance((tokens * 3) / 4 + contents.left - 60);
  const texts = new Set<string>();
  const mixed = best.flatMap((id, at) => (at % 2 === 1 ? [id, each[(at - 1) / 2] ?? id] : id));
  const passages = passagesNamed(pack, [...new Set([...gaps.slice(0, 10), ...mixed, ...each])])
    .filter(
      (one) =>
        room.left > 50 &&
        texts.size < texts.add(one.text).size &&
        room.tryTake(formatOf(council).material.passage(one)),
    )
    .toSorted(
      (a, b) => pack.items.indexOf(a.item) - pack.items.indexOf(b.item) || a.number - b.number,
    );

  const ids = (things: { id: string }[]): string[] => things.map(({ id }) => id);
  return { listed: ids(listed), landmarks: ids(landmarks), passages: ids(passages), room: own };
}

const within = ({ least, most }: typeof INDEX, tokens: number): number =>
  Math.floor(Math.min(Math.max(least, tokens), most));

/** The council with no index if its pack fits every step whole, and else with one. It may still not fit. */
export async function fitPack<S extends State>(state: S): Promise<S> {
  const { council, pack } = state;
  const withIndex = (index: Index | null): S => ({ ...state, council: { ...council, index } });
  const bytes = textBytes(pack);
  const windows = council.models.pinned.map((model) => model.context_window ?? ASSUMED_CONTEXT);
  // An index would be no shorter; or else the pack leaves most of every context free, whatever it holds.
  if (
    bytes < 2 * (INDEX.least + OWN.least) ||
    (Math.min(...windows) >= ASSUMED_CONTEXT &&
      bytes + pack.items.length * 200 < ASSUMED_CONTEXT / 2)
  )
    return withIndex(null);
  const mayFit = bytes < Math.max(...windows) * MOST_BYTES_PER_TOKEN;
  if (mayFit && roomLeft(withIndex(null), ASSUMED_CONTEXT) >= 0) return withIndex(null);

  const empty = withIndex({ listed: [], landmarks: [], passages: [], room: 0 });
  const share = roomLeft(empty, ASSUMED_CONTEXT) * SHARE;
  return withIndex(await choose(state, within(INDEX, share), within(OWN, share)));
}
