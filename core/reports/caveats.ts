// What a reader of a ruling must not miss. Every form of report has these near its top.
import { clip, inSeries, oneLine, plural } from "../base/text.ts";
import { distinct, groundsIn, keyOf, unsupportedIn, type MarkedGround } from "../claims/marks.ts";
import { beginningOf, type Pack } from "../evidence/pack.ts";
import type { Condition, StrayFigure } from "../protocols/checks/ruling.ts";
import { unansweredBy } from "../record/comments.ts";
import { currentRounds, type Manifest, type Ruling, type Verdict } from "../record/council.ts";
import { isCheck } from "../record/marks.ts";
import { cited, line, list, type Block, type Entry } from "../wording/document.ts";
import { askedBefore, markInWords } from "../wording/phrases.ts";
import { quoteOf } from "./quotations.ts";
import { reporterOf } from "./sections.ts";

const failure = (ground: MarkedGround): string =>
  `${ground.claim} ${cited([ground.citation])} ${markInWords(ground)}`;

/** Each beside the passage that it cites. */
const failedGrounds = (ruling: Ruling, pack: Pack): Block[] =>
  unsupportedIn(ruling).flatMap((ground) => [
    line("Unsupported", failure(ground)),
    ...quoteOf(pack, ground.citation),
  ]);

function strayFigures({ stray_figures = [] }: Ruling, { index }: Manifest): Entry[] {
  const figures = (stray_figures as StrayFigure[]).map(
    ({ figure, field }) => `${figure} (in the ${field.replaceAll("_", " ")})`,
  );
  const label = `Not in the brief or the evidence${index ? " that the council saw" : ""}`;
  return figures.length > 0 ? [{ label, text: `${inSeries(figures)}.` }] : [];
}

const unshown = ({ conditions = [] }: Ruling): Entry[] =>
  (conditions as Condition[])
    .filter(({ citation }) => citation === null)
    .map(({ claim }) => ({ label: "Not shown by the evidence", text: claim }));

const unmet = ({ criteria = [] }: Ruling): Entry[] =>
  (criteria as { criterion: string; result: string; why: string }[])
    .filter(({ result }) => result !== "met")
    .map(({ criterion, result, why }) => ({
      label: `${result === "not_met" ? "Not met" : "Not known to be met"}: ${criterion}`,
      text: why,
    }));

const MOST_GAPS = 10;

function namedGaps({ items }: Pack): Entry[] {
  const gaps = items.filter(({ label }) => label === "missing");
  const more = gaps.length - MOST_GAPS;
  return [
    ...gaps.slice(0, MOST_GAPS).map((item) => ({
      label: `A gap in the evidence, ${item.id}`,
      text: clip(oneLine(beginningOf(item)), 300),
    })),
    ...(more > 0
      ? [{ label: null, text: `And ${plural(more, "more gap")}, with the evidence.` }]
      : []),
  ];
}

const seatsClaims = (manifest: Manifest): (MarkedGround & { by: string })[] =>
  currentRounds(manifest).flatMap(({ submissions }) =>
    submissions.flatMap(({ persona_id, reply }) =>
      groundsIn<MarkedGround>(reply).map((ground) => ({ ...ground, by: persona_id })),
    ),
  );

function seatsFailures(ruling: Ruling, manifest: Manifest): Entry[] {
  const claims = seatsClaims(manifest);
  const own = unsupportedIn(ruling).map(keyOf);
  return unsupportedIn(claims)
    .filter((ground) => !own.includes(keyOf(ground)))
    .map((ground) => {
      const seats = new Set(
        claims.filter((one) => keyOf(one) === keyOf(ground)).map(({ by }) => by),
      );
      return { label: `Unsupported, from ${inSeries([...seats])}`, text: failure(ground) };
    });
}

/** A checker's doubt is told for each of the ruling's claims, and only counted for the seats'. */
function uncheckedClaims(ruling: Ruling, manifest: Manifest): Entry[] {
  const [own = [], seats = []] = [groundsIn<MarkedGround>(ruling), seatsClaims(manifest)].map(
    (all) => distinct(all).filter(({ support }) => support === "unchecked"),
  );
  const unseen = [...own, ...seats].filter(({ marked_by }) => marked_by === null);
  const counted = [...new Set(unseen.map(({ support_note }) => support_note))].map((why) => {
    const count = (all: MarkedGround[], whose: string): string[] => {
      const { length } = all.filter(({ support_note }) => support_note === why);
      return length > 0 ? [`${length} of the ${whose} claims`] : [];
    };
    return {
      label: `Unchecked: ${inSeries([...count(own, "ruling's"), ...count(seats, "seats'")])}`,
      text: `${why}.`,
    };
  });
  const doubted = own
    .filter(({ marked_by }) => marked_by !== null)
    .map((ground) => ({ label: "Unchecked", text: failure(ground) }));
  return [...doubted, ...counted];
}

const skippedRulings = ({ skips, epoch }: Manifest): Entry[] =>
  skips
    .filter((one) => one.epoch === epoch && !one.turns.every(isCheck))
    .slice(-1)
    .map(({ why }) => ({ label: "It was not ruled on again", text: `${why}.` }));

/** None if there are none. `manifest` has its marks. */
export function caveats(verdict: Verdict, manifest: Manifest, pack: Pack): Block[] {
  const { ruling } = verdict;
  const failed = failedGrounds(ruling, pack);
  const entries = [
    ...(failed.length > 0 ? skippedRulings(manifest) : []),
    ...strayFigures(ruling, manifest),
    ...unshown(ruling),
    ...unmet(ruling),
    ...namedGaps(pack),
    ...unansweredBy(ruling, manifest.acts).map(({ id, actor }) => ({
      label: "Unanswered",
      text: `Comment ${id}, by ${actor}, came after the ruling was written.`,
    })),
    ...askedBefore(manifest.earlier_councils).map((text) => ({ label: "Asked before", text })),
    ...seatsFailures(ruling, manifest),
    ...(reporterOf(manifest).caveats?.(verdict, manifest) ?? []),
    ...uncheckedClaims(ruling, manifest),
  ];
  const blocks = [...failed, ...(entries.length > 0 ? [list(entries)] : [])];
  return blocks.length > 0
    ? [{ type: "heading", text: "Caveats", section: "caveats" }, ...blocks]
    : [];
}

/** The passages that a verdict rests on, but for those that stand among its caveats. */
export function citationsToQuote(verdict: Verdict, manifest: Manifest): string[] {
  const { ruling, dissent } = verdict;
  const all =
    reporterOf(manifest).quoted?.(verdict) ??
    [ruling, ...dissent].flatMap(({ citations }) => citations);
  const above = unsupportedIn(ruling).map(({ citation }) => citation);
  return [...all, ...unsupportedIn(seatsClaims(manifest)).map(({ citation }) => citation)].filter(
    (id) => !above.includes(id),
  );
}
