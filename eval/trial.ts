// One arm on one question. It is a council like any other, found again by its reference,
// so the ledger is all the state that an eval has.
import type { CouncilClient } from "../client/client.ts";
import { hasCode } from "../client/transport.ts";
import type { Budget, CreateRequest, Estimate, Manifest, SeatEvent } from "../client/types.ts";
import type { Arm } from "./arms.ts";
import type { Case } from "./cases.ts";
import type { Connection } from "./options.ts";

/** Sends the trial's request, with its files and these further fields. */
export type Submit = (
  client: CouncilClient,
  key: string,
  more: Partial<CreateRequest>,
) => Promise<Manifest>;

export interface Trial {
  arm: Arm;
  case: Case;
  reference: string;
  estimate: Estimate;
  create: Submit;
  /** Null until it is begun. */
  head: Manifest | null;
}

/** Why it has no ruling: a blocker's kind, or a limit's name. Null if it has one. */
export function stopOf({ head }: Trial): string | null {
  if (head?.ruling) return null;
  return head?.blocker?.kind ?? head?.exhaustion?.limit ?? head?.status ?? "not_begun";
}

export const isMoving = ({ head }: Trial): boolean => head?.status === "in_progress";

export async function find(client: CouncilClient, reference: string): Promise<Manifest | null> {
  for (const archived of [false, true]) {
    const [found] = (await client.list({ reference, archived, limit: 1 })).items;
    if (found) return client.get(found.council_id);
  }
  return null;
}

/** Begins it or resumes it. One that cannot go on within all that it may have is given up. */
export async function startOrResume(
  connection: Connection,
  trial: Trial,
  budget: Budget,
): Promise<void> {
  const { head, reference } = trial;
  try {
    trial.head = await connection.use((client, idempotencyKey) =>
      head
        ? client.resume(head.council_id, { budget }, { idempotencyKey })
        : trial.create(client, idempotencyKey, { reference, budget }),
    );
  } catch (error) {
    if (!hasCode(error, "budget_too_small")) throw error;
    await giveUp(connection, trial);
  }
}

/** Waits for its rest. The signal pauses it. */
export async function toRest(
  connection: Connection,
  trial: Trial,
  stop: AbortSignal,
): Promise<void> {
  if (!trial.head || !isMoving(trial)) return;
  const id = trial.head.council_id;
  trial.head = await connection.use(async (client, idempotencyKey) => {
    try {
      return await client.wait(id, { signal: stop });
    } catch (error) {
      if (!stop.aborted) throw error;
    }
    return client.pause(id, { idempotencyKey }).catch((error: unknown) => {
      if (!hasCode(error, "not_allowed")) throw error;
      return client.get(id);
    });
  });
}

/** Else it would stand in the list as if it needed a person. */
export async function giveUp(connection: Connection, trial: Trial): Promise<void> {
  const { head } = trial;
  if (!head || head.ruling || head.archived) return;
  const note = "An eval counts it as unanswered.";
  trial.head = await connection.use((client, idempotencyKey) =>
    client.archive(head.council_id, { note, idempotencyKey }),
  );
}

/** Each call that had ended by its head, in order. */
export async function callsOf(client: CouncilClient, { head }: Trial): Promise<SeatEvent[]> {
  const ended: SeatEvent[] = [];
  if (!head) return ended;
  for await (const { type, data } of client.events(head.council_id)) {
    if (type === "seat" && data.outcome !== null) ended.push(data);
    if (type === "revision" && data.revision >= head.revision) break;
  }
  return ended;
}
