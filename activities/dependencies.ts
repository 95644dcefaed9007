import type { Logger } from "pino";
import type { Ledger } from "../ledger/ledger.ts";
import type { Providers } from "./models/providers.ts";

export interface Timings {
  /** The first wait after a passing fault. It doubles, up to 60 times this. */
  backOffMs: number;
  /** How long a call stays open with no word from its worker. */
  leaseMs: number;
}

export const DEFAULT_TIMINGS: Timings = { backOffMs: 500, leaseMs: 6000 };

export interface Dependencies {
  ledger: Ledger;
  providers: Providers;
  timings: Timings;
  log: Logger;
  /** Fires when the worker begins to shut down. */
  stopping: AbortSignal;
}
