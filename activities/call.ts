// One call: reserve, send, settle. A worker that dies after the reservation and before the
// settlement leaves a call that is charged in full and tried again.
import { setTimeout as sleep } from "node:timers/promises";
import { isBeingWritten } from "../core/engine/cache/sharing.ts";
import { laneOf } from "../core/engine/pace.ts";
import type { Step } from "../core/engine/replay.ts";
import { atReservation } from "../core/engine/turn/charge.ts";
import { overBudget, usedBefore, type Try } from "../core/engine/turn/next-try.ts";
import type { ModelRequest } from "../core/engine/turn/request.ts";
import { stepDown } from "../core/engine/turn/tries.ts";
import { sealOf } from "../core/evidence/pack.ts";
import {
  callsOfTurn,
  seesPack,
  type CallFacts,
  type Outcome,
  type RoundHeading,
} from "../core/record/call.ts";
import type { Manifest, State } from "../core/record/council.ts";
import type { PinnedModel } from "../core/record/models.ts";
import { UnstorableValue } from "../ledger/blocks.ts";
import type { Settlement } from "../ledger/journal.ts";
import type { Dependencies } from "./dependencies.ts";
import { causeOf, TRIES_UNTIL_LASTING } from "./failures.ts";
import type { ChatClient } from "./models/client.ts";
import { failure, FREE } from "./models/ending.ts";
import type { Provider } from "./models/providers.ts";
import { roomThisMonth } from "./monthly-limit.ts";
import { observed } from "./observer.ts";
import { LOST, send, type Reservation } from "./send.ts";

/** A try, and the head that it was worked out from. */
export interface Planned extends Try {
  head: Manifest;
  round: RoundHeading | null;
  /** Its model has told everyone to wait. If it is sent all the same, a person has asked for that. */
  isHeld: boolean;
}

/** A check or a reading is not left to chance, if its model is known to take a temperature. */
const temperatureFor = ({ role }: Step, { temperature }: PinnedModel): number | null =>
  !seesPack({ role }) && temperature !== null ? 0 : temperature;

/** A server may find an envelope too large, and still take each turn's own schema. */
const dialectKey = ({ model, sharing }: ModelRequest): string =>
  sharing?.envelope ? `${model.model}, with an envelope` : model.model;

function factsOf(
  { council, calls }: State<Manifest>,
  next: Planned,
  provider: Provider | undefined,
  now: number,
): CallFacts {
  const { step, round, request, wait } = next;
  const { model } = request;
  const dialect = calls
    .filter((call) => call.model === model.name && call.revision >= council.tries_since)
    .filter(
      (call) =>
        call.outcome !== "unsupported_format" ||
        !call.shared?.has_envelope ||
        request.sharing?.envelope,
    )
    .reduce(stepDown, provider?.dialects.get(dialectKey(request)) ?? model.dialect);
  const { answer: _none, ...ifLost } = failure("lost", LOST, atReservation(request));
  return {
    ...ifLost,
    council_id: council.council_id,
    revision: council.revision,
    epoch: council.epoch,
    evidence_pack_id: council.evidence_pack_id,
    turn: step.key,
    try: next.earlier.length + 1,
    sequence: calls.length + 1,
    // An open call reads as lost, and one that was given up as lost may yet get its reply.
    pending: calls
      .flatMap(({ outcome, sequence }) => (outcome === "lost" ? (sequence ?? []) : []))
      .toSorted((a, b) => a - b),
    kind: step.kind,
    role: step.role,
    seat: step.seat,
    round,
    model: model.name,
    settings: {
      ...dialect,
      output_cap: request.outputCap,
      temperature: temperatureFor(step, model),
      reasoning_effort: model.reasoning_effort,
    },
    shared: request.sharing?.shared ?? null,
    look_ups: request.retrieval?.fresh ?? [],
    shown: request.retrieval?.shown ?? [],
    reserved: request.reserved,
    waited_ms: wait ? wait.to - wait.from : 0,
    started_at: now,
    ended_at: now,
  };
}

/** Null when the council has moved on since the try was planned, or the try no longer fits. "later" if it may yet. */
function reserve(
  { ledger, timings, rulesOf }: Dependencies,
  planned: Planned,
  provider: Provider | undefined,
  unsent?: Settlement,
): Promise<Reservation | "later" | null> {
  const { head, step, earlier, request } = planned;
  return ledger.transact(head.council_id, async (transaction) => {
    const state = await transaction.state(head.council_id);
    const now = Date.now();
    // A pause, a new epoch and a new budget are each a new revision.
    if (state.council.revision !== head.revision) return null;
    // Another attempt may have made this try, or a reply that was given up as lost may have come.
    if (callsOfTurn(state.calls, head.epoch, step.key).at(-1)?.id !== earlier.at(-1)?.id)
      return null;
    if (planned.writes && isBeingWritten(state.calls, planned.writes, step.key)) return null;
    if (overBudget(state, planned, now)) return null;
    const needed = unsent ? 0 : (request.reserved.cost_micros ?? 0);
    const room = await roomThisMonth(
      transaction,
      state,
      { limit: rulesOf(head.workspace).monthlyMicros, needed },
      now,
    );
    if (room !== "now") return room === "later" ? room : null;
    const facts = factsOf(state, planned, provider, now);
    await transaction.journal.open(
      head,
      facts,
      { ...request, envelope: request.envelope?.schema, seal: sealOf(state.pack) },
      now + timings.leaseMs,
    );
    await transaction.clearStall(head.council_id);
    if (unsent) await transaction.journal.settle(head, facts, { ...unsent, ended_at: now });
    return {
      facts,
      request,
      usedMs: usedBefore(state, planned, now).elapsed_ms + (planned.aside?.time_ms ?? 0),
      limitMs: head.budget.elapsed_ms,
    };
  });
}

