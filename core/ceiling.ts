// The operator's ceiling on every council's budget.
import { ALL_METERS, METERS, type Meters } from "./budget.ts";
import { raises } from "./access.ts";
import type { Council, Exhaustion } from "./council.ts";
import { isPriced } from "./models.ts";
import { invalidFields } from "./refusal.ts";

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

/** A council that began before the ceiling was lowered keeps its budget, and cannot raise it. */
export function requireUnderCeiling(
  before: Council | null,
  after: Council,
  ceiling: Ceiling,
): void {
  const starts = before?.status === "draft" && after.status !== "draft";
  const errors = ALL_METERS.flatMap((meter) => {
    const most = ceiling[meter] ?? Infinity;
    const isNew = !before || starts || raises(before, after, meter);
    if (!isNew || (after.budget[meter] ?? Infinity) <= most) return [];
    const { limit, scale } = METERS[meter];
    const why =
      meter === "cost_micros" && !isPriced(after.models)
        ? ", so every model needs a known price"
        : "";
    return {
      pointer: `/budget/${limit}`,
      detail: `is over the operator's ceiling of ${most / scale}${why}`,
    };
  });
  if (errors.length > 0) throw invalidFields(errors);
}
