// What the checks of claims may add to a council's spend.
import { groundsIn } from "../claims/marks.ts";
import type { Meters } from "../record/budget.ts";
import { currentRounds, type Council, type State } from "../record/council.ts";
import { chainFor, CHECKER, NOTHING, total, worstCase, type Amount } from "../record/models.ts";
import { forecast, stillNeeded, suggestBudget } from "./forecast.ts";
import { protocolOf } from "./versions.ts";

/** In tokens, for each call and each claim: what a check usually takes, and what is reserved for it at most. */
const CHECK = {
  usual: { call: 300, claim: 250, reply: 50 },
  most: { call: 2500, claim: 5000, reply: 400 },
};

/** Of the claims that may be made, about this share are, and are new. */
const NEW_SHARE = 0.6;

/** `claims` has the most that each stage may make. */
export function checksOf(
  council: Council,
  claims: number[],
): { calls: number; likely: Amount; worst: Amount } {
  const most = protocolOf(council).skipsChecks ? 0 : council.setup.claims_per_check;
  if (most === 0) return { calls: 0, likely: NOTHING, worst: NOTHING };
  const [model] = chainFor(council.models, CHECKER);
  const calls = claims.reduce((sum, count) => sum + Math.ceil(count / most), 0);
  const all = claims.reduce((sum, count) => sum + count, 0);
  const sized = (
    { call, claim, reply }: typeof CHECK.usual,
    share: number,
    reasoning: number,
  ): Amount =>
    total(
      Array.from({ length: Math.ceil(calls * share) }, () =>
        worstCase(
          model,
          Math.ceil(call + (claim * all) / calls),
          Math.ceil(reply * (1 + all / calls) + reasoning * model.reasoning_tokens),
        ),
      ),
    );
  return { calls, likely: sized(CHECK.usual, NEW_SHARE, 0.1), worst: sized(CHECK.most, 1, 1) };
}

/** New totals under which the council can also spare the checks of all its claims. Null if it has no checker. */
export function suggestWithChecks(state: State, now: number): Partial<Meters> | null {
  const { council } = state;
  const ahead = forecast(state);
  const made = currentRounds(council).map(
    ({ submissions }) => groundsIn(submissions.map(({ reply }) => reply)).length,
  );
  const { calls, worst } = checksOf(council, [...made, ...ahead.claims]);
  if (calls === 0) return null;
  return suggestBudget(state, now, {
    ...worst,
    calls: calls + stillNeeded(state).calls - ahead.calls,
  });
}
