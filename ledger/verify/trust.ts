// What an auditor brings from outside the record.
import { CID } from "multiformats/cid";
import { z } from "zod";
import { publicKeyOf } from "../receipts.ts";

export interface Trust {
  keys: string[];
  head?: string;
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
