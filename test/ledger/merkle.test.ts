import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { grow, hashOver, inclusion, isIncluded, placesOf } from "../../ledger/log/merkle.ts";

const hash = (...parts) =>
  createHash("sha256")
    .update(Buffer.concat(parts.map((part) => Buffer.from(part))))
    .digest();

/** Level by level, which is not how the product does it. */
function rootOf(entries) {
  let level = entries.map((entry) => hash([0], `${entry}\n`));
  while (level.length > 1)
    level = level.flatMap((node, at, all) =>
      at % 2 ? [] : [all[at + 1] ? hash([1], node, all[at + 1]) : node],
    );
  return level[0];
}

test("in every tree of up to 34 leaves, each leaf is proved at its own place and no other", () => {
  const [entries, edge, nodes] = [[], [], new Map()];
  const hashOf = (range) =>
    hashOver(placesOf(range).map(({ level, at }) => nodes.get(`${level} ${at}`)));
  for (let size = 1; size <= 34; size++) {
    entries.push(`entry ${size}`);
    for (const node of grow(edge, size - 1, entries.at(-1)))
      nodes.set(`${node.level} ${node.at}`, node.hash);
    const tree = { size, root: rootOf(entries) };
    expect(hashOf([0, size])).toEqual(tree.root);
    for (const [index, entry] of entries.entries()) {
      const path = inclusion(index, [0, size]).map(hashOf);
      expect(
        [index - 1, index, index + 1].filter((at) => at >= 0 && isIncluded(entry, at, path, tree)),
      ).toEqual([index]);
      expect(isIncluded("another", index, path, tree)).toBe(false);
    }
  }
});
