// The building blocks of request schemas.
import { z } from "zod";

/** Worded only when it is needed, since the first `toLocaleString` would slow every command's start. */
const overLimit = (most: number, things: string): { error: () => string } => ({
  error: () => `is over the limit of ${most.toLocaleString("en-US")} ${things}`,
});

/** DAG-CBOR would silently replace a lone surrogate, so it is refused here. */
export const anyText = z
  .string()
  .refine((value) => value.isWellFormed(), "holds a lone surrogate, which is not valid Unicode")
  .refine((value) => /[^\s\p{Cf}\p{Cc}]/u.test(value), "must not be empty");

export const text = (most: number): z.ZodString => anyText.max(most, overLimit(most, "characters"));

/** The id of a seat, or the name of a group of them. */
export const seatId = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,39}$/, "must be an ASCII word of up to 40 characters")
  .refine((id) => id.toLowerCase() !== "controller", 'must not be "controller"');

export const listOf = <T extends z.ZodType>(item: T, most: number): z.ZodArray<T> =>
  z.array(item).max(most, overLimit(most, "items"));

/** A list check that points at each item whose key an earlier item already has. */
export function noRepeats<T>(keyOf: (item: T) => string | undefined, field?: string) {
  return (items: T[], context: z.RefinementCtx): void => {
    const seen = new Map<string, number>();
    items.forEach((item, index) => {
      const key = keyOf(item);
      if (key === undefined) return;
      const first = seen.get(key);
      if (first === undefined) seen.set(key, index);
      else {
        const path = field ? [index, field] : [index];
        const message = `repeats that of item ${first}`;
        context.addIssue({ code: "custom", path, message, params: { reason: "repeated" } });
      }
    });
  };
}

/** For a number that comes as text, in a query or a setting. */
export const wholeIn = (least: number, most: number) => {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.coerce.number({ error }).int(error).min(least, error).max(most, error);
};
