// What a draft settles about how much its models may write, and how its claims are checked.
import { invalidFields } from "../base/refusal.ts";
import type { EditRequest } from "../contract/requests.ts";
import { fitsContext, stillNeeded } from "../engine/forecast.ts";
import { fitPack } from "../engine/look-ups/pack-index.ts";
import { protocolOf, supports } from "../engine/versions.ts";
import type { Council, Effort, Setup, State } from "../record/council.ts";
import { chainFor, CHECKER, CONTROLLER, exceeds, pinned } from "../record/models.ts";

/** A small model judges well only one claim at a time. */
const CLAIMS_PER_CHECK = { small: 1, large: 16 };

/** Thorough replies may take a minute each, four deep and checked. */
const LEAST_TIME_MS = 600_000;

export function requireInFormat(council: Council, request: EditRequest): void {
  const asked = {
    ...(!supports(council, "checks") && {
      "/effort": request.effort === "thorough",
      "/use_checker": request.use_checker,
      "/models/checker": request.models?.checker,
      "/require_approval": request.require_approval?.includes("unsupported"),
    }),
    ...(!supports(council, "relations") && {
      "/supersedes": request.supersedes,
      "/review_at": request.review_at,
    }),
    "/reading": request.reading === "whole" && !supports(council, "whole_reading"),
  };
  const detail = "asks for what is newer than this council's format. Create another council for it";
  const errors = Object.entries(asked).flatMap(([pointer, is]) => (is ? { pointer, detail } : []));
  if (errors.length > 0) throw invalidFields(errors);
}

export function checksAndEffort(
  { setup, models }: Council,
  { effort, use_checker = setup.claims_per_check > 0 }: EditRequest,
): Pick<Setup, "effort" | "effort_by" | "claims_per_check"> {
  const asked = effort === undefined && setup.effort_by === "caller" ? setup.effort : effort;
  const [checker] = chainFor(models, CHECKER);
  return {
    effort: asked ?? "brief",
    effort_by: asked ? "caller" : "service",
    claims_per_check: use_checker ? CLAIMS_PER_CHECK[checker.small ? "small" : "large"] : 0,
  };
}

function hasLargeModels({ models }: Council): boolean {
  const seats = models.seats.length > 0 ? models.seats : [models.default];
  return [chainFor(models, CONTROLLER)[0], ...seats.map((name) => pinned(models, name))].every(
    ({ small }) => !small,
  );
}

/** Thorough, unless the caller has chosen, a model is small, or that would take room from the pack or strain the budget. */
export async function withEffort(draft: State): Promise<State> {
  const { council } = draft;
  const { setup, budget } = council;
  const asItIs = await fitPack(draft);
  const mayRise =
    setup.effort_by === "service" &&
    protocolOf(council).takesEffort &&
    hasLargeModels(council) &&
    budget.elapsed_ms >= LEAST_TIME_MS;
  if (!mayRise) return asItIs;
  const effort: Effort = "thorough";
  const thorough = await fitPack({
    ...draft,
    council: { ...council, setup: { ...setup, effort } },
  });
  const showsAsMuch =
    (thorough.council.index?.passages.length ?? Infinity) >=
    (asItIs.council.index?.passages.length ?? Infinity);
  return showsAsMuch && fitsContext(thorough) && !exceeds(stillNeeded(thorough), budget)
    ? thorough
    : asItIs;
}
