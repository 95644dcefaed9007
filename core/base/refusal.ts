import type { z } from "zod";

export type RefusalKind =
  | "malformed"
  | "invalid"
  | "too_large"
  | "unauthenticated"
  | "forbidden"
  | "rate_limited"
  | "not_found"
  | "not_allowed"
  | "budget_too_small"
  | "context_too_small"
  | "stale"
  | "key_reused"
  | "unavailable"
  | "storage_full";

export const REASONS = ["repeated", "no_price", "no_provider"] as const;

export interface FieldError {
  pointer: string;
  detail: string;
  /** For the errors that a form must put in its own words. */
  reason?: (typeof REASONS)[number];
  /** The models that have no price, or the names that would have a provider. */
  models?: string[];
}

/** A request that was turned down. Whoever throws it has stored nothing. */
export class Refusal extends Error {
  readonly kind: RefusalKind;
  readonly facts: Record<string, unknown>;

  constructor(kind: RefusalKind, message: string, facts: Record<string, unknown> = {}) {
    super(message);
    this.kind = kind;
    this.facts = facts;
  }
}

export function invalidFields(errors: FieldError[], facts: object = {}): Refusal {
  const shown = errors.slice(0, 5).map(({ pointer, detail }) => `${pointer || "body"}: ${detail}`);
  return new Refusal("invalid", shown.join("; "), { errors, ...facts });
}

export const invalidField = (
  pointer: string,
  detail: string,
  more?: Pick<FieldError, "reason" | "models">,
): Refusal => invalidFields([{ pointer, detail, ...more }]);

const pointerTo = (path: PropertyKey[]): string =>
  path.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

const UNKNOWN = "unknown field";

/** For a strict object whose error should go on to say which fields it does take. */
export const unknownField = (hint: string): z.core.$ZodObjectParams => ({
  error: (issue) => (issue.code === "unrecognized_keys" ? `${UNKNOWN}. ${hint}` : undefined),
});

export function fieldErrors(error: z.ZodError, base: PropertyKey[] = []): FieldError[] {
  return error.issues.flatMap((issue) => {
    const path = [...base, ...issue.path];
    if (issue.code !== "unrecognized_keys") {
      return [
        {
          pointer: pointerTo(path),
          detail: issue.message,
          ...(issue.code === "custom" && issue.params),
        },
      ];
    }
    const detail = issue.message.startsWith(UNKNOWN) ? issue.message : UNKNOWN;
    return issue.keys.map((key) => ({ pointer: pointerTo([...path, key]), detail }));
  });
}

export const parseOptions: z.core.ParseContext<z.core.$ZodIssue> = {
  error: (issue) => (issue.input === undefined ? "is required" : undefined),
};

export function parseOrRefuse<T>(schema: z.ZodType<T>, value: unknown, base: string[] = []): T {
  const result = schema.safeParse(value, parseOptions);
  if (!result.success) throw invalidFields(fieldErrors(result.error, base));
  return result.data;
}
