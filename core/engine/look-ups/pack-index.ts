// Chooses the shared index of a pack that does not fit.
import { byteLength, oneLine } from "../../base/text.ts";
import { beginningOf, passagesNamed, textBytes, type Pack } from "../../evidence/pack.ts";
import { search } from "../../evidence/search.ts";
import type { Index, Reading, State } from "../../record/council.ts";
import { chainFor, exceeds, total } from "../../record/models.ts";
import { ASSUMED_CONTEXT, EMPTY_INDEX, fitsAmply, roomLeft, stillNeeded } from "../forecast.ts";
import { READERS } from "../replay.ts";
import { formatOf, supports } from "../versions.ts";
import { TokenAllowance, weightOf } from "./allowance.ts";
import { contentsOf } from "./contents.ts";
import { PICKS_BYTES_PER_TOKEN } from "./reading.ts";

// In tokens. An index is paid for in every call, so it goes past the usual size only if the budget has room.
const INDEX = { least: 700, usual: 16_000, most: 100_000 };
const OWN = { least: 900, most: 8000 };

/** Of the room in the largest step, for each of the two. The rest is left to the seats' words. */
const SHARE = 0.4;

/** Text has fewer bytes than this to a token, so a pack that is too large by it need not be rendered. */
const MOST_BYTES_PER_TOKEN = 12;

const itemOf = (id: string): string => id.slice(0, id.indexOf("."));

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

  const items = new Map(pack.items.map((item) => [item.id, item]));
  const ranked = [...new Set([...gaps, ...each].map(itemOf))].flatMap((id) => items.get(id) ?? []);
  const namesAll = supports(council, "index_of_folders");
  const { left, ...contents } = contentsOf(pack, ranked, tokens / 2, namesAll);

  const room = new TokenAllowance(tokens / 2 + left - 60);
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

  return { ...contents, passages: passages.map(({ id }) => id), room: own };
}

const within = ({ least, most }: typeof OWN, tokens: number): number =>
  Math.floor(Math.min(Math.max(least, tokens), most));

// In bytes, of which no tokenizer makes more tokens. A model finds more in a shorter stretch, and a small one in a very short one.
const STRETCH = { least: 1500, small: 6000, most: 100_000 };

/** In tokens: a reader's task, and its reply. */
const READER_TOKENS = 1200;

/** Of the index's room, when the pack is read whole. Readers choose better than the question's words do. */
const FOR_PICKS = 2 / 3;

/** From a sample of each item's start. */
function bytesPerToken({ items }: Pack): number {
  const sample = items.slice(0, 50).map(beginningOf).join("\n");
  return Math.min(byteLength(sample) / weightOf(sample), PICKS_BYTES_PER_TOKEN);
}

function readingFor({ council, pack }: State, tokens: number): Reading {
  const [{ context_window, small }] = chainFor(council.models, READERS);
  const free =
    (context_window ?? ASSUMED_CONTEXT) - READER_TOKENS - weightOf(JSON.stringify(council.brief));
  return {
    stretch: within({ ...STRETCH, most: small ? STRETCH.small : STRETCH.most }, free),
    room: Math.floor(tokens * FOR_PICKS * bytesPerToken(pack)),
    ...(small && { one_pick: true }),
  };
}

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
  if (mayFit && (fitsAmply(state) || roomLeft(withIndex(null)) >= 0)) return withIndex(null);

  const share = roomLeft(withIndex(EMPTY_INDEX)) * SHARE;
  async function sized(most: number): Promise<S> {
    const tokens = within({ ...INDEX, most }, share);
    const own = within(OWN, share);
    if (council.setup.reading === "index") return withIndex(await choose(state, tokens, own));
    const index = await choose(state, tokens * (1 - FOR_PICKS), own);
    return withIndex({ ...index, reading: readingFor(state, tokens) });
  }
  const ample = await sized(INDEX.most);
  const needed = total([stillNeeded(ample), council.spend]);
  return share > INDEX.usual && exceeds(needed, council.budget) ? sized(INDEX.usual) : ample;
}
