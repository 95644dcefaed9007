// Checks, their repairs and a second ruling take only the budget that the council does not need.
import { after, passed, type Need } from "../../record/budget.ts";
import type { State } from "../../record/council.ts";
import { chainFor, CHECKER, NOTHING, total, worstCase, type Amount } from "../../record/models.ts";
import { committed } from "../../record/spend.ts";
import { stillNeeded } from "../forecast.ts";
import type { Step } from "../replay.ts";

/** About as many claims as a ruling has, and the most bytes in and tokens out that each adds to a check. */
const RULING = { claims: 6, input: 2500, output: 500 };

function rulingChecks({ council: { setup, models } }: State): Amount & { calls: number } {
  const [model] = chainFor(models, CHECKER);
  const calls = setup.claims_per_check && Math.ceil(RULING.claims / setup.claims_per_check);
  const claims = calls && RULING.claims;
  return {
    ...worstCase(
      model,
      claims * RULING.input,
      claims * RULING.output + calls * model.reasoning_tokens,
    ),
    calls,
  };
}

/** A ruling that waits for a person may be denied, and have to be written again. */
function withDenial({ council, calls }: State, need: Need): Need {
  if (!council.setup.require_approval.includes("ruling")) return need;
  const [largest = NOTHING] = calls
    .map(({ reserved }) => reserved)
    .toSorted((a, b) => b.tokens - a.tokens);
  return twoMore(need, largest);
}

/** What an optional step must leave. The checks of a ruling matter more than any before them. */
export function setAside(state: State, step: Step): Need {
  const ahead = stillNeeded(state);
  const needed = withDenial(state, ahead);
  if (ahead.calls === 0 && step.role === "checker") return needed;
  const checks = rulingChecks(state);
  return { ...needed, ...total([needed, checks]), calls: needed.calls + checks.calls };
}

const twoMore = (need: Need, reserved: Amount): Need => ({
  ...need,
  ...total([need, reserved]),
  calls: need.calls + 2,
});

/** Whether a reply may be sent back for a claim. Each seat of its round may be asking the same. */
export function canSpareRepair(state: State, step: Step, reserved: Amount, now: number): boolean {
  const needed = step.optional ? twoMore(setAside(state, step), reserved) : stillNeeded(state);
  const repairs = (step.round?.seats ?? [step.seat]).map(() => reserved);
  const used = committed(state.council, state.calls, now);
  const need = { ...needed, ...total([needed, ...repairs]) };
  return passed(state.council.budget, after(used, need)).length === 0;
}
