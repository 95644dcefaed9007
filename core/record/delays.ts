// Why a council is not getting on. None of this is part of its record.

/** What keeps a turn's next request from being sent. */
export const WAIT_REASONS = [
  "loading",
  "rate_limit",
  "retry",
  "pace",
  "max_concurrent",
  "monthly_limit",
  "backlog",
] as const;

export interface Waiting {
  reason: (typeof WAIT_REASONS)[number];
  model: string;
  since: number;
  /** When it ends; in a queue, when it likely will. Null if there is no telling. */
  until: number | null;
}

/** Work that keeps failing, where the record cannot say so. */
export interface Stall {
  since: number;
  message: string;
}
