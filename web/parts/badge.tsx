import type { JSX } from "preact";
import { stateInWords } from "../../client/shown/needs.ts";
import type { Listed } from "../../client/types.ts";

export const Badge = ({ council }: { council: Listed }): JSX.Element => (
  <span class={`badge ${council.archived ? "archived" : council.status}`}>
    {stateInWords(council)}
  </span>
);
