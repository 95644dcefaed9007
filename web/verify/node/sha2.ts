// In a browser, multiformats hashes asynchronously, which a protocol's replay cannot wait for.
import { sha256 as hash } from "@noble/hashes/sha2.js";

export const sha256 = { code: 0x12, digest: (bytes: Uint8Array) => ({ digest: hash(bytes) }) };
