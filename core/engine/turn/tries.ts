// What a turn's earlier tries mean for its next one: when to wait, step down, fall back or give up.
import { hash } from "../../base/seeded.ts";
import { clip } from "../../base/text.ts";
import {
  callsOfTurn,
  sinceLookUps,
  type Call,
  type Outcome,
  type Part,
} from "../../record/call.ts";
import type { Blocker, State } from "../../record/council.ts";
import type { Dialect, PinnedModel } from "../../record/models.ts";
import type { Variation } from "./request.ts";

interface RetryLimit {
  outcomes: Outcome[];
  /** How many such calls one model gets in one turn. */
  most: number;
  kind: Blocker["kind"];
}

const RETRY_LIMITS: RetryLimit[] = [
  { outcomes: ["refused", "overflow", "rejected", "unsent"], most: 1, kind: "provider" },
  { outcomes: ["invalid", "truncated"], most: 3, kind: "invalid_reply" },
  // Each of these is charged in full, so they get fewer tries than a refusal, which is free.
  { outcomes: ["timed_out"], most: 4, kind: "provider" },
  { outcomes: ["failed", "timed_out"], most: 10, kind: "provider" },
  { outcomes: ["unsupported_cap"], most: 2, kind: "provider" },
  { outcomes: ["unsupported_marks"], most: 2, kind: "provider" },
  { outcomes: ["cap_too_high"], most: 2, kind: "provider" },
];

/** Why this model gets no further try, or null if it does. `tries` are its own, in this turn. */
export function givenUp(tries: Call[], limits = RETRY_LIMITS): Blocker | null {
  const last = tries.at(-1);
  if (last?.outcome === "unsupported_format" && last.settings.format === "prompt") {
    return { kind: "provider", message: last.problems.join(" ") };
  }
  for (const { outcomes, most, kind } of limits) {
    const counted = tries.filter((call) => outcomes.includes(call.outcome));
    if (counted.length < most) continue;
    const times = most > 1 ? `${most} tries failed, the last with: ` : "";
    return { kind, message: `${times}${counted.at(-1)?.problems.join(" ")}` };
  }
  return null;
}

/** The council can do without its checker, and so does not wait long for one that is down. */
const OUTAGE_LIMITS: RetryLimit[] = [
  { outcomes: ["rejected", "unsent", "timed_out", "cut_off"], most: 1, kind: "provider" },
  { outcomes: ["failed"], most: 4, kind: "provider" },
];

/** A model that is down for one check is not tried for the others, until the epoch ends or the models are chosen anew. */
export function checkerGivenUp(
  { council, calls }: State,
  own: Call[],
  model: PinnedModel,
): Blocker | null {
  const checks = calls.filter(
    (call) =>
      call.role === "checker" &&
      call.model === model.name &&
      call.epoch === council.epoch &&
      call.revision >= council.tries_since,
  );
  const outages = [...new Set(checks.map(({ turn }) => turn))].map((turn) =>
    givenUp(callsOfTurn(checks, council.epoch, turn), OUTAGE_LIMITS),
  );
  return givenUp(own) ?? outages.find(Boolean) ?? null;
}

/** The dialect to use after `call`, given the one in use before it. */
export function stepDown(dialect: Dialect, call: Pick<Call, "outcome" | "settings">): Dialect {
  const { format, cap_field } = call.settings;
  if (call.outcome === "unsupported_format" && dialect.format !== "prompt") {
    return { ...dialect, format: format === "json_schema" ? "json_object" : "prompt" };
  }
  if (call.outcome === "unsupported_cap") {
    const other = cap_field === "max_tokens" ? "max_completion_tokens" : "max_tokens";
    return { ...dialect, cap_field: other };
  }
  return call.outcome === "unsupported_marks" ? { ...dialect, cache_marks: false } : dialect;
}

/** As long as the provider said, or else doubling from `base`, spread so that seats do not bunch. */
export function backOff(tries: Call[], baseMs: number): number {
  const failures = tries.filter(({ outcome }) => outcome === "failed" || outcome === "timed_out");
  const last = tries.at(-1);
  if (!last || last !== failures.at(-1)) return 0;
  const spread = 0.75 + (hash(last.id) % 1000) / 2000;
  return (
    last.retry_after_ms || Math.round(baseMs * Math.min(2 ** (failures.length - 1), 60) * spread)
  );
}

/** Sends the last reply that failed its checks back, with the reason. */
function repairParts(tries: Call[]): Part[] {
  const failed = tries.filter(({ outcome }) =>
    ["flawed", "invalid", "truncated"].includes(outcome),
  );
  const last = failed.at(-1);
  if (!last) return [];
  // The number keeps this request from being the same as one whose reply is already stored.
  const reason = [
    `Reply ${failed.length} was sent back:`,
    ...last.problems.map((problem) => `- ${problem}`),
    last.outcome === "truncated"
      ? "Write the whole JSON object again, in far fewer words."
      : "Write the whole JSON object again, with that put right.",
  ].join("\n");
  const part = { kind: "repair", source: last.id } as const;
  // A small model copies a reply that it is shown, fault and all. So a second repair starts afresh.
  const shown = failed.length === 1 && last.outcome !== "truncated";
  const written = shown ? clip(last.reply?.text.trim() ?? "", 8000) : "";
  return [
    ...(written ? [{ ...part, role: "assistant", text: written } as const] : []),
    { ...part, role: "user", text: reason },
  ];
}

/** How a turn's next request to this model differs from its first. */
export function variationAfter(
  { council, calls }: State,
  turn: string,
  model: PinnedModel,
): Omit<Variation, "extra"> {
  const stage = sinceLookUps(callsOfTurn(calls, council.epoch, turn));
  const tries = stage.filter((call) => call.model === model.name);
  return {
    repair: repairParts(tries),
    truncations: tries.filter((call) => call.outcome === "truncated").length,
    leastCap: tries.some(
      (call) => call.outcome === "cap_too_high" && call.revision >= council.tries_since,
    ),
  };
}
