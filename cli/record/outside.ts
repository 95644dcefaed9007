// What an auditor brings to `council verify`, read from its flags and its files.
import { readFileSync } from "node:fs";
import type { z } from "zod";
import { textOf } from "../../core/base/decode.ts";
import { Failure, fileFailure } from "../../core/base/failure.ts";
import type { Kept } from "../../ledger/log/audit.ts";
import { checkpointIn, cosignedAt, ENTRY_FORMAT } from "../../ledger/log/notes.ts";
import { didSchema, headSchema, witnessSchema, type Trust } from "../../ledger/verify/trust.ts";
import type { Verifying } from "./commands.ts";

function checked<T>(flag: string, schema: z.ZodType<T>, value: string): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Failure(`${flag} ${error.issues[0]?.message}.`);
  return data;
}

function read(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw fileFailure(`read ${file}`, error);
  }
}

async function rootIn(file: string): Promise<string> {
  const [pem, { certificatesIn }] = [
    textOf(read(file)),
    await import("../../ledger/log/timestamps.ts"),
  ];
  try {
    certificatesIn(pem);
    return pem;
  } catch (error) {
    throw new Failure(`--timestamp-root ${file} cannot be used: ${(error as Error).message}.`);
  }
}

function handedOver(given: string): { id: string; bytes: Buffer } {
  const [, id, file = ""] = /^([\w-]+)=(.+)$/s.exec(given) ?? [];
  if (id === undefined)
    throw new Failure("--item must be an item's id and a file, as in E2=memo.pdf.");
  return { id, bytes: read(file) };
}

export async function trustOf({
  key = [],
  head,
  witness = [],
  timestampRoot = [],
  item = [],
  salt = [],
}: Verifying): Promise<Trust> {
  return {
    keys: key.map((did) => checked("--key", didSchema, did)),
    head: head === undefined ? undefined : checked("--head", headSchema, head),
    witnesses: witness.map((text) => checked("--witness", witnessSchema, text)),
    roots: await Promise.all(timestampRoot.map(rootIn)),
    items: item.map(handedOver),
    salts: salt.map((text) => text.trim()),
  };
}

/** A checkpoint as `council checkpoint` or a witness gave it, which each of the witnesses must have cosigned. */
export function keptIn(file: string, { witnesses = [] }: Trust): Kept {
  const lines = textOf(read(file))
    .trim()
    .split(/\r\n?|\n/);
  const isEntry = (line: string): boolean => line.startsWith(`${ENTRY_FORMAT} `);
  const checkpoint = checkpointIn(`${lines.filter((line) => !isEntry(line)).join("\n")}\n`);
  if (!checkpoint)
    throw new Failure(`${file} is not a checkpoint, as \`council checkpoint\` prints one.`);
  const absent = witnesses.find((witness) => cosignedAt(checkpoint, witness) === null);
  if (absent)
    throw new Failure(`The witness ${absent.name} has not cosigned the checkpoint in ${file}.`);
  return { checkpoint, entries: lines.filter(isEntry) };
}
