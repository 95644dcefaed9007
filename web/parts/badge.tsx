import type { JSX } from "preact";
import { stateInWords } from "../../client/shown/needs.ts";
import type { Listed } from "../../client/types.ts";

function looksOf({ archived, standing, status }: Listed): string {
  if (archived || standing?.superseded_by) return "archived";
  return standing?.due ? "blocked" : status;
}

export const Badge = ({ council }: { council: Listed }): JSX.Element => (
  <span class={`badge ${looksOf(council)}`}>{stateInWords(council)}</span>
);
