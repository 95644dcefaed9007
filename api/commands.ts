// What every command shares: the idempotency key, the precondition, one transaction, and the wake-up.
import { createHash } from "node:crypto";
import * as dagCbor from "@ipld/dag-cbor";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { Act, Cause, Council, Manifest, State } from "../core/council.ts";
import { takeStock } from "../core/journal.ts";
import { Refusal } from "../core/refusal.ts";
import { Batch } from "../ledger/blocks.ts";
import type { Transaction } from "../ledger/ledger.ts";
import type { CommandKey } from "../ledger/reader.ts";
import type { Context } from "./context.ts";

const ANONYMOUS = "anonymous";

const printable = z
  .string()
  .regex(/^[\x20-\x7e]{1,255}$/, "must be 1 to 255 printable ASCII characters");

export const createHeaders = z.looseObject({
  "idempotency-key": printable.optional().describe("A repeat under this key gets the first result"),
  "council-actor": printable
    .optional()
    .describe("Who is acting. The record marks it as unverified"),
});

export const commandHeaders = createHeaders.extend({
  "if-match": z.string().optional().describe("The manifest_id that the command was meant for"),
});

type Request = Pick<FastifyRequest, "method" | "params" | "body"> & {
  headers: z.infer<typeof commandHeaders>;
  routeOptions: { url?: string };
};

export function actOf({ headers, body }: Request): Act {
  const claimed = headers["council-actor"];
  const { note = null } = (body ?? {}) as { note?: string };
  return { actor: claimed ? `unverified:${claimed}` : ANONYMOUS, at: Date.now(), note };
}

export const causeOf = (type: Cause["type"], { actor, note }: Act): Cause => ({
  type,
  actor,
  note,
});

function keyOf({ headers, method, routeOptions, params, body }: Request): CommandKey | null {
  const key = headers["idempotency-key"];
  if (key === undefined) return null;
  // DAG-CBOR sorts keys, so the same request in another spelling has the same fingerprint.
  const canonical = dagCbor.encode([
    method,
    routeOptions.url,
    Object.values(params as object),
    // JSON can spell an infinite number, which DAG-CBOR cannot, in a field that is yet to be checked.
    JSON.parse(JSON.stringify(body ?? {})),
  ]);
  return {
    caller: ANONYMOUS,
    key,
    fingerprint: createHash("sha256").update(canonical).digest("hex"),
  };
}

/** Runs `work` unless its key has a result. `fresh` is false for a repeat. */
export async function once(
  { ledger, workflows }: Context,
  request: Request,
  councilId: string,
  work: (transaction: Transaction) => Promise<Manifest>,
): Promise<{ manifest: Manifest; fresh: boolean }> {
  const key = keyOf(request);
  const known = key && (await ledger.recall(key));
  if (known) return { manifest: known, fresh: false };

  await workflows.requireUp();
  return ledger.transact(councilId, async (transaction) => {
    const raced = key && (await transaction.recall(key));
    if (raced) return { manifest: raced, fresh: false };
    const manifest = await work(transaction);
    if (key) await transaction.remember(key, manifest);
    return { manifest, fresh: transaction.revised };
  });
}

function requireMatch(ifMatch: string | undefined, head: Manifest): void {
  const tags = ifMatch?.split(",").map((tag) => tag.trim().replace(/^"(.*)"$/, "$1"));
  if (!tags || tags.includes("*") || tags.includes(head.manifest_id)) return;
  const { revision, status, cause, manifest_id } = head;
  throw new Refusal(
    "stale",
    `The council has moved on: it is ${status} at revision ${revision} (${cause.type}, by ${cause.actor}). Read it again.`,
    { manifest_id },
  );
}

export interface Deciding {
  state: State<Manifest>;
  act: Act;
  /** Blocks that are stored with the revision, if there is one. */
  batch: Batch;
  transaction: Transaction;
}

/** Applies a command to a council's head. `decide` gives null when there is nothing to change. */
export async function command(
  context: Context,
  request: Request & { params: { id: string } },
  type: Cause["type"],
  decide: (deciding: Deciding) => Council | null | Promise<Council | null>,
): Promise<Manifest> {
  const { id } = request.params;
  const { manifest, fresh } = await once(context, request, id, async (transaction) => {
    const head = await transaction.state(id);
    requireMatch(request.headers["if-match"], head.council);
    const [act, batch] = [actOf(request), new Batch()];
    const council = await decide({ state: takeStock(head), act, batch, transaction });
    if (!council) return head.council;
    await transaction.blocks.put(batch);
    return transaction.commit(head.council, { council, cause: causeOf(type, act) }, act.at);
  });
  // Not awaited: an Update needs a worker, and the command is safe without one.
  if (fresh) void context.workflows.wake(id, manifest.revision);
  return manifest;
}
