// All that passes through Temporal: ids, counters and statuses. No text from a person or a model.
import type { Status } from "../core/record/council.ts";

export const WORKFLOW = "council";

/** The Update that says a command has committed this revision. */
export const REVISED = "revised";

export const REVIEW_WORKFLOW = "review";

/** The Signal that says a review has another date. */
export const RESCHEDULED = "rescheduled";

export interface Position {
  status: Status;
  revision: number;
  archived: boolean;
  /** The keys of the turns to take now, such as `round-1-seat-3`. */
  turns: string[];
  /** How often the worker's turns send a heartbeat. The first release does not say. */
  heartbeatMs?: number;
}

export interface Activities {
  /** Commits every revision that is due, and says what is next. Safe to repeat. */
  advance: (councilId: string) => Promise<Position>;
  /** Tries one turn until it is answered or cannot go on. Never requests a stored reply again. */
  takeTurn: (councilId: string, turn: string) => Promise<void>;
  /** Tells of a review that has fallen due, once. Gives how long to wait, or null if there is nothing to wait for. */
  checkReview: (councilId: string) => Promise<number | null>;
}
