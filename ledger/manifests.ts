// A manifest as the rules see it, and as blocks.
import type { z } from "zod";
import { formatOf } from "../core/engine/versions.ts";
import type { ManifestBlock } from "../core/record/blocks.ts";
import type { Submission } from "../core/record/call.ts";
import type { Manifest } from "../core/record/council.ts";
import type { Format } from "../core/record/format.ts";
import type { Gaps } from "../core/record/gaps.ts";
import { approvalStandIn, STAND_INS, submissionStandIn } from "../core/record/stand-ins.ts";
import type { BlockReader } from "./block-reader.ts";
import { NewerBlock, type Batch } from "./blocks.ts";
import { anyManifest, newerFormatOf } from "./formats.ts";

const entriesOf = <Schemas extends object>(schemas: Schemas) =>
  Object.entries(schemas) as [name: keyof Schemas, schema: z.ZodType<object>][];

const sourcesOf = ({ brief, panel, previous_verdict }: ManifestBlock): Manifest["sources"] => ({
  brief,
  panel,
  previous_verdict,
});

const ids = (submissions: Submission[]): string[] => submissions.map(({ id }) => id);

type Unwritten = Omit<Manifest, "manifest_id" | "sources">;

export function writeManifest(batch: Batch, unwritten: Unwritten): Manifest {
  // A council that came from a manifest still carries that manifest's own id and sources.
  const { manifest_id: _id, sources: _sources, ...manifest } = unwritten as Manifest;
  const { fields, lists } = formatOf(manifest).blocks;
  const links = [
    ...entriesOf(fields).map(([name, schema]) => [
      name,
      manifest[name] && batch.node(schema, manifest[name]),
    ]),
    ...entriesOf(lists).map(([name, schema]) => [
      name,
      manifest[name].map((one) => batch.node(schema, one)),
    ]),
  ];
  const block: ManifestBlock = {
    ...manifest,
    rounds: manifest.rounds.map((round) => ({ ...round, submissions: ids(round.submissions) })),
    controller_turns: ids(manifest.controller_turns),
    checks: ids(manifest.checks),
    readings: ids(manifest.readings),
    ...Object.fromEntries(links),
  };
  return { ...manifest, manifest_id: batch.node(anyManifest, block), sources: sourcesOf(block) };
}

export async function readSubmission(
  store: BlockReader,
  { blocks }: Format,
  id: string,
  epoch = 0,
): Promise<Submission> {
  if (store.gaps?.has(id)) return store.gaps.standIn(submissionStandIn(id, epoch), "id");
  return { ...(await store.node(blocks.submission, id)), id };
}

/** A block that a manifest links under this name. A withheld approval is filled in afterwards. */
async function readField(
  store: BlockReader,
  name: string,
  schema: z.ZodType<object>,
  cid: string,
): Promise<object | null> {
  const standIn = (STAND_INS as Record<string, object>)[name];
  if (!store.gaps?.has(cid)) return store.node(schema, cid);
  if (name === "approvals") return null;
  return standIn ? store.gaps.standIn({ ...standIn }) : store.node(schema, cid);
}

async function withGaps(
  store: BlockReader,
  gaps: Gaps,
  manifest: Manifest,
  { approvals: cids }: ManifestBlock,
): Promise<Manifest> {
  const { parent_manifest_id: id } = manifest;
  if (!cids.some((cid) => gaps.has(cid))) return { ...manifest, gaps };
  const [before, linked] = id
    ? [(await readManifest(store, id)).approvals, (await readManifestBlock(store, id)).approvals]
    : [[], []];
  const approvals = cids.map((cid, at) => {
    const known = gaps.has(cid) ? cid === linked[at] && before[at] : manifest.approvals[at];
    return known || gaps.standIn(approvalStandIn(before[at], at + 1, manifest));
  });
  return { ...manifest, gaps, approvals };
}

/** Leaves out the turns, which are most of a manifest. A vote's rounds stay, since its stamp (attempt 2 of 3) is made from them. */
const abridged = (block: ManifestBlock): ManifestBlock => ({
  ...block,
  rounds: block.rounds.filter((round) => round.attempt !== null),
  controller_turns: [],
  checks: [],
  readings: [],
});

async function readManifestBlock(store: BlockReader, id: string): Promise<ManifestBlock> {
  try {
    return await store.node(anyManifest, id);
  } catch (error) {
    const newer = await newerFormatOf("manifest", (cid) => store.find(cid), id);
    throw newer ? new NewerBlock(id, newer) : error;
  }
}

export const readManifest = (
  store: BlockReader,
  id: string,
  form: "whole" | "abridged" = "whole",
): Promise<Manifest> =>
  store.cached("blocks", `${form} manifest ${id}`, async () => {
    const stored = await readManifestBlock(store, id);
    const format = formatOf(stored);
    const { fields, lists } = format.blocks;
    const block = form === "whole" ? stored : abridged(stored);
    const submissions = (cids: string[], epoch?: number): Promise<Submission[]> =>
      Promise.all(cids.map((cid) => readSubmission(store, format, cid, epoch)));
    const expanded = await Promise.all([
      ...entriesOf(fields).map(async ([name, schema]) => [
        name,
        block[name] && (await readField(store, name, schema, block[name])),
      ]),
      ...entriesOf(lists).map(async ([name, schema]) => [
        name,
        await Promise.all(block[name].map((cid) => readField(store, name, schema, cid))),
      ]),
    ]);
    const rounds = await Promise.all(
      block.rounds.map(async (round) => ({
        ...round,
        submissions: await submissions(round.submissions, round.epoch),
      })),
    );
    const manifest: Manifest = {
      ...block,
      rounds,
      controller_turns: await submissions(block.controller_turns),
      checks: await submissions(block.checks),
      readings: await submissions(block.readings),
      manifest_id: id,
      sources: sourcesOf(block),
      ...Object.fromEntries(expanded),
    };
    return [store.gaps ? await withGaps(store, store.gaps, manifest, block) : manifest, 20_000];
  });

/** Oldest first. */
export async function readChain(store: BlockReader, head: string): Promise<Manifest[]> {
  const chain: Manifest[] = [];
  for (let id: string | null = head; id !== null;) {
    const manifest: Manifest = await readManifest(store, id);
    chain.push(manifest);
    id = manifest.parent_manifest_id;
  }
  return chain.reverse();
}
