// A claim with its citation, and what a check made of it.

export interface Ground {
  claim: string;
  citation: string;
}

export const SUPPORTS = ["supported", "unsupported", "unchecked"] as const;

export interface Mark {
  support: (typeof SUPPORTS)[number];
  /** Why, unless it is supported. */
  support_note: string | null;
  /** `code`, or the checker's model. Null if neither judged it. */
  marked_by: string | null;
}

export type MarkedGround = Ground & Mark;

export const BY_CODE = "code";

export const unchecked = (why: string): Mark => ({
  support: "unchecked",
  support_note: why,
  marked_by: null,
});

const isGround = (value: object): value is Ground =>
  "claim" in value && "citation" in value && typeof value.citation === "string";

/** Every object with a `claim` and a `citation`, at any depth. Fields go by name, since the store keeps no order of theirs. */
export function groundsIn<One extends Ground = Ground>(value: unknown): One[] {
  if (typeof value !== "object" || value === null) return [];
  if (Array.isArray(value)) return value.flatMap(groundsIn<One>);
  if (isGround(value)) return [value as One];
  return Object.keys(value)
    .toSorted()
    .flatMap((name) => groundsIn<One>(Reflect.get(value, name)));
}

/** A claim is checked once in an epoch, whoever repeats it. */
export const keyOf = ({ claim, citation }: Ground): string => `${citation} ${claim.trim()}`;

export const distinct = <One extends Ground>(grounds: One[]): One[] => [
  ...new Map(grounds.map((ground) => [keyOf(ground), ground])).values(),
];

export const unsupportedIn = (value: unknown): MarkedGround[] =>
  distinct(groundsIn<MarkedGround>(value).filter(({ support }) => support === "unsupported"));

/** Gives a copy of a value, in which each ground has its mark. */
export type Marker = <Value>(value: Value) => Value;

/** Of several marks on one claim, the last stands. A ground that has one keeps it. */
export function markerOf(marks: MarkedGround[], otherwise: Mark): Marker {
  const byKey = new Map(marks.map((one) => [keyOf(one), one]));
  function marked(value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(marked);
    if (!isGround(value))
      return Object.fromEntries(
        Object.entries(value).map(([name, inner]) => [name, marked(inner)]),
      );
    const { support, support_note, marked_by } = byKey.get(keyOf(value)) ?? otherwise;
    return "support" in value ? value : { ...value, support, support_note, marked_by };
  }
  return marked as Marker;
}
