// How a council's seats, options and pages are known, all over its page.
import { seatName } from "../../client/shown/live.ts";
import type { Manifest } from "../../client/types.ts";

const VOTES: Record<string, number> = { PRO: 0, CON: 1 };
const COLOURS = 6;

/** An option keeps its colour all over the page. Its name always stands beside it. */
export function colourOf({ brief, attempt }: Manifest, option: string): string {
  const at = attempt === null ? brief.options.indexOf(option) : (VOTES[option] ?? -1);
  return at < 0 ? "colour-none" : `colour-${at % COLOURS}`;
}

/** With its id, by which the report and the seats' own words know it. */
export function seatLabel(panel: Pick<Manifest, "personas">, id: string): string {
  const name = seatName(panel, id);
  return name.toLowerCase() === id.toLowerCase() ? name : `${id} (${name})`;
}

export const pathTo = ({ council_id }: Manifest, tab: string, revision?: number): string =>
  `/councils/${council_id}${tab === "overview" ? "" : `/${tab}`}${revision ? `?revision=${revision}` : ""}`;
