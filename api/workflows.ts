// The API's side of Temporal. A command is committed first, and its workflow is told afterwards:
// if that message is lost, the sweep sends it again.
import { setTimeout as sleep } from "node:timers/promises";
import {
  WithStartWorkflowOperation,
  WorkflowExecutionAlreadyStartedError,
  type Client,
} from "@temporalio/client";
import type { Logger } from "pino";
import { Refusal } from "../core/refusal.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { REVISED, WORKFLOW } from "../workflows/messages.ts";

const DEADLINE_MS = 3000;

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
    return { workflowId: id, taskQueue: this.#taskQueue, args: [id] };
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
    const options = { ...this.#optionsFor(id), requestEagerStart: true };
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

  /** Starts the workflow too, if Temporal has lost it. */
  async wake(id: string, revision: number): Promise<void> {
    const startWorkflowOperation = new WithStartWorkflowOperation(WORKFLOW, {
      ...this.#optionsFor(id),
      workflowIdConflictPolicy: "USE_EXISTING",
    });
    const update = {
      args: [revision] as [number],
      updateId: `revision-${revision}`,
      startWorkflowOperation,
    };
    await this.#briefly(() => this.#client.workflow.executeUpdateWithStart(REVISED, update)).catch(
      (error: unknown) =>
        this.#log.info({ council_id: id, err: error }, "could not wake a workflow; the sweep will"),
    );
  }

  /** Until `close`, starts or wakes the workflow of every council that should be moving. */
  async sweep(ledger: Ledger, everyMs: number): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      try {
        const due = await ledger.dueForWork();
        if (due.length > 0) await this.requireUp();
        for (const { id, revision, missed } of due) {
          if (!signal.aborted) await (missed ? this.wake(id, revision) : this.start(id));
        }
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
