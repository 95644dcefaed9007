// The log's entries, and its checkpoints as C2SP signed notes, with their witnesses' cosignatures.
import {
  didOfPublic,
  isSignatureOf,
  publicBytesOf,
  signatureOf,
  type SigningKey,
} from "../receipts.ts";
import { sha256 } from "./merkle.ts";

export interface Entry {
  /** For a purge, the rest is that of the council's last receipt. For a restart, `cid` is the origin that was given up. */
  kind: "receipt" | "annex" | "purge" | "restart";
  council_id: string;
  number: number;
  /** Its block holds a signature, so nobody can guess a leaf from its hash. */
  cid: string;
}

export const ENTRY_FORMAT = "council-log/1";

export const entryText = ({ kind, council_id, number, cid }: Entry): string =>
  [ENTRY_FORMAT, kind, council_id, number, cid].join(" ");

export function entryIn(text: string): Entry {
  const [, kind, council_id = "", number, cid = ""] = text.split(" ");
  return { kind: kind as Entry["kind"], council_id, number: Number(number), cid };
}

export interface Checkpoint {
  origin: string;
  size: number;
  root: Buffer;
  /** What is signed, cosigned and stamped. */
  text: string;
  signatures: { name: string; bytes: Buffer }[];
}

const NOTE = /^((\S+)\n(0|[1-9]\d{0,14})\n([A-Za-z\d+/]{43}=)\n)\n((?:— \S+ [A-Za-z\d+/=]+\n)+)$/;

/** Null for what is no checkpoint. */
export function checkpointIn(note: string): Checkpoint | null {
  const [, text, origin = "", size, root = "", lines = ""] = NOTE.exec(note) ?? [];
  if (text === undefined) return null;
  const signatures = [...lines.matchAll(/— (\S+) (\S+)/g)].map(([, name = "", bytes = ""]) => ({
    name,
    bytes: Buffer.from(bytes, "base64"),
  }));
  return { origin, size: Number(size), root: Buffer.from(root, "base64"), text, signatures };
}

const [ED25519, COSIGNATURE] = [1, 4];

export interface NamedKey {
  name: string;
  did: string;
}

const typed = (type: number, did: string): Buffer =>
  Buffer.concat([Uint8Array.of(type), publicBytesOf(did) ?? Buffer.alloc(0)]);

const keyIdOf = ({ name, did }: NamedKey, type: number): Buffer =>
  sha256(`${name}\n`, typed(type, did)).subarray(0, 4);

/** The log's key, as a witness is given it. */
export const verifierKeyOf = (key: NamedKey): string =>
  [
    key.name,
    keyIdOf(key, ED25519).toString("hex"),
    typed(ED25519, key.did).toString("base64"),
  ].join("+");

/** Null for what is no Ed25519 verifier key. */
export function namedKeyIn(text: string): NamedKey | null {
  const [, name, id, encoded = ""] =
    /^([^\s+]+)\+([\da-f]{8})\+([A-Za-z\d+/]{44})$/.exec(text) ?? [];
  const bytes = Buffer.from(encoded, "base64");
  const [type = 0] = bytes;
  if (name === undefined || ![ED25519, COSIGNATURE].includes(type)) return null;
  const key = { name, did: didOfPublic(bytes.subarray(1)) };
  return keyIdOf(key, type).toString("hex") === id ? key : null;
}

export function signedNote(origin: string, size: number, root: Buffer, key: SigningKey): string {
  const text = `${origin}\n${size}\n${root.toString("base64")}\n`;
  const { signature } = signatureOf(Buffer.from(text), key);
  const bytes = Buffer.concat([keyIdOf({ name: origin, did: key.did }, ED25519), signature]);
  return `${text}\n— ${origin} ${bytes.toString("base64")}\n`;
}

/** What follows the key's id, in each line of that key. */
const linesOf = ({ signatures }: Checkpoint, key: NamedKey, type: number): Buffer[] =>
  signatures.flatMap(({ name, bytes }) =>
    name === key.name && keyIdOf(key, type).equals(bytes.subarray(0, 4)) ? bytes.subarray(4) : [],
  );

export const isSignedBy = (checkpoint: Checkpoint, did: string): boolean =>
  linesOf(checkpoint, { name: checkpoint.origin, did }, ED25519).some(
    (signature) =>
      signature.length === 64 &&
      isSignatureOf({ key: did, signature }, Buffer.from(checkpoint.text)),
  );

/** When the witness says that it saw the checkpoint, to the end of that second. Null if it has not cosigned it. */
export function cosignedAt(checkpoint: Checkpoint, witness: NamedKey): number | null {
  for (const bytes of linesOf(checkpoint, witness, COSIGNATURE).filter(
    ({ length }) => length === 72,
  )) {
    const seconds = bytes.readUInt32BE(0) * 2 ** 32 + bytes.readUInt32BE(4);
    const message = Buffer.from(`cosignature/v1\ntime ${seconds}\n${checkpoint.text}`);
    if (
      seconds < 1e11 &&
      isSignatureOf({ key: witness.did, signature: bytes.subarray(8) }, message)
    )
      return (seconds + 1) * 1000;
  }
  return null;
}
