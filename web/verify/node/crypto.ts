// As much of node:crypto as the verifier uses. The browser's own is asynchronous, and is absent on plain HTTP.
import { ed25519 } from "@noble/curves/ed25519.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { base64url } from "multiformats/bases/base64";

interface Hash {
  update: (part: Uint8Array | string) => Hash;
  digest: () => Buffer;
}

/** Only SHA-256 is ever asked for. */
export function createHash(): Hash {
  const inner = sha256.create();
  const hash: Hash = {
    update: (part) => inner.update(typeof part === "string" ? Buffer.from(part) : part) && hash,
    digest: () => Buffer.from(inner.digest()),
  };
  return hash;
}

export const createPublicKey = ({ key }: { key: { x: string } }): Uint8Array =>
  base64url.baseDecode(key.x);

export const verify = (
  _: null,
  bytes: Uint8Array,
  key: Uint8Array,
  signature: Uint8Array,
): boolean => signature.length === 64 && ed25519.verify(signature, bytes, key, { zip215: false });

export function sign(): never {
  throw new Error("A browser has no signing key.");
}
