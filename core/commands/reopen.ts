// The request that puts a complete council's question again.
import { Refusal } from "../base/refusal.ts";
import type { CreateRequest } from "../contract/requests.ts";
import type { Template } from "../contract/templates.ts";
import { findProtocol } from "../engine/versions.ts";
import { inApiUnits } from "../record/budget.ts";
import { lowered } from "../record/ceiling.ts";
import type { Manifest } from "../record/council.ts";
import { covers, lockedLimits } from "../record/locks.ts";

/** Without its evidence, which is not read again. `given` is what is new. */
export function reopening(
  earlier: Manifest,
  given: Partial<CreateRequest>,
  template?: Template,
): CreateRequest {
  if (earlier.status !== "complete")
    throw new Refusal(
      "not_allowed",
      `Only a complete council can be reopened, and this one is ${earlier.status}.`,
    );
  if ([earlier.brief, earlier.setup, earlier.panel].some((part) => earlier.gaps?.standsIn(part)))
    throw new Refusal(
      "not_allowed",
      "Its brief or its panel has been erased. Create a council that follows it.",
    );
  const {
    brief,
    setup,
    panel,
    protocol,
    models: { pinned: _pinned, ...models },
  } = earlier;
  const isSame = (given.protocol ?? protocol.name) === protocol.name;
  const { max_attempts: _inherited, ...budget } = inApiUnits(
    lowered(earlier.budget, lockedLimits(template)),
    "limit",
  );
  const brought: CreateRequest = {
    ...brief,
    // Options that the controller framed were for that question.
    options: brief.options.length > 0 || given.question ? brief.options : panel.options,
    protocol: protocol.name,
    ...(isSame && { panel: findProtocol(earlier)?.samePanel?.(earlier) ?? setup.panel }),
    ...(setup.effort_by === "caller" && { effort: setup.effort }),
    ...(!findProtocol(earlier)?.skipsChecks && { use_checker: setup.claims_per_check > 0 }),
    reading: setup.reading,
    require_approval: setup.require_approval,
    reference: setup.reference,
    models,
    budget: budget as CreateRequest["budget"],
  };
  // What no longer meets a lock gives way to the template as that now is. Lists are joined.
  const house = (template?.request ?? {}) as Record<string, unknown>;
  const kept = Object.entries(brought).filter(
    ([name, value]) =>
      Array.isArray(value) ||
      name === "budget" ||
      !template?.locked.includes(name) ||
      covers(value, house[name]),
  );
  const base: Partial<CreateRequest> = Object.fromEntries(kept);
  return {
    question: template?.request.question ?? brief.question,
    ...base,
    supersedes: true,
    ...given,
    models: given.models?.default ? given.models : { ...base.models, ...given.models },
    budget: { ...base.budget, ...given.budget },
    follows: earlier.manifest_id,
  };
}
