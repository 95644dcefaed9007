// A style has the looks of the one that it is based on, unless it sets its own.
import type { Look } from "../runs.ts";

export type Looks = Map<string | undefined, Look>;

export interface Style {
  name: string | undefined;
  parent: string | undefined;
  own: Look;
}

/** Styles may be based on each other in a ring. */
const DEEPEST = 20;

/** A style may come before its parent. */
export function inherited(styles: Style[]): Looks {
  const byName = new Map(styles.map((style) => [style.name, style]));
  function lookOf({ parent, own }: Style, depth: number): Look {
    const base = parent && depth < DEEPEST && byName.get(parent);
    return { ...(base && lookOf(base, depth + 1)), ...own };
  }
  return new Map(styles.map((style) => [style.name, lookOf(style, 0)]));
}
