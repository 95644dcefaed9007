import { shuffled } from "../../base/seeded.ts";
import { agree, tally, type Holder } from "../shared/positions.ts";

/** A seat examines a peer who disagrees; or, when none does, argues for an option that nobody took. */
export type Target = { peer: string } | { option: string };

/** Every position gets an examiner first. The other seats then go to the least examined peers. */
export function assignTargets(
  seats: Holder[],
  options: string[],
  seed: string,
): Map<string, Target> {
  const order = shuffled(seats, seed);
  const camps = tally(order);
  if (camps.length === 1) {
    const others = options.filter((option) => option !== camps[0]?.option);
    return new Map(
      order.map(({ persona_id }, index) => [
        persona_id,
        { option: others[index % others.length] ?? "" },
      ]),
    );
  }

  const peers = new Map<string, string>();
  const leaders = camps.flatMap((camp) => camp.seats.slice(0, 1));
  leaders.forEach((id, index) => peers.set(id, leaders[(index + 1) % leaders.length] ?? id));

  const examiners = ({ persona_id }: Holder): number =>
    [...peers.values()].filter((peer) => peer === persona_id).length;
  for (const seat of order.filter(({ persona_id }) => !peers.has(persona_id))) {
    const opponents = order.filter((other) => !agree(other.option, seat.option));
    const [least] = opponents.toSorted((a, b) => examiners(a) - examiners(b));
    if (least) peers.set(seat.persona_id, least.persona_id);
  }
  return new Map([...peers].map(([id, peer]) => [id, { peer }]));
}
