// Whether a turn may offer its extra work: only if the council could then also finish.
import { BYTES_PER_TOKEN } from "../../base/tokens.ts";
import type { Turn } from "../../protocols/protocol.ts";
import { after, passed } from "../../record/budget.ts";
import type { State } from "../../record/council.ts";
import { total, worstCase } from "../../record/models.ts";
import { committed } from "../../record/spend.ts";
import { MOST_ASKS } from "../look-ups/retrieval.ts";
import { draftRequest, replyTokens, tokensNeeded, type ModelRequest } from "./request.ts";

/** The most that the digest of one further reply adds to a request. */
const DIGEST_TOKENS = 400;

/** This call and each extra one are taken at their largest, on the dearest model. */
function inBudget(
  { council, calls: made }: State,
  turn: Turn,
  request: ModelRequest,
  now: number,
): boolean {
  const { rounds = 0, calls: turns = 0 } = turn.extra ?? {};
  const looks = council.index && council.budget.tool_calls > 0 ? MOST_ASKS : 0;
  const calls = turns + (turns + 1) * looks;
  const reply = replyTokens(request.prompt);
  const input = request.mostInput + turns * reply * BYTES_PER_TOKEN;
  const cases = council.models.pinned.map((model) =>
    worstCase(model, input, reply + model.reasoning_tokens),
  );
  const dearest = {
    tokens: Math.max(...cases.map((one) => one.tokens)),
    cost_micros: Math.max(...cases.map((one) => one.cost_micros ?? 0)),
  };
  const amount = total([request.reserved, ...Array.from({ length: calls }, () => dearest)]);
  const used = committed(council, made, now);
  const time_ms = (used.elapsed_ms / Math.max(1, used.model_calls)) * (calls + 1);
  const need = { ...amount, calls: calls + 1, look_ups: 0, rounds, attempts: 0, time_ms };
  return passed(council.budget, after(used, need)).length === 0;
}

/** The turn will be taken again, with the extra replies to read as well. */
function inContext(turn: Turn, { model, mostInput, outputCap, spare }: ModelRequest): boolean {
  const room = (model.context_window ?? Infinity) - (turn.extra?.calls ?? 0) * DIGEST_TOKENS;
  if (mostInput + outputCap <= room) return true;
  return tokensNeeded(draftRequest(turn, model, { digest: true, extra: true }, { spare })) <= room;
}

export const roomForExtra = (
  state: State,
  turn: Turn,
  request: ModelRequest,
  now: number,
): boolean => inBudget(state, turn, request, now) && inContext(turn, request);
