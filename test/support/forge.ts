// Rewrites a bundle as someone with the signing key could. It shares no code with the product's own writer.
import { createHash, createPublicKey, sign } from "node:crypto";
import { CarBufferReader } from "@ipld/car/buffer-reader";
import * as CarBufferWriter from "@ipld/car/buffer-writer";
import * as dagCbor from "@ipld/dag-cbor";
import { base58btc } from "multiformats/bases/base58";
import { CID } from "multiformats/cid";
import * as Digest from "multiformats/hashes/digest";

const [RAW, CBOR] = [0x55, 0x71];

export function readCar(bytes) {
  const car = CarBufferReader.fromBytes(bytes);
  return { root: car.getRoots()[0], blocks: car.blocks() };
}

export function writeCar({ root, blocks }) {
  const room = blocks.reduce((sum, block) => sum + CarBufferWriter.blockLength(block), 200);
  const writer = CarBufferWriter.createWriter(new ArrayBuffer(room), { roots: [root] });
  for (const block of blocks) writer.write(block);
  return Buffer.from(writer.close());
}

export const cidOf = (code, bytes) =>
  CID.createV1(code, Digest.create(0x12, createHash("sha256").update(bytes).digest()));

function mapLinks(value, change) {
  if (value instanceof CID) return change(value);
  if (Array.isArray(value)) return value.map((entry) => mapLinks(entry, change));
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, mapLinks(inner, change)]),
  );
}

/** A field that only one kind of block has. */
const KINDS = Object.entries({
  receipts: "root",
  parent: "entry",
  all_written: "statement",
  checkpoint: "proof",
  signature: "receipt",
  parent_manifest_id: "manifest",
  reserved: "call",
  parts: "request",
  derived: "submission",
  proposal: "approval",
  decision: "ruling",
  spans: "page",
  chunks: "chunks",
  original: "item",
  question: "brief",
  personas: "panel",
});

export function signed({ key: _key, signature: _signature, ...subject }, secret) {
  const { x } = createPublicKey(secret).export({ format: "jwk" });
  const key = `did:key:${base58btc.encode(Buffer.from([0xed, 1, ...Buffer.from(x, "base64url")]))}`;
  return { ...subject, key, signature: sign(null, dagCbor.encode(subject), secret) };
}

/**
 * `edits` has a function for any kind of block, which changes it in place or gives other bytes for it.
 * Every link above is then mended, and each receipt and entry of the annex signed again before its own edit.
 * A proof of what is no longer there is dropped.
 */
export function forge(bundle, secret, edits) {
  const car = readCar(bundle);
  const store = new Map(car.blocks.map(({ cid, bytes }) => [String(cid), bytes]));
  const keep = (code, bytes) => {
    store.set(String(cidOf(code, bytes)), bytes);
    return cidOf(code, bytes);
  };
  const tools = {
    get: (cid) => dagCbor.decode(store.get(String(cid))),
    read: (cid) => Buffer.from(store.get(String(cid))).toString(),
    put: (value) => keep(CBOR, dagCbor.encode(value)),
    text: (text) => keep(RAW, Buffer.from(text)),
    sign: (receipt) => signed(receipt, secret),
  };

  const done = new Map();
  function rewritten(cid) {
    if (cid.code === RAW || !store.has(String(cid))) return cid;
    if (done.has(String(cid))) return done.get(String(cid));
    let value = mapLinks(tools.get(cid), rewritten);
    const kind = KINDS.find(([field]) => field in value)?.[1];
    if (["receipt", "entry", "statement"].includes(kind)) value = tools.sign(value);
    const bytes = edits[kind]?.(value, tools);
    if (kind === "root" && value.proofs) {
      const last = [value.receipts.at(-1), value.annex.at(-1)].map(String);
      value.proofs = value.proofs.filter((proof) => last.includes(tools.get(proof).of));
    }
    done.set(String(cid), bytes instanceof Uint8Array ? keep(CBOR, bytes) : tools.put(value));
    return done.get(String(cid));
  }
  const root = rewritten(car.root);

  const { withheld = [] } = tools.get(root);
  const gaps = withheld.flatMap((statement) => tools.get(statement).blocks);
  const blocks = new Map();
  function collect(cid) {
    if (blocks.has(String(cid)) || !store.has(String(cid)) || gaps.includes(String(cid))) return;
    blocks.set(String(cid), { cid, bytes: store.get(String(cid)) });
    if (cid.code !== RAW) mapLinks(tools.get(cid), collect);
  }
  collect(root);
  return writeCar({ root, blocks: [...blocks.values()] });
}
