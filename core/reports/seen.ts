// How much of the pack each seat saw.
import { plural } from "../base/text.ts";
import { replay } from "../engine/replay.ts";
import { findProtocol } from "../engine/versions.ts";
import { passageCount, readingNotes, type Pack } from "../evidence/pack.ts";
import type { Submission } from "../record/call.ts";
import { currentRounds, type Manifest } from "../record/council.ts";
import { heading, line, list, seatName, type Block } from "../wording/document.ts";
import { checkoutInWords } from "../wording/phrases.ts";

const percent = new Intl.NumberFormat("en-US", {
  style: "percent",
  maximumSignificantDigits: 2,
  roundingMode: "floor",
});

/** In one line, for the record. */
export function packInWords({ index }: Manifest, pack: Pack): string {
  if (pack.items.length === 0) return "none";
  const gone = pack.items.filter(({ content }) => content.isWithheld).length;
  const size = `${plural(pack.items.length, "item")}${gone > 0 ? `, ${gone} of them withheld` : ` in ${plural(passageCount(pack), "passage")}`}`;
  const as = index?.reading ? "as an index, with what readers picked" : "as an index";
  return `${size}, shown to every seat ${index ? as : "whole"}`;
}

function readingInWords(manifest: Manifest, pack: Pack): string {
  const all = passageCount(pack);
  const canReplay = manifest.index?.reading && findProtocol(manifest);
  if (!canReplay)
    return 'What no seat saw played no part. With "reading": "whole", a model would have read every passage.';
  const {
    read = 0,
    picked = 0,
    picks,
    calls = [],
    due = [],
  } = replay({ council: manifest, pack, calls: [] }).reading ?? {};
  const done = `Readers went through ${read.toLocaleString("en-US")} of them (${percent.format(read / all)}) in ${plural(calls.length - due.length, "call")}, and picked ${picked}.`;
  return picks
    ? `${done} Every seat was shown the best ${picks.length} that the index lacked.`
    : done;
}

const checkoutsOf = ({ items }: Pack): string[] =>
  [...new Set(items.flatMap(({ git }) => (git ? checkoutInWords(git) : [])))].map((words) => {
    const count = items.filter(({ git }) => git && checkoutInWords(git) === words).length;
    return `${plural(count, "item")} came from ${words}.`;
  });

function sights(manifest: Manifest, pack: Pack, shared: string[]): Block[] {
  const { controller_turns, epoch } = manifest;
  const turns: Submission[] = [
    ...currentRounds(manifest).flatMap((round) => round.submissions),
    ...controller_turns.filter((turn) => turn.epoch === epoch),
  ];
  const all = passageCount(pack);
  const rows = [...new Set(turns.map((turn) => turn.persona_id))].map((seat) => {
    const own = turns.filter((turn) => turn.persona_id === seat);
    const seen = new Set([...shared, ...own.flatMap((turn) => turn.shown)]).size;
    const lookUps = own.flatMap((turn) => turn.look_ups).length;
    return [seatName(manifest, seat), String(lookUps), String(seen), percent.format(seen / all)];
  });
  const text =
    `The pack has ${plural(all, "passage")}, which is more than a model's context holds. Every seat was shown ` +
    `the same ${shared.length} in an index, and what it looked up or others cited. ${readingInWords(manifest, pack)}`;
  const head = ["Seat", "Look-ups", "Passages seen", "Of the pack"];
  return [line(null, text), ...(rows.length > 0 ? [{ type: "table", head, rows } as const] : [])];
}

const MOST_NOTES = 20;

export function evidenceSeen(manifest: Manifest, pack: Pack): Block[] {
  const notes = [...checkoutsOf(pack), ...readingNotes(pack)];
  const more =
    notes.length > MOST_NOTES
      ? [`And ${plural(notes.length - MOST_NOTES, "more note")}, with the evidence.`]
      : [];
  const blocks = [
    ...(manifest.index ? sights(manifest, pack, manifest.index.passages) : []),
    ...(notes.length > 0 ? [list([...notes.slice(0, MOST_NOTES), ...more])] : []),
  ];
  return blocks.length > 0 ? [heading("Evidence seen"), ...blocks] : [];
}

export const lookUpsInWords = ({ look_ups }: Submission): string =>
  look_ups.length > 0 ? ` Looked up: ${look_ups.map(({ input }) => `"${input}"`).join(", ")}.` : "";
