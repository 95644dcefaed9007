// The Merkle tree of RFC 6962. Its nodes are kept by level, each the hash of a full subtree.
import { createHash } from "node:crypto";

export const sha256 = (...parts: (Uint8Array | string)[]): Buffer =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest();

export const leafHash = (entry: string): Buffer => sha256(Uint8Array.of(0), `${entry}\n`);

const nodeHash = (left: Uint8Array, right: Uint8Array): Buffer =>
  sha256(Uint8Array.of(1), left, right);

export interface Place {
  level: number;
  at: number;
}

export type Node = Place & { hash: Buffer };

/** From its first leaf, up to but not including its last. */
export type Range = [from: number, to: number];

/** The largest power of two that is less than a count. */
function split(count: number): number {
  let half = 1;
  while (half * 2 < count) half *= 2;
  return half;
}

/** The full subtrees that make up a range, from the left. */
export function placesOf([from, to]: Range): Place[] {
  if (from >= to) return [];
  const width = split(to - from + 1);
  return [{ level: Math.log2(width), at: from / width }, ...placesOf([from + width, to])];
}

export const hashOver = (subtrees: Buffer[]): Buffer =>
  subtrees.length > 0 ? subtrees.reduceRight((right, left) => nodeHash(left, right)) : sha256();

/** Adds a leaf to `edge`, which holds the full subtrees of the whole tree. Gives the nodes that are new. */
export function grow(edge: Node[], at: number, entry: string): Node[] {
  let node: Node = { level: 0, at, hash: leafHash(entry) };
  const made = [node];
  for (let left = edge.at(-1); left?.level === node.level; left = edge.at(-1)) {
    edge.pop();
    node = { level: node.level + 1, at: left.at / 2, hash: nodeHash(left.hash, node.hash) };
    made.push(node);
  }
  edge.push(node);
  return made;
}

/** The ranges whose hashes prove a leaf, from the leaf up. */
export function inclusion(index: number, [from, to]: Range): Range[] {
  if (to - from <= 1) return [];
  const middle = from + split(to - from);
  return index < middle
    ? [...inclusion(index, [from, middle]), [middle, to]]
    : [...inclusion(index, [middle, to]), [from, middle]];
}

/** The ranges whose hashes prove that a tree has only grown from its first `old` leaves. */
export function consistency(old: number, [from, to]: Range): Range[] {
  if (old === 0) return [];
  if (old === to) return from === 0 ? [] : [[from, to]];
  const middle = from + split(to - from);
  return old <= middle
    ? [...consistency(old, [from, middle]), [middle, to]]
    : [...consistency(old, [middle, to]), [from, middle]];
}

export function isIncluded(
  entry: string,
  index: number,
  path: Uint8Array[],
  { size, root }: { size: number; root: Buffer },
): boolean {
  const ranges = inclusion(index, [0, size]);
  if (index >= size || ranges.length !== path.length) return false;
  const top = path.reduce<Buffer>(
    (hash, sibling, at) =>
      (ranges[at]?.[0] ?? 0) > index ? nodeHash(hash, sibling) : nodeHash(sibling, hash),
    leafHash(entry),
  );
  return top.equals(root);
}
