// A receipt is a signature over one revision's place in one council.
import { createPublicKey, sign, verify, type KeyObject } from "node:crypto";
import * as dagCbor from "@ipld/dag-cbor";
import { base58btc } from "multiformats/bases/base58";
import { base64url } from "multiformats/bases/base64";
import { CID } from "multiformats/cid";
import type { Receipt } from "../core/record/blocks.ts";

const DID = "did:key:";
/** The multicodec of an Ed25519 public key. */
const ED25519 = Buffer.from([0xed, 0x01]);

export const didOfPublic = (bytes: Uint8Array): string =>
  DID + base58btc.encode(Buffer.concat([ED25519, bytes]));

export const didOf = (key: KeyObject): string =>
  didOfPublic(Buffer.from(createPublicKey(key).export({ format: "jwk" }).x ?? "", "base64url"));

/** Null for what is no Ed25519 did:key. */
export function publicBytesOf(did: string): Buffer | null {
  if (!/^did:key:z[1-9A-HJ-NP-Za-km-z]{47}$/.test(did)) return null;
  const bytes = Buffer.from(base58btc.decode(did.slice(DID.length)));
  return bytes.length === 34 && ED25519.equals(bytes.subarray(0, 2)) ? bytes.subarray(2) : null;
}

export function publicKeyOf(did: string): KeyObject | null {
  const bytes = publicBytesOf(did);
  return (
    bytes &&
    createPublicKey({
      format: "jwk",
      key: { kty: "OKP", crv: "Ed25519", x: base64url.baseEncode(bytes) },
    })
  );
}

type Subject = Pick<Receipt, "council_id" | "revision" | "manifest_id">;

const format = "council-receipt/1";

const signedBytes = ({ council_id, revision, manifest_id }: Subject): Uint8Array =>
  dagCbor.encode({ format, council_id, revision, manifest_id: CID.parse(manifest_id) });

export interface SigningKey {
  did: string;
  secret: KeyObject;
}

type Signature = Pick<Receipt, "key" | "signature">;

export const signatureOf = (bytes: Uint8Array, { did, secret }: SigningKey): Signature => ({
  key: did,
  signature: new Uint8Array(sign(null, bytes, secret)),
});

export function isSignatureOf({ key: did, signature }: Signature, bytes: Uint8Array): boolean {
  const key = publicKeyOf(did);
  return key !== null && verify(null, bytes, key, signature);
}

export function receiptFor(subject: Subject, key: SigningKey): Receipt {
  const { council_id, revision, manifest_id } = subject;
  return { format, council_id, revision, manifest_id, ...signatureOf(signedBytes(subject), key) };
}

export const isGenuine = (receipt: Receipt): boolean =>
  isSignatureOf(receipt, signedBytes(receipt));
