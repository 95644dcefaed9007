import type { Manifest } from "../../client/types.ts";

const VOTES: Record<string, number> = { PRO: 0, CON: 1 };
const COLOURS = 6;

/** An option keeps its colour all over the page. Its name always stands beside it. */
export function colourOf({ brief, attempt }: Manifest, option: string): string {
  const at = attempt === null ? brief.options.indexOf(option) : (VOTES[option] ?? -1);
  return at < 0 ? "colour-none" : `colour-${at % COLOURS}`;
}
