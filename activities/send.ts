// The wait for one reply, and the two things that may end it first.
import { LOOK_UP } from "../core/engine/turn/envelope.ts";
import { atReservation } from "../core/engine/turn/charge.ts";
import type { ModelRequest } from "../core/engine/turn/request.ts";
import { boundedSchema } from "../core/engine/turn/wire.ts";
import type { CallFacts, Outcome } from "../core/record/call.ts";
import type { Dependencies } from "./dependencies.ts";
import type { ChatClient, Outgoing } from "./models/client.ts";
import { endingOf, failure, type Ended } from "./models/ending.ts";
import type { Profile } from "./models/profiles.ts";
import type { Provider } from "./models/providers.ts";

export const LOST = "The worker stopped before the reply was stored.";

/** Given no reason, an abort builds an error and its stack. */
const ENDED = "ended";

const LOOK_AGAIN_MS = 1000;

export interface Reservation {
  facts: CallFacts;
  request: ModelRequest;
  /** The council's time at work when the call began, with any that the call must leave; and its limit then. */
  usedMs: number;
  limitMs: number;
}

export function outgoingOf(
  { model, parts, prompt, schema, envelope, retrieval, sharing }: ModelRequest,
  { kind, settings }: Pick<CallFacts, "kind" | "settings">,
  { takes_bounds }: Profile,
): Outgoing {
  return {
    kind: retrieval?.asks ? LOOK_UP : kind,
    model: model.model,
    cache: model.cache,
    parts,
    schema: takes_bounds
      ? (envelope?.bounded ?? envelope?.schema ?? boundedSchema(prompt.schema))
      : (envelope?.schema ?? schema),
    shared: sharing?.shared ?? null,
    settings,
  };
}

export async function send(
  { providers, ledger }: Dependencies,
  { facts, request, usedMs, limitMs }: Reservation,
  [{ settings }, client]: [Provider, ChatClient],
): Promise<Ended & { ended_at: number }> {
  const { deadline_seconds } = settings.profile;
  const over = new AbortController();
  const end = (outcome: Outcome, problem: string): void =>
    over.abort(failure(outcome, problem, atReservation(request)));

  let timer: NodeJS.Timeout | undefined;
  function watchClock(limit: number): void {
    if (over.signal.aborted) return;
    const taken = Date.now() - facts.started_at;
    const [ofLimit, ofDeadline] = [limit - usedMs - taken, deadline_seconds * 1000 - taken];
    if (ofLimit <= 0) return end("cut_off", "The council's time ran out.");
    if (ofDeadline <= 0)
      return end("timed_out", `No whole reply came within ${deadline_seconds} s.`);
    // A pause and a resume may have moved the limit meanwhile.
    const lookAgain = (): void =>
      void ledger.head(facts.council_id).then(
        ({ budget }) => watchClock(budget.elapsed_ms),
        () => watchClock(limit),
      );
    timer = setTimeout(lookAgain, Math.min(ofLimit, ofDeadline, LOOK_AGAIN_MS));
  }
  watchClock(limitMs);

  const exchange = await client.send(outgoingOf(request, facts, settings.profile), over.signal);
  const endedEarly = exchange.kind === "broken" && over.signal.aborted;
  clearTimeout(timer);
  over.abort(ENDED);

  const ended = endedEarly
    ? (over.signal.reason as Ended)
    : endingOf({ request, profile: settings.profile, mask: providers.mask }, exchange);
  return { ...ended, ended_at: Math.max(Date.now(), facts.started_at) };
}