/** Records why a model could not be asked at all, so that the turn falls back or the council blocks. */
export async function recordUnsent(
  dependencies: Dependencies,
  planned: Planned,
  why: string,
): Promise<void> {
  const { answer: _none, ...ending } = failure("unsent", why, FREE);
  await reserve(dependencies, planned, undefined, { ...ending, ended_at: 0 });
}

/** The reply is paid for and exists nowhere else, so this does not give up. */
async function settle(
  dependencies: Dependencies,
  head: Manifest,
  facts: CallFacts,
  ending: Settlement,
): Promise<Settlement> {
  const { ledger, log } = dependencies;
  const { council_id, turn } = facts;
  for (let [settlement, tries] = [ending, 1]; ; tries++) {
    try {
      const stored = await ledger.transact(council_id, ({ journal }) =>
        journal.settle(head, facts, settlement),
      );
      if (!stored)
        log.warn({ council_id, turn }, "a reply came after its call was given up as lost");
      await ledger.stalls.clear(council_id);
      return settlement;
    } catch (error) {
      log.error({ council_id, turn, err: error }, "could not store a reply; trying again");
      const cause = causeOf(dependencies, error);
      if (error instanceof UnstorableValue && settlement.submission) {
        // What was made of the reply will never fit. Its text does.
        const { submission: _unstorable, reply, ...rest } = settlement;
        settlement = {
          ...rest,
          outcome: "invalid",
          problems: [cause],
          reply: reply && { ...reply, accepted: null },
        };
        continue;
      }
      if (tries >= TRIES_UNTIL_LASTING) {
        const message = `A paid reply cannot be stored: ${cause} Its worker holds it, and stores it once the operator has mended the cause. Do not kill that worker meanwhile.`;
        await ledger.stalls.note(council_id, message, Date.now());
      }
      await sleep(Math.min(50 * 2 ** tries, 1000));
    }
  }
}

/** Null if it was not made after all. */
export async function makeCall(
  dependencies: Dependencies,
  planned: Planned,
  [provider, client]: [Provider, ChatClient],
): Promise<Outcome | "later" | null> {
  const { ledger, timings, log, observer, inFlight } = dependencies;
  const reservation = await reserve(dependencies, planned, provider);
  if (!reservation || reservation === "later") return reservation;
  const { facts } = reservation;

  const renew = (): void => {
    const now = Date.now();
    ledger.journal.renew(facts, now, now + timings.leaseMs).catch((error: unknown) => {
      log.warn({ council_id: facts.council_id, err: error }, "could not renew a call's lease");
    });
  };
  const lease = setInterval(renew, timings.leaseMs / 6);
  const flight = { workspace: ledger.workspace };
  inFlight.add(flight);
  try {
    await ledger.stalls.clear(facts.council_id);
    const { answer, isRateLimit, ...ending } = await send(dependencies, reservation, [
      provider,
      client,
    ]);
    // Others must hear of it at once, but that never stands between a reply and the ledger.
    const lane = laneOf(planned.request.model);
    const told = Promise.all([
      isRateLimit &&
        provider.queue.noteRefusal(ledger, lane, { ...facts, ...ending }, timings.backOffMs),
      ending.reply && planned.isHeld && provider.queue.liftHold(ledger, lane, facts.started_at),
    ]).catch((err: unknown) =>
      log.warn({ council_id: facts.council_id, err }, "could not note a provider's pace"),
    );
    const { epoch, turn, seat, model, settings } = facts;
    const about = {
      epoch,
      turn,
      try: facts.try,
      persona_id: seat,
      model,
      answered_by: ending.answered_by,
      look_ups: planned.request.retrieval?.look_ups ?? [],
      shown: facts.shown,
    };
    const { outcome = ending.outcome } = await settle(dependencies, planned.head, facts, {
      ...ending,
      ...(answer && { submission: { ...about, ...answer } }),
    });
    const isRepair = planned.request.parts.some(({ kind }) => kind === "repair");
    observer.call(
      observed(planned.head, { ...facts, ...ending, outcome }, planned.request.model, isRepair),
    );
    if (ending.reply?.accepted) {
      provider.dialects.set(dialectKey(planned.request), {
        format: settings.format,
        cap_field: settings.cap_field,
        cache_marks: settings.cache_marks,
      });
    }
    await told;
    return outcome;
  } finally {
    clearInterval(lease);
    inFlight.delete(flight);
  }
}
