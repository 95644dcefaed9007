import {
  after,
  committed,
  passed,
  type Meter,
  type Meters,
  type Need,
  type Span,
} from "../budget.ts";
import type { Call } from "../call.ts";
import type { Blocker, State } from "../council.ts";
import { callsOfTurn } from "../journal.ts";
import { chainFor, CONTROLLER, total, worstCase, type PinnedModel } from "../models.ts";
import type { Step } from "../replay.ts";
import { buildRequest, replyTokens, tokensNeeded, type ModelRequest } from "./request.ts";
import { backOff, givenUp, repairParts } from "./tries.ts";

export interface Clock {
  now: number;
  /** The first wait after a passing fault. */
  backOffMs: number;
}

export interface Try {
  step: Step;
  number: number;
  request: ModelRequest;
  /** The back-off that the try owes. */
  wait: Span | null;
}

export type NextTry =
  | ({ kind: "ready" } & Try)
  | { kind: "over_budget"; meter: Meter; needed: number }
  | { kind: "stuck"; blocker: Blocker };

/** A reply's bytes for each token of its cap, at the most. English has about four. */
export const BYTES_PER_TOKEN = 5;

function needOf({ council, calls }: State, { step, request }: Try): Need {
  const begun = (call: Call): boolean =>
    call.epoch === council.epoch &&
    call.round?.number === step.round?.number &&
    call.outcome !== "unsent";
  const rounds = step.round?.counted && !calls.some(begun) ? 1 : 0;
  return { ...request.reserved, calls: 1, rounds, wait_ms: 0 };
}

function usedBefore({ council, calls }: State, { wait }: Try, now: number): Meters {
  return committed(
    council,
    calls,
    now,
    wait ? [{ from: wait.from, to: Math.max(wait.to, now) }] : [],
  );
}

/** How long the try may run before the council's time limit cuts it off. */
export const timeLeft = (state: State, next: Try, now: number): number =>
  state.council.budget.elapsed_ms - usedBefore(state, next, now).elapsed_ms;

/** The first limit that the try would pass, counting each open call at its reservation. */
export function overBudget(state: State, next: Try, now: number): NextTry | null {
  const used = after(usedBefore(state, next, now), needOf(state, next));
  const [meter] = passed(state.council.budget, used);
  return meter ? { kind: "over_budget", meter, needed: used[meter] ?? 0 } : null;
}

/** Whether this call and all of its turn's extra work fit, each on the dearest model at its largest. */
function roomForExtra(state: State, step: Step, request: ModelRequest, used: Meters): boolean {
  const { budget, models } = state.council;
  const { rounds = 0, calls = 0 } = step.turn.extra ?? {};
  const reply = replyTokens(request.prompt);
  const input = request.mostInput + calls * reply * BYTES_PER_TOKEN;
  const cases = models.pinned.map((model) =>
    worstCase(model, input, reply + model.reasoning_tokens),
  );
  const dearest = {
    tokens: Math.max(...cases.map((one) => one.tokens)),
    cost_micros: Math.max(...cases.map((one) => one.cost_micros ?? 0)),
  };
  const amount = total([request.reserved, ...Array.from({ length: calls }, () => dearest)]);
  const wait_ms = used.model_calls > 0 ? (used.elapsed_ms / used.model_calls) * (calls + 1) : 0;
  return passed(budget, after(used, { ...amount, calls: calls + 1, rounds, wait_ms })).length === 0;
}

function requestFor(state: State, step: Step, model: PinnedModel, now: number) {
  const tries = callsOfTurn(state.calls, state.council.epoch, step.key);
  const own = tries.filter((call) => call.model === model.name);
  const truncations = own.filter((call) => call.outcome === "truncated").length;
  const build = (extra: boolean) =>
    buildRequest(step.turn, model, { extra, repair: repairParts(own), truncations });
  if (!step.turn.extra) return build(false);
  const offering = build(true);
  const used = committed(state.council, state.calls, now);
  return roomForExtra(state, step, offering, used) ? offering : build(false);
}

/** The next try of a turn that has no accepted reply and no open call. */
export function nextTry(state: State, step: Step, { now, backOffMs }: Clock): NextTry {
  const { council } = state;
  const tries = callsOfTurn(state.calls, council.epoch, step.key);
  const reasons: Blocker[] = [];

  for (const model of chainFor(council.models, step.place)) {
    const own = tries.filter((c) => c.model === model.name && c.revision >= council.tries_since);
    const reason = givenUp(own);
    if (reason) {
      reasons.push({ ...reason, message: `${model.name}: ${reason.message}` });
      continue;
    }
    const request = requestFor(state, step, model, now);
    if (!request.fits) {
      const sizes = `about ${tokensNeeded(request)} tokens, and its context holds ${model.context_window}`;
      reasons.push({ kind: "provider", message: `${model.name}: The turn needs ${sizes}.` });
      continue;
    }
    const from = own.at(-1)?.ended_at ?? 0;
    const to = from + backOff(own, backOffMs);
    // A wait that ran out long ago did so at rest or in downtime, which is not work.
    const wait = to > from && now < to + 1000 ? { from, to } : null;
    const next: Try = { step, number: tries.length + 1, request, wait };
    return overBudget(state, next, now) ?? { kind: "ready", ...next };
  }

  const who = step.seat === CONTROLLER ? "The controller" : `Seat ${step.seat}`;
  const what = step.round?.kind ?? step.key.replace(/-\d+$/, "");
  const message = `${who} has no ${what}. ${reasons.map((one) => one.message).join(" ")}`;
  return { kind: "stuck", blocker: { kind: reasons.at(-1)?.kind ?? "provider", message } };
}
