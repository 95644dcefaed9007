// A report before it has a format. Every string in it is plain text, which a renderer must escape.
import { capitalised } from "../base/text.ts";
import type { Mark } from "../claims/marks.ts";
import { currentRounds, type Council, type Dissent } from "../record/council.ts";
import { standOf } from "./phrases.ts";
import { WITHHELD } from "../record/gaps.ts";

export interface Entry {
  label: string | null;
  text: string;
}

export type Block =
  | { type: "title" | "subheading" | "warning" | "code"; text: string }
  /** `section` names the ones that a program looks for. */
  | {
      type: "heading";
      text: string;
      section?: "proposal" | "caveats" | "brief" | "requests" | "comments" | "annex";
    }
  /** One that names another council has its id, and its page if that is known. */
  | ({ type: "line"; section?: "stop"; council_id?: string; href?: string } & Entry)
  | ({ type: "quote" } & Entry)
  /** A list that cites another pack than the council's present one names it. */
  | { type: "list"; entries: Entry[]; evidence_pack_id?: string }
  | { type: "table"; head: string[]; rows: string[][] };

export const heading = (text: string): Block => ({ type: "heading", text });

export const line = (label: string | null, text: string): Block => ({ type: "line", label, text });

export const list = (entries: (Entry | string)[]): Block => ({
  type: "list",
  entries: entries.map((entry) =>
    typeof entry === "string" ? { label: null, text: entry } : entry,
  ),
});

/** A heading over a list, or nothing if the list is empty. */
export const section = (title: string, entries: (Entry | string)[]): Block[] =>
  entries.length > 0 ? [heading(title), list(entries)] : [];

export function seatName({ panel }: Council, id: string): string {
  const persona = panel.personas.find((candidate) => candidate.id === id);
  return persona ? `${id} (${persona.expertise})` : id;
}

export const panelSection = (council: Council): Block[] =>
  section(
    "Panel",
    council.panel.personas.map(({ id, lens }) => ({ label: seatName(council, id), text: lens })),
  );

export const cited = (citations: string[]): string => `(${citations.join(", ")})`;

/** Each under its mark. */
export const groundEntries = (
  grounds: ({ claim: string; citation: string | null } & Partial<Mark>)[],
): Entry[] =>
  grounds.map(({ claim, citation, support = "unchecked" }) =>
    citation === null
      ? { label: "Not shown", text: claim }
      : { label: capitalised(support), text: `${claim} ${cited([citation])}` },
  );

/** The same within a line. */
export const groundsInLine = (grounds: Parameters<typeof groundEntries>[0]): string =>
  groundEntries(grounds)
    .map(({ label, text }) => `${label}: ${text}`)
    .join(" ");

export const dissentEntries = (dissent: Dissent[], council: Council): Entry[] =>
  dissent.map((one) =>
    one.persona_id === WITHHELD
      ? { label: null, text: WITHHELD }
      : {
          label: `${seatName(council, one.persona_id)}, ${standOf(one)}`,
          text: `${one.rationale} ${cited(one.citations)}`,
        },
  );

/** What one seat said for or against an option. */
export interface Point {
  option: string;
  good: boolean;
  text: string;
  by: string;
  /** What has the grounds that it rests on, if anything does. */
  basis?: unknown;
}

export const pointsOf = (
  by: string,
  option: string,
  good: Pick<Point, "text" | "basis">[],
  bad: string[],
): Point[] => [
  ...good.map((point) => ({ ...point, option, good: true, by })),
  ...bad.map((text) => ({ text, option, good: false, by })),
];

/** The replies of this epoch's rounds of these kinds, each with its seat. */
export const repliesIn = <Reply>(council: Council, ...kinds: string[]): [seat: string, Reply][] =>
  currentRounds(council)
    .filter(({ kind }) => kinds.includes(kind))
    .flatMap(({ submissions }) =>
      submissions.map((one): [string, Reply] => [one.persona_id, one.reply as Reply]),
    );
