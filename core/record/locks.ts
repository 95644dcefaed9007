// What a council's template locks. It goes by the council as it is, so no command can find a way round.
import type { FieldError } from "../base/refusal.ts";
import { clip } from "../base/text.ts";
import type { Pack } from "../evidence/pack.ts";
import { ALL_METERS, inStoredUnits, METERS, type Limits } from "./budget.ts";
import type { Ceiling } from "./ceiling.ts";
import type { Council, PinnedTemplate } from "./council.ts";

/** Each field of a request that is locked as a whole, and where a council has it. */
const HELD = {
  question: ({ brief }) => brief.question,
  options: ({ brief }) => brief.options,
  success_criteria: ({ brief }) => brief.success_criteria,
  constraints: ({ brief }) => brief.constraints,
  authority_boundary: ({ brief }) => brief.authority_boundary,
  required_output: ({ brief }) => brief.required_output,
  protocol: ({ protocol }) => protocol.name,
  panel: ({ setup }) => setup.panel,
  effort: ({ setup }) => setup.effort,
  reading: ({ setup }) => setup.reading,
  use_checker: ({ setup }) => setup.claims_per_check > 0,
  require_approval: ({ setup }) => setup.require_approval,
  reference: ({ setup }) => setup.reference,
  models: ({ models }) => models,
} satisfies Record<string, (council: Council) => unknown>;

export const LOCKABLE = [
  ...Object.keys(HELD),
  "evidence",
  "budget",
  ...ALL_METERS.map((meter) => `budget.${METERS[meter].limit}`),
];

/** A list may have more entries than were wanted, and a map more fields. */
export function covers(held: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted))
    return Array.isArray(held) && wanted.every((one) => held.some((other) => covers(other, one)));
  if (typeof wanted !== "object" || wanted === null) return held === wanted;
  return Object.entries(wanted).every(([name, one]) =>
    covers((held as Record<string, unknown> | null)?.[name], one),
  );
}

/** The limits that a caller may only tighten. */
export function lockedLimits(
  template: Pick<PinnedTemplate, "request" | "locked"> | undefined,
): Ceiling {
  const limits = Object.entries((template?.request.budget ?? {}) as Limits).filter(
    ([limit, value]) =>
      value !== null &&
      template?.locked.some((one) => one === "budget" || one === `budget.${limit}`),
  );
  return inStoredUnits(Object.fromEntries(limits)) as Ceiling;
}

/** The operator's ceiling, lowered to the limits that are locked. */
export function ceilingOver({ setup }: Council, ceiling: Ceiling): Ceiling {
  const locked = Object.entries(lockedLimits(setup.template)) as [keyof Ceiling, number][];
  return {
    ...ceiling,
    ...Object.fromEntries(
      locked.map(([meter, most]) => [meter, Math.min(most, ceiling[meter] ?? most)]),
    ),
  };
}

export function weakened(council: Council, pack: Pack): FieldError[] {
  const { template } = council.setup;
  if (!template) return [];
  const { name, request, locked, standing } = template;
  const by = `is locked by the template ${name}`;
  const fields = Object.entries(HELD).flatMap(([field, heldIn]) =>
    locked.includes(field) && !covers(heldIn(council), request[field])
      ? { pointer: `/${field}`, detail: `${by}, to ${clip(JSON.stringify(request[field]), 200)}` }
      : [],
  );
  // A fallback would take the evidence to a provider that the template does not name.
  const named = Object.values(request.models ?? {}).flat();
  const strangers = locked.includes("models")
    ? council.models.pinned.filter((one) => !named.includes(one.name))
    : [];
  const limits = (Object.entries(lockedLimits(template)) as [keyof Ceiling, number][]).flatMap(
    ([meter, most]) =>
      (council.budget[meter] ?? Infinity) > most
        ? {
            pointer: `/budget/${METERS[meter].limit}`,
            detail: `${by}, at no more than ${most / METERS[meter].scale}`,
          }
        : [],
  );
  const gone = locked.includes("evidence")
    ? standing.filter(({ cid }) => !pack.items.some((item) => item.cid === cid))
    : [];
  return [
    ...fields,
    ...strangers.map((one) => ({
      pointer: "/models",
      detail: `${by}, which does not name ${one.name}`,
    })),
    ...limits,
    ...gone.map(({ id }) => ({
      pointer: "/evidence",
      detail: `must keep ${id} as it is, which ${by}`,
    })),
  ];
}
