// What is withheld or erased, as people read it.
import { inSeries } from "../../core/base/text.ts";
import type { Verification, Withholding } from "../types.ts";
import { shortId } from "./words.ts";

export function planInWords({ items, goes, stays }: Withholding, allWritten: boolean): string[] {
  const named = items.map(({ id, origin }) => (origin ? `${id} (${origin})` : id));
  const kinds = Object.entries(goes).map(([kind, count]) => `${kind} (${count})`);
  return [
    `From every revision go the original and the text of ${inSeries(named)}.`,
    kinds.length > 0
      ? `With them go: ${kinds.join(", ")}.`
      : "Nothing else in the record holds, cites or repeats them.",
    "Each one's id, label, source, date, file name and size stay.",
    ...stays.map((what) => `${what} has some of its words, and stays.`),
    allWritten
      ? "All that a model wrote after seeing it goes. A person's paraphrase may remain."
      : "A paraphrase may remain, unless all that models wrote after seeing it goes too.",
  ];
}

export const othersInWords = ({ also_held_by, followed_by }: Withholding): string[] => [
  also_held_by.length > 0
    ? `These councils hold the same item, and keep it until it is erased there too: ${also_held_by.map(shortId).join(", ")}.`
    : "No other council of the workspace holds the same item.",
  ...(followed_by.length > 0
    ? [
        `These follow this one, and hold its ruling's words: ${followed_by.map(shortId).join(", ")}.`,
      ]
    : []),
];

export const withheldInWords = ({ withheld }: Pick<Verification, "withheld">): string[] =>
  withheld.map(
    ({ items, erased, all_written, actor, at, reason }) =>
      `${inSeries(items)}${all_written ? ", with all that models wrote after seeing it" : ""}: ${erased ? "erased" : "withheld"} by ${actor} at ${at}. ${reason ?? ""}`,
  );

export const witnessedInWords = ({ witnessed }: Pick<Verification, "witnessed">): string[] =>
  witnessed.map(
    ({ of, by, no_later_than }) =>
      `${of} existed no later than ${no_later_than}, by the word of ${by}.`,
  );
