// Every block of a council that holds words, with whose they are.
import type { z } from "zod";
import { stringsIn } from "../../core/base/text.ts";
import { formatOf } from "../../core/engine/versions.ts";
import {
  itemBlock,
  packBlock,
  type CallBlock,
  type ManifestBlock,
} from "../../core/record/blocks.ts";
import type { Format } from "../../core/record/format.ts";
import type { BlockReader } from "../block-reader.ts";
import { anyManifest } from "../formats.ts";
import { chunkListSchema, isRaw } from "../blocks.ts";

/** `contents` stand for its original and its text, and are the same whether or not it is sealed. */
export type ItemBlock = z.infer<typeof itemBlock> & { contents: string[] };

export async function itemAt(store: BlockReader, cid: string): Promise<ItemBlock> {
  const item = await store.node(itemBlock, cid);
  const chunksOf = async (link: string): Promise<string> =>
    isRaw(link) || store.gaps?.has(link)
      ? link
      : (await store.node(chunkListSchema, link)).chunks.join();
  return { ...item, contents: await Promise.all([item.original, item.text].map(chunksOf)) };
}

export interface Holder {
  /** What it is, for people. */
  kind: string;
  /** `evidence` is a prompt's copy of it, and `fixed` is what no bundle can be without. */
  by: "person" | "model" | "evidence" | "fixed";
  text: string;
  /** The first revision that has it. */
  revision: number;
  /** The blocks that it cannot stay without. */
  needs: string[];
  /** It is the wording of a task, so a model that repeats it tells nothing. */
  isTask?: boolean;
}

export interface Survey {
  /** By CID, as are the others. Each item of every revision. */
  items: Map<string, ItemBlock>;
  holders: Map<string, Holder>;
  /** The items of the pack that each call was made on, and the revision that it was made under. */
  calls: Map<string, { items: string[]; revision: number }>;
}

const FIELDS: [name: keyof ManifestBlock, kind: string, by: Holder["by"]][] = [
  ["cause", "note", "fixed"],
  ["earlier_councils", "list of earlier councils", "fixed"],
  ["brief", "brief", "person"],
  ["setup", "set-up", "person"],
  ["previous_verdict", "earlier verdict", "person"],
  ["acts", "comment", "person"],
  ["answers", "answer", "person"],
  ["panel", "panel", "model"],
  ["blocker", "stop's message", "model"],
  ["skips", "stop's message", "model"],
  ["approvals", "proposal", "model"],
  ["ruling", "ruling", "model"],
  ["dissent", "dissent", "model"],
];

/** No run of words goes from one field into the next. */
const joined = (value: unknown): string => stringsIn(value).join(" ¶ 0 ");

async function chainOf(store: BlockReader, head: string): Promise<ManifestBlock[]> {
  const chain: ManifestBlock[] = [];
  for (let id: string | null = head; id !== null; id = chain[0]?.parent_manifest_id ?? null)
    chain.unshift(await store.node(anyManifest, id));
  return chain;
}

/** It passes over what has been erased. */
export async function survey(store: BlockReader, head: string): Promise<Survey> {
  const { items, holders, calls }: Survey = {
    items: new Map(),
    holders: new Map(),
    calls: new Map(),
  };
  async function note(
    cid: string,
    holder: Omit<Holder, "text">,
    text: () => Promise<string>,
  ): Promise<void> {
    if (!holders.has(cid) && !store.gaps?.has(cid))
      holders.set(cid, { ...holder, text: await text() });
  }
  const textOf = (cid: string) => async (): Promise<string> => (await store.bytes(cid)).toString();
  const itemsOf = async (pack: string): Promise<string[]> =>
    (await store.node(packBlock, pack)).items;

  async function noteRequest({ blocks }: Format, { request, revision }: CallBlock): Promise<void> {
    const { parts, schema, envelope } = await store.node(blocks.request, request);
    for (const { kind, source, text } of parts) {
      const isEvidence = kind === "evidence" || kind === "look_up";
      const isQuoted =
        kind === "submission" || kind === "repair" || (kind === "instruction" && source !== null);
      const holder = {
        kind: "part of a prompt",
        by: isEvidence ? "evidence" : isQuoted ? "model" : "person",
        revision,
        needs: source ? [source] : [],
        isTask: kind === "instruction" && !isQuoted,
      } as const;
      // A copy of one item goes or stays with that item, whatever it says.
      await note(
        text,
        { ...holder, needs: [...holder.needs] },
        isEvidence && items.has(source ?? "") ? () => Promise.resolve("") : textOf(text),
      );
    }
    for (const cid of envelope ? [schema, envelope] : [schema])
      await note(cid, { kind: "schema", by: "person", revision, needs: [] }, textOf(cid));
  }

  async function noteCall(format: Format, cid: string): Promise<void> {
    const call = await store.node(format.blocks.call, cid);
    const { submission, revision, reply, problems, look_ups } = call;
    calls.set(cid, { items: await itemsOf(call.evidence_pack_id), revision });
    await noteRequest(format, call);
    const asked = (all: CallBlock["look_ups"]): string[] => all.map(({ input }) => input);
    // It is first on record in the revision after the one that it was made under.
    const written = { by: "model", revision: revision + 1 } as const;
    await note(cid, { ...written, kind: "call", needs: submission ? [submission] : [] }, () =>
      Promise.resolve(joined([reply?.text, problems, asked(look_ups)])),
    );
    if (!submission) return;
    await note(submission, { ...written, kind: "submission", needs: [cid] }, async () => {
      const own = await store.node(format.blocks.submission, submission);
      return joined([own.reply, own.derived, own.warnings, asked(own.look_ups)]);
    });
  }

  for (const manifest of await chainOf(store, head)) {
    const [format, { revision }] = [formatOf(manifest), manifest];
    const schemas: Record<string, z.ZodType<object>> = {
      ...format.blocks.fields,
      ...format.blocks.lists,
    };
    for (const cid of await itemsOf(manifest.evidence_pack_id))
      if (!items.has(cid)) items.set(cid, await itemAt(store, cid));
    for (const [name, kind, by] of FIELDS)
      for (const cid of stringsIn(manifest[name]))
        await note(cid, { kind, by, revision, needs: [] }, async () =>
          joined(await store.node(schemas[name] as z.ZodType<object>, cid)),
        );
    for (const cid of manifest.calls) if (!store.gaps?.has(cid)) await noteCall(format, cid);
  }
  return { items, holders, calls };
}
