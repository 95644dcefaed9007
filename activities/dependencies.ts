import type { Logger } from "pino";
import type { WorkspaceRules } from "../core/record/workspace.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Providers } from "./models/providers.ts";
import type { Observer } from "./observer.ts";

export interface Timings {
  /** The first wait after a passing fault. It doubles, up to 60 times this. */
  backOffMs: number;
  /** How long a call stays open with no word from its worker. */
  leaseMs: number;
  /** How often a turn tells Temporal that its worker lives. */
  heartbeatMs: number;
  /** The first wait before a webhook is sent again. */
  webhookRetryMs: number;
}

export const DEFAULT_TIMINGS: Timings = {
  backOffMs: 500,
  leaseMs: 6000,
  heartbeatMs: 3000,
  webhookRetryMs: 5000,
};

export interface Dependencies {
  ledger: Ledger;
  rulesOf: (workspace: string) => WorkspaceRules;
  providers: Providers;
  timings: Timings;
  log: Logger;
  observer: Observer;
  /** The calls that this worker has reserved and not yet settled. */
  inFlight: Set<{ workspace: string }>;
  /** Fires when the worker begins to shut down. */
  stopping: AbortSignal;
}

/** With the ledger of that council's workspace. */
export const forCouncil = async <Some extends { ledger: Ledger }>(
  some: Some,
  id: string,
): Promise<Some> => ({
  ...some,
  ledger: await some.ledger.of(id),
});
