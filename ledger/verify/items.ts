// The items of a record that are withheld, and whether one that is handed over later is the one.
import type { History } from "../../core/audit/history.ts";
import { inSeries } from "../../core/base/text.ts";
import type { PackItem } from "../../core/evidence/pack.ts";
import { foundIf, type Finding } from "../../core/record/findings.ts";
import { Batch } from "../blocks.ts";
import type { Trust } from "./trust.ts";

const itemsIn = ({ packs }: History): PackItem[] =>
  [...packs.values()].flatMap(({ items }) => items);

/** By the record itself, whatever a statement calls them. */
export function whatIsUnchecked(history: History, unmade: string[]): string[] {
  if (!history.gaps) return [];
  const ids = new Set(
    itemsIn(history).flatMap(({ id, content }) => (content.isWithheld ? id : [])),
  );
  return [
    `Blocks are withheld or erased${ids.size > 0 ? `, among them the text of ${inSeries([...ids])}` : ""}.`,
    ...(unmade.length > 0 ? [`So these could not be checked in full: ${unmade.join("; ")}.`] : []),
  ];
}

export const checkHandedOver = (history: History, { items = [], salts = [] }: Trust): Finding[] =>
  items.flatMap(({ id, bytes }) => {
    const links = [undefined, ...salts].map((salt) => new Batch().bytes(bytes, salt));
    const isTheOne = itemsIn(history).some(
      (item) => item.id === id && links.includes(item.content.links.original),
    );
    return foundIf(
      !isTheOne,
      "item_differs",
      `The file that was given is no version of ${id}. If that is sealed, it takes its salt too.`,
    );
  });
