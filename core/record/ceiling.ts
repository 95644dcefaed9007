// The operator's ceiling on every council's budget.
import { ALL_METERS, type Meters } from "./budget.ts";
import type { Exhaustion } from "./council.ts";

export type Ceiling = Partial<Record<keyof Meters, number>>;

export function lowered<Budget extends Partial<Meters>>(budget: Budget, ceiling: Ceiling): Budget {
  const entries = ALL_METERS.flatMap((meter) => {
    const [limit, most] = [budget[meter], ceiling[meter]];
    return typeof limit === "number" && most !== undefined ? [[meter, Math.min(limit, most)]] : [];
  });
  return { ...budget, ...Object.fromEntries(entries) };
}

/** No resume can make the next call fit, until the ceiling is raised. */
export const isAtCeiling = ({ meter, needed }: Exhaustion, ceiling: Ceiling): boolean =>
  needed > (ceiling[meter] ?? Infinity);
