// Each seat's position, round by round.
import { positionIn, stagesOf, type Live, type Position, type Stage } from "./live.ts";

export interface Column {
  name: string;
  held: Map<string, Position>;
}

/** In a cheap mode, one reply holds several rounds. */
const PLAYED = {
  analyses: "Analysis",
  cross_examination: "Cross-examination",
  final_positions: "Final position",
};

function column(
  name: string,
  said: [seat: string, fields: Record<string, unknown> | null][],
): Column {
  const held = new Map<string, Position>();
  for (const [seat, fields] of said) {
    const position = fields && positionIn(fields);
    if (position) held.set(seat, position);
  }
  return { name, held };
}

function columnsIn({ kind, name, seats }: Stage): Column[] {
  if (kind !== "played")
    return [
      column(
        name,
        seats.map(({ id, submission }) => [id, submission]),
      ),
    ];
  return Object.entries(PLAYED).map(([field, round]) => {
    const said = (seats[0]?.submission?.[field] ?? []) as { member: string }[];
    return column(
      `${round}, played`,
      said.map((one) => [one.member, one]),
    );
  });
}

export const columnsOf = (live: Live): Column[] =>
  stagesOf(live)
    .flatMap(columnsIn)
    .filter(({ held }) => held.size > 0);
