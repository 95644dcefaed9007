// The items of a record that are withheld, and whether one that is handed over later is the one.
import type { History } from "../../core/audit/history.ts";
import { inSeries } from "../../core/base/text.ts";
import type { PackItem } from "../../core/evidence/pack.ts";
import { foundIf, type Finding } from "../../core/record/findings.ts";
import { Batch } from "../blocks.ts";
import type { Trust } from "./trust.ts";
import type { LeftOut } from "../../core/record/annex.ts";
import type { Manifest } from "../../core/record/council.ts";

const itemsIn = ({ packs }: History): PackItem[] =>
  [...packs.values()].flatMap(({ items }) => items);

export function checkNamedItems(history: History, statements: LeftOut[]): Finding[] {
  const gone = new Set(
    itemsIn(history).flatMap(({ id, content }) => (content.isWithheld ? id : [])),
  );
  return foundIf(
    statements.some(({ items }) => items.length === 0 || items.some((id) => !gone.has(id))),
    "statement_false",
    "A statement of what is left out names no item, or one that the record never had or still has.",
  );
}

/** What the head lacks, of the parts that people gave or decided on. */
function partsLeftOut({ revisions, gaps }: History): string[] {
  const { brief, setup, panel, ruling, dissent, approvals, answers, acts } = revisions.at(
    -1,
  ) as Manifest;
  const parts = {
    "the brief": [brief],
    "the set-up, with its required approvals and locks": [setup],
    "the panel": [panel],
    "the ruling": [ruling],
    dissent,
    "what was proposed for approval": approvals,
    "an answer or an accepted risk": answers,
    "a comment": acts,
  };
  return Object.entries(parts).flatMap(([name, all]) =>
    all.some((one) => gaps?.standsIn(one)) ? name : [],
  );
}

/** By the record itself, whatever a statement calls them. */
export function whatIsUnchecked(history: History, unmade: string[]): string[] {
  if (!history.gaps) return [];
  const ids = new Set(
    itemsIn(history).flatMap(({ id, content }) => (content.isWithheld ? id : [])),
  );
  const parts = partsLeftOut(history);
  return [
    `Blocks are withheld or erased${ids.size > 0 ? `, among them the text of ${inSeries([...ids])}` : ""}.`,
    ...(parts.length > 0 ? [`Also left out: ${parts.join("; ")}.`] : []),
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
