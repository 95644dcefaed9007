// The API's side of Temporal. A command is committed first, and its workflow is told afterwards:
// if that message is lost, the sweep sends it again.
import { setTimeout as sleep } from "node:timers/promises";
import {
  Connection,
  WithStartWorkflowOperation,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
  type Client,
} from "@temporalio/client";
import pLimit from "p-limit";
import type { Logger } from "pino";
import { Refusal } from "../core/base/refusal.ts";
import { quietSince, unnoticed, untimedReviews, type Due } from "../ledger/due.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { reindex } from "../ledger/reindex.ts";
import { RESCHEDULED, REVIEW_WORKFLOW, REVISED, WORKFLOW } from "../workflows/messages.ts";

const DEADLINE_MS = 3000;

/** Few enough that a mass recovery does not keep the next sweep waiting. */
const WAKES_A_SWEEP = 100;

/** How long an answer from Temporal is taken to mean that it is up. */
const TRUST_MS = 1000;

export class Workflows {
  readonly #client: Client;
  readonly #taskQueue: string;
  readonly #log: Logger;
  readonly #closing = new AbortController();
  readonly #pending = new Set<Promise<unknown>>();
  #answeredAt = 0;

  constructor(client: Client, taskQueue: string, log: Logger) {
    this.#client = client;
    this.#taskQueue = taskQueue;
    this.#log = log;
  }

  async #briefly(call: () => Promise<unknown>): Promise<void> {
    const work = this.#client.withDeadline(Date.now() + DEADLINE_MS, call);
    this.#pending.add(work);
    await work.finally(() => this.#pending.delete(work));
    this.#answeredAt = Date.now();
  }

  #optionsFor(id: string) {
    // A task that a dead worker held goes to another after this, and not after ten seconds.
    return { workflowId: id, taskQueue: this.#taskQueue, args: [id], workflowTaskTimeout: 4000 };
  }

  /** Refuses a command that nothing could act on. */
  async requireUp(): Promise<void> {
    if (Date.now() - this.#answeredAt < TRUST_MS) return;
    const { namespace } = this.#client.options;
    await this.#briefly(() => this.#client.workflowService.describeNamespace({ namespace })).catch(
      () => {
        throw new Refusal(
          "unavailable",
          "Temporal does not answer, so nothing was stored. Try again shortly.",
        );
      },
    );
  }

  async start(id: string): Promise<void> {
    // Only a connection that a worker shares can start a workflow eagerly.
    const requestEagerStart = !(this.#client.connection instanceof Connection);
    const options = { ...this.#optionsFor(id), requestEagerStart };
    await this.#briefly(() => this.#client.workflow.start(WORKFLOW, options)).catch(
      (error: unknown) => {
        if (error instanceof WorkflowExecutionAlreadyStartedError) return;
        this.#log.warn(
          { council_id: id, err: error },
          "could not start a workflow; the sweep will",
        );
      },
    );
  }

  /** Ends whatever run there is. That is safe at any moment, since a run holds nothing that the ledger lacks. */
  async restart(id: string): Promise<void> {
    const options = {
      ...this.#optionsFor(id),
      workflowIdConflictPolicy: "TERMINATE_EXISTING",
    } as const;
    await this.#briefly(() => this.#client.workflow.start(WORKFLOW, options));
  }

  /** Ends a purged council's workflow, if it has one. */
  async end(id: string): Promise<void> {
    await this.#briefly(() => this.#client.workflow.getHandle(id).terminate("purged")).catch(
      (error: unknown) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      },
    );
  }

  /** Starts the workflow too, if Temporal has lost it. */
  async wake({ id, revision, updated_at }: Due): Promise<void> {
    const startWorkflowOperation = new WithStartWorkflowOperation(WORKFLOW, {
      ...this.#optionsFor(id),
      workflowIdConflictPolicy: "USE_EXISTING",
    });
    const update = {
      args: [revision] as [number],
      // After a restore from a backup, a revision's number may come a second time.
      updateId: `revision-${revision}-${updated_at}`,
      startWorkflowOperation,
    };
    await this.#briefly(() => this.#client.workflow.executeUpdateWithStart(REVISED, update)).catch(
      (error: unknown) =>
        this.#log.info({ council_id: id, err: error }, "could not wake a workflow; the sweep will"),
    );
  }

  /** Sets the timer for a decision's review, or has the one that is there read its date again. */
  async #timeReview(id: string): Promise<void> {
    const options = { ...this.#optionsFor(id), workflowId: `review-${id}`, signal: RESCHEDULED };
    await this.#briefly(() => this.#client.workflow.signalWithStart(REVIEW_WORKFLOW, options));
  }

  /** Until `close`, starts or wakes the workflow of every council that should be moving, and of each review. */
  async sweep(ledger: Ledger, everyMs: number): Promise<void> {
    const { signal } = this.#closing;
    const atOnce = pLimit(10);
    while (!signal.aborted) {
      try {
        const { db } = ledger.engine;
        const missed = await unnoticed(db, WAKES_A_SWEEP);
        const quiet = await quietSince(db, Date.now() - everyMs);
        const reviews = await untimedReviews(db, Date.now() - everyMs, WAKES_A_SWEEP);
        if (missed.length + quiet.length + reviews.length > 0) await this.requireUp();
        await atOnce.map(quiet, ({ id }) => (signal.aborted ? undefined : this.start(id)));
        await atOnce.map(missed, (due) => (signal.aborted ? undefined : this.wake(due)));
        await atOnce.map(reviews, (id) => (signal.aborted ? undefined : this.#timeReview(id)));
        // A process of the release before may still be writing.
        await reindex(ledger);
        await ledger.forgetErased();
      } catch (error) {
        this.#log.warn({ err: error }, "the sweep failed, and will run again");
      }
      await sleep(everyMs, undefined, { signal }).catch(() => undefined);
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#pending);
  }
}
