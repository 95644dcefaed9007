// What an auditor brings from outside the record.
import { CID } from "multiformats/cid";
import { z } from "zod";
import { namedKeyIn, type NamedKey } from "../log/notes.ts";
import { publicKeyOf } from "../receipts.ts";

export interface Trust {
  keys: string[];
  head?: string;
  /** Each must have cosigned a checkpoint that has the head. */
  witnesses?: NamedKey[];
  /** In PEM. Under each, an authority must have stamped such a checkpoint. */
  roots?: string[];
  /** Items that were handed over, each of which must be the one of its id; and the salts of any that are sealed. */
  items?: { id: string; bytes: Uint8Array }[];
  salts?: string[];
}

export const didSchema = z
  .string()
  .trim()
  .refine(
    (did) => publicKeyOf(did) !== null,
    "must be an Ed25519 did:key, which begins did:key:z6Mk",
  );

function isManifestId(text: string): boolean {
  try {
    return text.startsWith("bafyrei") && CID.parse(text).toString() === text;
  } catch {
    return false;
  }
}

export const headSchema = z
  .string()
  .trim()
  .refine(isManifestId, "must be a whole manifest_id, which begins bafyrei");

export const witnessSchema = z
  .string()
  .trim()
  .transform((text, { issues }) => {
    const key = namedKeyIn(text);
    if (!key)
      issues.push({
        code: "custom",
        input: text,
        message: "must be a witness's verifier key, as NAME+ID+KEY",
      });
    return key ?? z.NEVER;
  });
