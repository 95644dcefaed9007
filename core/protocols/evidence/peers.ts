// In the critique, each seat knows the others by letters of its own.
import { shuffled } from "../../base/seeded.ts";

export const letterOf = (index: number): string => String.fromCharCode(65 + index);

/** Peer A first. Each reader starts at another place in one shuffled ring, so no two see the same order. */
export function peersOf<Seat extends { persona_id: string }>(
  seats: Seat[],
  reader: string,
  seed: string,
): Seat[] {
  const ring = shuffled(seats, `${seed}:peers`);
  const at = ring.findIndex(({ persona_id }) => persona_id === reader);
  return [...ring.slice(at + 1), ...ring.slice(0, at)];
}

/** Puts the seats' ids in place of names such as "Peer B" or "Seats 1 and 3", in every string of a value. */
export function renamed<Value>(
  value: Value,
  noun: "peer" | "seat",
  ids: Map<string, string>,
): Value {
  const one = `[${[...ids.keys()].join("")}]`;
  const [word, further] = [
    `[${noun[0]}${noun[0]?.toUpperCase()}]${noun.slice(1)}`,
    `(?:,? (?:and|or|&) |, ?|/)${one}`,
  ];
  const names = new RegExp(`\\b${word}(?:s #?${one}(?:${further})*| #?${one})\\b(?![.,]\\d)`, "g");
  const inText = (text: string): string =>
    text.replace(names, (found) =>
      found
        .replace(/^\w+ #?/, "")
        .replace(new RegExp(`\\b${one}\\b`, "g"), (name) => ids.get(name) ?? name),
    );
  // A claim is left as it is, since its mark is found by its words. So is an option.
  const kept = ["claim", "option", "criterion"];
  return JSON.parse(JSON.stringify(value), (key, inner: unknown) =>
    typeof inner === "string" && !kept.includes(key) ? inText(inner) : inner,
  ) as Value;
}

/** A seat's critique, with its peers under their own ids. */
export function withPeersNamed<Reply>(reply: Reply, peers: { persona_id: string }[]): Reply {
  return peers.length > 0
    ? renamed(reply, "peer", new Map(peers.map(({ persona_id }, at) => [letterOf(at), persona_id])))
    : reply;
}
