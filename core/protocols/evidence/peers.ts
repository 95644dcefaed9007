// In the critique, each seat knows the others by letters of its own.
import { shuffled } from "../../base/seeded.ts";
import { capitalised } from "../../base/text.ts";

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

/** "40 seats 3 months early" and "per seat 2 years running" name no seat. */
const [COUNTED, TIMED] = [
  String.raw`(?<!(?:\d|\bper|\ban?|\b[A-Z]{2,}) )`,
  String.raw`(?![.,]\d|%| (?:hour|day|week|month|year))`,
];

/** A claim is left as it is, since its mark is found by its words. So is all that a person wrote. */
const KEPT = ["claim", "option", "criterion", "note", "accepted_by"];

/** Puts the seats' ids in place of names such as "Peer B" or "Seats 1 and 3", in every string of a value. */
export function renamed<Value>(
  value: Value,
  noun: "peer" | "seat",
  ids: Map<string, string>,
): Value {
  const known = [...ids.keys()];
  const one = `[${known.join("")}]`;
  const word = `(?:${capitalised(noun)}|${COUNTED}${noun})s? #?`;
  const names = new RegExp(
    `\\b${word}(${one}(?:(?:,? (?:and|or|&|to) |, ?|[/–-])${one}\\b${TIMED})*)\\b${TIMED}`,
    "g",
  );
  const between = (_: string, first: string, last: string): string =>
    known.slice(known.indexOf(first), known.indexOf(last) + 1).join(", ");
  const inText = (text: string): string =>
    text.replace(names, (_, list: string) =>
      list
        .replace(/(\w)(?:[–-]| to )(\w)/g, between)
        .replace(/\b\w\b/g, (name) => ids.get(name) ?? name),
    );
  return JSON.parse(JSON.stringify(value), (key, inner: unknown) =>
    typeof inner === "string" && !KEPT.includes(key) ? inText(inner) : inner,
  ) as Value;
}

/** A seat's critique, with its peers under their own ids. */
export function withPeersNamed<Reply>(reply: Reply, peers: { persona_id: string }[]): Reply {
  return peers.length > 0
    ? renamed(reply, "peer", new Map(peers.map(({ persona_id }, at) => [letterOf(at), persona_id])))
    : reply;
}
