// What every command shares: the idempotency key, the precondition, one transaction, and the wake-up.
import { createHash } from "node:crypto";
import * as dagCbor from "@ipld/dag-cbor";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { Refusal } from "../core/base/refusal.ts";
import { ANONYMOUS } from "../core/contract/roles.ts";
import { supports } from "../core/engine/versions.ts";
import { isLarge, type Item, type Pack } from "../core/evidence/pack.ts";
import {
  DEFAULT_WORKSPACE,
  type Act,
  type Cause,
  type Change,
  type Council,
  type Manifest,
  type State,
} from "../core/record/council.ts";
import { withJournal } from "../core/record/journal.ts";
import { inOneField } from "../core/record/people.ts";
import type { BlockStore } from "../ledger/block-store.ts";
import { Batch } from "../ledger/blocks.ts";
import { keepPack, writeBytes, writePack } from "../ledger/packs.ts";
import type { CommandKey } from "../ledger/reader.ts";
import { questionDigest } from "../ledger/rows.ts";
import type { Transaction } from "../ledger/transaction.ts";
import { authorityOver } from "./access/authority.ts";
import { keyOfMember } from "./access/guard.ts";

const printable = z
  .string()
  .regex(/^[\x20-\x7e]{1,255}$/, "must be 1 to 255 printable ASCII characters");

export const createHeaders = z.looseObject({
  "idempotency-key": printable.optional().describe("A repeat under this key gets the first result"),
  "council-actor": printable
    .optional()
    .describe("Who is acting, where there are no API keys. The record marks it as unverified"),
  "council-workspace": z
    .string()
    .optional()
    .describe("Which of your workspaces, if you are in several"),
  "council-roles": z.string().optional().describe("Act with none of your roles but these"),
});

export const commandHeaders = createHeaders.extend({
  "if-match": z.string().optional().describe("The manifest_id that the command was meant for"),
});

export type Request = Pick<
  FastifyRequest,
  "method" | "params" | "body" | "uploads" | "caller" | "context"
> & {
  headers: z.infer<typeof commandHeaders>;
  routeOptions: { url?: string };
};

export function actOf({ headers, body, caller }: Request): Act {
  const claimed = caller.name === ANONYMOUS && headers["council-actor"];
  const { note = null } = (body ?? {}) as { note?: string };
  const { name, identity } = caller;
  return {
    actor: claimed ? `unverified:${claimed}` : name,
    ...(identity && { identity }),
    at: Date.now(),
    note,
  };
}

export const causeOf = (type: Cause["type"], { at: _at, ...act }: Act): Cause => ({ type, ...act });

const actOn = (council: Council, request: Request): Act =>
  supports(council, "identities") ? actOf(request) : inOneField(actOf(request));

async function keyOf({
  headers,
  method,
  routeOptions,
  params,
  body,
  uploads,
  caller,
}: Request): Promise<CommandKey | null> {
  const key = headers["idempotency-key"];
  if (key === undefined) return null;
  const files: string[][] = [];
  for (const { name, bytes } of uploads ?? [])
    files.push([name, await writeBytes(new Batch(), bytes)]);
  // DAG-CBOR sorts keys, so the same request in another spelling has the same fingerprint.
  const canonical = dagCbor.encode([
    method,
    routeOptions.url,
    Object.values(params as object),
    // JSON can spell an infinite number, which DAG-CBOR cannot, in a field that is yet to be checked.
    JSON.parse(JSON.stringify(body ?? {})),
    files,
  ]);
  return {
    // A key's name may be given again in another workspace, and a person may leave one.
    caller:
      caller.workspace === DEFAULT_WORKSPACE
        ? keyOfMember(caller)
        : `${caller.workspace}/${keyOfMember(caller)}`,
    key,
    fingerprint: createHash("sha256").update(canonical).digest("hex"),
  };
}

export type Work = (transaction: Transaction) => Promise<Manifest>;

