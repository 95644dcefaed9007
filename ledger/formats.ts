// Tells a block's format from the name in it, before any schema is put to it.
import * as dagCbor from "@ipld/dag-cbor";
import { z } from "zod";
import { link } from "../core/base/link.ts";
import { FORMATS } from "../core/engine/versions.ts";
import { BARE_ROOT, type Blocks } from "../core/record/blocks.ts";
import type { BlockSource } from "./block-reader.ts";
import { isRaw } from "./blocks.ts";

function inAnyFormat<Kind extends "root" | "manifest">(kind: Kind): Blocks[Kind] {
  const schemas = FORMATS.map(({ blocks }) => blocks[kind]);
  return z.discriminatedUnion("format", schemas as never) as z.ZodType as Blocks[Kind];
}

export const [anyRoot, anyManifest] = [inAnyFormat("root"), inAnyFormat("manifest")];

/** What the root of every later format keeps. */
export const anyLaterRoot = z
  .object({ head: link, receipts: z.array(link) })
  .transform((root) => ({ ...BARE_ROOT, ...root }));

const named = z.object({ format: z.string() });

/** Null if the block is missing or damaged, or names none. */
export async function formatNamedIn(source: BlockSource, cid: string): Promise<string | null> {
  const bytes = isRaw(cid) ? null : await source(cid);
  try {
    return bytes && named.parse(dagCbor.decode(bytes)).format;
  } catch {
    return null;
  }
}

const NEWEST = { bundle: FORMATS.length, manifest: FORMATS.length, receipt: 1 };

/** The name of the block's format, if only a later release can know it. */
export async function newerFormatOf(
  kind: keyof typeof NEWEST,
  source: BlockSource,
  cid: string,
): Promise<string | null> {
  const name = await formatNamedIn(source, cid);
  const version = new RegExp(`^council-${kind}/([1-9]\\d{0,8})$`).exec(name ?? "")?.[1];
  return Number(version) > NEWEST[kind] ? name : null;
}
