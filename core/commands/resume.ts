import { invalidField, Refusal } from "../base/refusal.ts";
import { bare } from "../base/text.ts";
import type { ResumeRequest } from "../contract/requests.ts";
import { schedule } from "../engine/advance.ts";
import { checkContext, suggestBudget } from "../engine/forecast.ts";
import { fitPack } from "../engine/look-ups/pack-index.ts";
import { withSearches, type Searched } from "../engine/look-ups/retrieval.ts";
import { replay } from "../engine/replay.ts";
import type { Clock } from "../engine/turn/next-try.ts";
import { protocolOf } from "../engine/versions.ts";
import { inApiUnits, METERS, passed, withLimits, type Meter } from "../record/budget.ts";
import { isOpen } from "../record/call.ts";
import {
  isInterruption,
  statusFields,
  type Act,
  type Answer,
  type Blocker,
  type Council,
  type State,
} from "../record/council.ts";
import { withJournal } from "../record/journal.ts";
import type { ResolveModels } from "../record/models.ts";
import { committed } from "../record/spend.ts";
import { tooSmallInWords } from "../wording/phrases.ts";
import { requireAllowed } from "./allowed.ts";
import { afterLateComments } from "./comments.ts";
import { requireInFormat } from "./effort.ts";
import { nextEpoch } from "./epoch.ts";
import { requirePrices } from "./prices.ts";

export interface Resumption extends Clock {
  act: Act;
  /** The revision that the resume will be. */
  revision: number;
  resolveModels: ResolveModels;
}

async function reworded(state: State, question: string | undefined): Promise<State> {
  const { council } = state;
  if (question === undefined) return state;
  if (bare(question) === bare(council.brief.question)) {
    const message = "The question differs at most in white space, letter case or punctuation.";
    throw new Refusal("not_allowed", `${message} Reword it, or leave it out.`);
  }
  const brief = { ...council.brief, question };
  return nextEpoch({ ...state, council: { ...council, brief, reworded_in: council.epoch + 1 } });
}

const raisesAttempts = (council: Council, { budget }: ResumeRequest): boolean =>
  protocolOf(council).attempts === true && (budget?.max_attempts ?? 0) > council.budget.attempts;

const WAYS_ON: Partial<Record<Blocker["kind"], string>> = {
  missing_evidence: 'Add evidence, or resume with "accept_risk".',
  deadlock:
    'Another attempt needs a reworded "question" or changed evidence. ' +
    'Or resume with "accept_risk" and a "note", to finish with no consensus.',
};

/** Takes the answer that the council is waiting for, and refuses one that nothing asked for. */
function answersAfter(state: State, request: ResumeRequest, act: Act): Answer[] {
  const { answers, epoch, blocker } = state.council;
  const progress = replay(state);
  const asked = "gate" in progress && !isInterruption(blocker) ? progress : null;
  const kind = asked?.on === "answer" ? asked.blocker.kind : "approval";
  const wantsRisk = kind in WAYS_ON;
  const unless = request.question ? ", since the reworded question starts it again" : "";
  if (request.accept_risk && !wantsRisk) {
    const detail = `the council is not waiting for a risk to be accepted${unless}`;
    throw invalidField("/accept_risk", detail);
  }
  if (!asked) {
    if (!request.answer) return answers;
    throw invalidField("/answer", `the council is not waiting for an answer${unless}`);
  }
  if (wantsRisk ? !request.accept_risk : !request.answer) {
    // The cap may be raised first, and the question or the evidence changed later.
    if (kind === "deadlock" && raisesAttempts(state.council, request)) return answers;
    const way = WAYS_ON[kind] ?? 'Send an "answer".';
    throw new Refusal("not_allowed", `The cause of the stop remains. ${way}`, { blocker });
  }
  if (kind === "deadlock" && !request.note) {
    throw invalidField("/note", "must say why the council may finish with no consensus");
  }
  const said = { answer: request.answer ?? null, accept_risk: request.accept_risk ?? false };
  return [...answers, { ...act, ...said, gate: asked.gate, epoch }];
}

function tooSmall(state: State, meter: Meter, stored: number, now: number): Refusal {
  const { limit, scale } = METERS[meter];
  const needed = stored / scale;
  const suggested = suggestBudget(state, now);
  const enough = { ...suggested, [meter]: Math.max(stored, suggested[meter] ?? 0) };
  return new Refusal(
    "budget_too_small",
    `${tooSmallInWords(limit, needed)} Resume with suggested_budget to finish.`,
    { limit, needed, suggested_budget: inApiUnits(enough, "limit") },
  );
}

function requireRoom(state: Searched, clock: Clock): void {
  const { council, calls } = state;
  const progress = replay(state);
  // While calls are open their real cost is unknown, and so is whether the next one fits.
  if (progress.on === "turns" && !calls.some(isOpen)) {
    const next = schedule(state, progress.steps, clock);
    if ("exhaustion" in next) {
      throw tooSmall(state, next.exhaustion.meter, next.exhaustion.needed, clock.now);
    }
  }
  // No limit may be set below what is already spent or reserved.
  const used = committed(council, calls, clock.now);
  const meter = passed(council.budget, used).find((one) => one !== "elapsed_ms");
  if (meter) throw tooSmall(state, meter, used[meter] ?? 0, clock.now);
}

async function resumed(
  current: State,
  request: ResumeRequest,
  context: Resumption,
): Promise<Council> {
  // A proposal is set aside by it, and so is no longer pending.
  const heard = request.question
    ? current.council
    : afterLateComments(current, request.rule_again, context.act);
  requireAllowed(heard, "resume");
  requireInFormat(current.council, { models: request.models });
  if (raisesAttempts(current.council, request) && !request.note) {
    throw invalidField("/note", "must say why the council is granted more attempts");
  }
  const asked = await reworded({ ...current, council: heard }, request.question);
  const { council } = asked;
  const failed = ["provider", "invalid_reply"].includes(council.blocker?.kind ?? "");
  // Resolved afresh after a failure too, since mended settings may have a new context or price.
  const repin = failed || request.models !== undefined;
  const repinned = withJournal({
    ...asked,
    council: {
      ...council,
      ...statusFields.inProgress,
      created_at: context.now,
      answers: answersAfter(asked, request, context.act),
      budget: withLimits(council.budget, request.budget),
      models: repin ? context.resolveModels(request.models ?? {}, council.models) : council.models,
      tries_since: repin ? context.revision : council.tries_since,
    },
  });
  // Other models may hold more of the pack, or less. But all the seats of an epoch see the same.
  const begun = asked.calls.some(
    (call) =>
      call.epoch === council.epoch &&
      (call.round || call.role === "reader") &&
      (isOpen(call) || call.reply?.accepted),
  );
  const fitted = repin && !begun ? await fitPack(repinned) : repinned;
  requirePrices(fitted.council);
  checkContext(fitted);
  requireRoom(await withSearches(fitted), context);
  return fitted.council;
}

/** A resume runs the next step's rules, so it meets a fault in them again for as long as that is there. */
export function resume(
  state: State,
  request: ResumeRequest,
  context: Resumption,
): Promise<Council> {
  const { blocker } = state.council;
  return resumed(state, request, context).catch((error: unknown) => {
    if (error instanceof Refusal || !isInterruption(blocker)) throw error;
    const message = `The council cannot go on, because Council itself fails at the next step: ${String(error)}`;
    throw new Refusal("not_allowed", message, { blocker });
  });
}