/** Unless its key has a result, `prepare` does what takes time, and its work is then done under the lock. */
export async function once(
  request: Request,
  councilId: string,
  prepare: () => Promise<Work>,
): Promise<{ manifest: Manifest; fresh: boolean }> {
  const { ledger, workflows } = request.context;
  const key = await keyOf(request);
  const known = key && (await ledger.recall(key));
  if (known) return { manifest: known, fresh: false };

  await workflows.requireUp();
  const work = await prepare();
  return ledger.transact(councilId, async (transaction) => {
    const raced = key && (await transaction.recall(key));
    if (raced) return { manifest: raced, fresh: false };
    const manifest = await work(transaction);
    if (key) await transaction.remember(key, manifest);
    return { manifest, fresh: transaction.committed.length > 0 };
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
  /** Makes a pack of these items, which is stored with the revision if there is one. */
  packOf: (items: Item[]) => Pack;
  /** Has another revision go before the command's own, and gives the state after it. */
  first: (type: Cause["type"], council: Council) => State<Manifest>;
}

/** What a command does to a head. It may be run more than once, and gives null if there is nothing to change. */
export type Decide = (deciding: Deciding) => Council | Promise<Council | null>;

interface WithPack<T> {
  result: T;
  /** If the rule made one. */
  pack: Pack | undefined;
  store: (blocks: BlockStore) => Promise<void>;
}

/** Runs a rule, and gives the blocks of the pack that it makes. */
export async function withPack<T>(
  rule: (packOf: Deciding["packOf"]) => T | Promise<T>,
): Promise<WithPack<T>> {
  const batch = new Batch();
  let pack: Pack | undefined;
  const result = await rule((items) => (pack = writePack(batch, items)));
  async function store(blocks: BlockStore): Promise<void> {
    await blocks.put(batch);
    if (pack) await keepPack(blocks, pack);
  }
  return { result, pack, store };
}

/** With the earlier councils on its question and pack. Two that start at once take turns, so that one names the other. */
export async function disclosed(
  transaction: Transaction,
  council: Council,
  pack: Pack,
): Promise<Council> {
  if (!supports(council, "relations")) return council;
  await transaction.lock(`asked ${council.workspace} ${questionDigest(council)}`);
  return { ...council, earlier_councils: await transaction.relations.earlierThan(council, pack) };
}

/**
 * As `command`, for one that brings evidence: `read` adds its blocks to `contents`. They are stored ahead of
 * the lock, but only once the command has been tried, so that a refused one stores nothing.
 */
export async function commandWith(
  request: Request & { params: { id: string } },
  type: Cause["type"],
  read: (seen: State<Manifest>, contents: Batch) => Promise<Decide>,
  alongside?: (transaction: Transaction) => Promise<void>,
): Promise<Manifest> {
  const { context } = request;
  const { ledger, backlog } = context;
  const { id } = request.params;
  const { manifest, fresh } = await once(request, id, async () => {
    const [seen, contents] = [await ledger.state(id), new Batch()];
    const decide = await read(seen, contents);
    const authorise = await authorityOver(context, request.caller, id);
    async function decided(
      head: State<Manifest>,
      act: Act,
    ): Promise<WithPack<Council | null> & { before: Change[] }> {
      requireMatch(request.headers["if-match"], head.council);
      const [state, before] = [withJournal(head), [] as Change[]];
      const first: Deciding["first"] = (cause, council) => {
        const revision =
          head.council.revision + before.push({ council, cause: causeOf(cause, act) });
        return { ...state, council: { ...state.council, ...council, revision } };
      };
      const made = await withPack((packOf) => decide({ state, act, packOf, first }));
      if (made.result) authorise(head.council, made.result, made.pack ?? head.pack);
      return { ...made, before };
    }
    // Tried first with no lock held. What that searches or digests is remembered for the run under the lock.
    if (isLarge(seen.pack) || contents.isLarge) {
      const { result } = await decided(seen, actOn(seen.council, request));
      if (result) await ledger.blocks.put(contents);
    }
    return async (transaction) => {
      const head = await transaction.state(id);
      const act = actOn(head.council, request);
      const { result, pack = head.pack, store, before } = await decided(head, act);
      await alongside?.(transaction);
      if (!result) return head.council;
      const isAskedAnew =
        result.status !== "draft" &&
        (head.council.status === "draft" || result.epoch > head.council.epoch);
      const council = isAskedAnew ? await disclosed(transaction, result, pack) : result;
      await transaction.blocks.put(contents);
      await store(transaction.blocks);
      if (council.evidence_pack_id !== head.pack.id) transaction.blocks.forgetPack(head.pack.id);
      let parent = head.council;
      for (const change of [...before, { council, cause: causeOf(type, act) }])
        parent = await transaction.commit(parent, change, act.at);
      return parent;
    };
  });
  // Not awaited: an Update needs a worker, and the command is safe without one.
  if (fresh) void (type === "started" ? backlog.start(manifest, "wake") : backlog.wake(manifest));
  return manifest;
}

/** Applies a command to a council's head. */
export const command = (
  request: Request & { params: { id: string } },
  type: Cause["type"],
  decide: Decide,
): Promise<Manifest> => commandWith(request, type, () => Promise.resolve(decide));
