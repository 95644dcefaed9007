// One call: reserve, send, settle. A worker that dies after the reservation and before the
// settlement leaves a call that is charged in full and tried again. No other window repeats a request.
import { setTimeout as sleep } from "node:timers/promises";
import type { CallFacts } from "../core/call.ts";
import type { Manifest, State } from "../core/council.ts";
import { callsOfTurn } from "../core/journal.ts";
import { atReservation } from "../core/turn/charge.ts";
import { overBudget, timeLeft, type Try } from "../core/turn/next-try.ts";
import { stepDown } from "../core/turn/tries.ts";
import type { Settlement } from "../ledger/journal.ts";
import type { Dependencies } from "./dependencies.ts";
import type { ChatClient } from "./models/client.ts";
import { endingOf, failure, FREE, type Ended } from "./models/ending.ts";
import type { Provider } from "./models/providers.ts";

/** A try, and the head that it was worked out from. */
export interface Planned extends Try {
  head: Manifest;
}

interface Reservation {
  facts: CallFacts;
  timeLeftMs: number;
}

const LOST = "The worker stopped before the reply was stored.";

function factsOf(
  { council, calls }: State<Manifest>,
  next: Try,
  provider: Provider | undefined,
  now: number,
): CallFacts {
  const { step, request, wait } = next;
  const { model } = request;
  const dialect = calls
    .filter((call) => call.model === model.name && call.revision >= council.tries_since)
    .reduce(stepDown, provider?.dialects.get(model.model) ?? model.dialect);
  const { answer: _none, ...ifLost } = failure("lost", LOST, atReservation(request));
  return {
    ...ifLost,
    council_id: council.council_id,
    revision: council.revision,
    epoch: council.epoch,
    evidence_pack_id: council.evidence_pack_id,
    turn: step.key,
    try: next.number,
    seat: step.seat,
    round: step.round,
    model: model.name,
    settings: { ...dialect, output_cap: request.outputCap, temperature: model.temperature },
    reserved: request.reserved,
    waited_ms: wait ? Math.max(0, now - wait.from) : 0,
    started_at: now,
    ended_at: now,
  };
}

/** Null when the council has moved on since the try was planned, or the try no longer fits. */
function reserve(
  { ledger, timings }: Dependencies,
  planned: Planned,
  provider: Provider | undefined,
  unsent?: Settlement,
): Promise<Reservation | null> {
  const { head, step, number, request } = planned;
  return ledger.transact(head.council_id, async (transaction) => {
    const state = await transaction.state(head.council_id);
    const now = Date.now();
    // A pause, a new epoch and a new budget are each a new revision.
    if (state.council.revision !== head.revision) return null;
    if (callsOfTurn(state.calls, head.epoch, step.key).length !== number - 1) return null;
    if (overBudget(state, planned, now)) return null;
    const facts = factsOf(state, planned, provider, now);
    await transaction.journal.open(facts, request, now + timings.leaseMs);
    if (unsent) await transaction.journal.settle(facts, { ...unsent, ended_at: now });
    return { facts, timeLeftMs: timeLeft(state, planned, now) };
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

async function send(
  { providers, stopping }: Dependencies,
  { request }: Planned,
  { facts, timeLeftMs }: Reservation,
  [{ settings }, client]: [Provider, ChatClient],
): Promise<Ended & { ended_at: number }> {
  const deadlineMs = settings.profile.deadline_seconds * 1000;
  const allowedMs = Math.ceil(Math.min(timeLeftMs, deadlineMs));
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort("time"), allowedMs);
  // A shutdown waits for a reply that is paid for, but not for the service's own models.
  const onStop = (): void => abort.abort("stop");
  if (settings.baseUrl === null) stopping.addEventListener("abort", onStop);
  const outgoing = { ...request, model: request.model.model, settings: facts.settings };
  const exchange = await client.send(outgoing, abort.signal);
  clearTimeout(timer);
  stopping.removeEventListener("abort", onStop);

  const ended_at = Math.max(Date.now(), facts.started_at);
  if (exchange.kind === "response" || !abort.signal.aborted) {
    const reading = { request, statesCost: settings.profile.states_cost, mask: providers.mask };
    return { ...endingOf(reading, exchange), ended_at };
  }
  const charge = atReservation(request);
  if (abort.signal.reason === "stop") return { ...failure("lost", LOST, charge), ended_at };
  const ended =
    timeLeftMs <= deadlineMs
      ? failure("cut_off", "The council's time ran out.", charge)
      : failure("timed_out", `No whole reply came within ${deadlineMs / 1000} s.`, charge);
  // A timer may fire a moment early, which must not read as time left.
  return { ...ended, ended_at: Math.max(ended_at, facts.started_at + allowedMs) };
}

/** The reply is paid for and exists nowhere else, so this does not give up. */
async function settle(
  { ledger, log }: Dependencies,
  facts: CallFacts,
  settlement: Settlement,
): Promise<void> {
  const { council_id, turn } = facts;
  for (let tries = 0; ; tries++) {
    try {
      const stored = await ledger.transact(council_id, ({ journal }) =>
        journal.settle(facts, settlement),
      );
      if (!stored)
        log.warn({ council_id, turn }, "a reply came after its call was given up as lost");
      return;
    } catch (error) {
      log.error({ council_id, turn, err: error }, "could not store a reply; trying again");
      await sleep(Math.min(100 * 2 ** tries, 5000));
    }
  }
}

export async function makeCall(
  dependencies: Dependencies,
  planned: Planned,
  [provider, client]: [Provider, ChatClient],
): Promise<void> {
  const { ledger, timings, log } = dependencies;
  const reservation = await reserve(dependencies, planned, provider);
  if (!reservation) return;
  const { facts } = reservation;

  const renew = (): void => {
    const now = Date.now();
    ledger.journal.renew(facts, now, now + timings.leaseMs).catch((error: unknown) => {
      log.warn({ council_id: facts.council_id, err: error }, "could not renew a call's lease");
    });
  };
  const lease = setInterval(renew, timings.leaseMs / 4);
  try {
    const { answer, ...ending } = await send(dependencies, planned, reservation, [
      provider,
      client,
    ]);
    const { epoch, turn, seat, model, settings } = facts;
    const about = {
      epoch,
      turn,
      try: facts.try,
      persona_id: seat,
      model,
      answered_by: ending.answered_by,
    };
    await settle(dependencies, facts, {
      ...ending,
      ...(answer && { submission: { ...about, ...answer } }),
    });
    if (answer) {
      provider.dialects.set(planned.request.model.model, {
        format: settings.format,
        cap_field: settings.cap_field,
      });
    }
  } finally {
    clearInterval(lease);
  }
}
