// The two look-ups. Each is a function of the pack alone, so nothing can reach outside it.
import { plural } from "../../base/text.ts";
import {
  findCited,
  passagesNamed,
  passagesOf,
  type Pack,
  type Passage,
} from "../../evidence/pack.ts";
import type { Ranking } from "../../evidence/search.ts";
import type { Asked, LookUp } from "../../record/call.ts";
import type { Material } from "../../record/material.ts";
import type { TokenAllowance } from "./allowance.ts";

const MOST_PASSAGES = 5;

/** How far down a ranking a search goes for passages that are new to the seat. */
const DEPTH = 25;

/** A pack, and the result of each search that is to be made in it, by its query. */
export interface SearchedPack {
  pack: Pack;
  rankings: Map<string, Ranking>;
}

function candidates(
  { pack, rankings }: SearchedPack,
  { tool, input }: Asked,
): { passages: Passage[]; matched: number } {
  if (tool === "search") {
    const ranking = rankings.get(input);
    if (!ranking) throw new Error("A look-up is due whose search was not run");
    return {
      passages: passagesNamed(pack, ranking.best.slice(0, DEPTH)),
      matched: ranking.matched,
    };
  }
  const [cited] = (input.match(/[A-Za-z][\w-]*(\.\d+)?/g) ?? []).flatMap(
    (id) => findCited(pack, id) ?? findCited(pack, id.toUpperCase()) ?? [],
  );
  const from = cited?.passage?.number ?? 1;
  const passages = cited ? passagesOf(cited.item, from, from + MOST_PASSAGES - 1) : [];
  return { passages, matched: passages.length };
}

/** The look-ups share the room, taking a passage each in turn. What they find is added to `seen`. */
export function lookUp(
  searched: SearchedPack & { material: Material },
  asked: Asked[],
  seen: Set<string>,
  room: TokenAllowance,
): LookUp[] {
  const runs = asked.map((one) => {
    const { passages, matched } = candidates(searched, one);
    const known = passages.slice(0, MOST_PASSAGES).flatMap(({ id }) => (seen.has(id) ? id : []));
    return { passages, made: { ...one, matched, known, found: [] } as LookUp };
  });
  for (let turn = 0; turn < MOST_PASSAGES; turn++) {
    for (const { passages, made } of runs) {
      const next = passages.find(({ id }) => !seen.has(id));
      if (!next || !room.tryTake(searched.material.passage(next))) continue;
      made.found.push(next.id);
      seen.add(next.id);
    }
  }
  return runs.map(({ made }) => made);
}

export function resultInWords({ tool, input, matched, known, found }: LookUp): string {
  const rest = matched - known.length - found.length;
  const said = [
    matched === 0 &&
      (tool === "read" ? "The evidence has no such id." : "No passage has any of those words."),
    found.length > 0 && `See ${found.join(", ")} below.`,
    known.length > 0 && `Shown above: ${known.join(", ")}.`,
    rest > 0 && `${plural(rest, "other passage")} not shown.`,
  ];
  return `${tool} ${JSON.stringify(input)}: ${said.filter(Boolean).join(" ")}`;
}
