import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as dagCbor from "@ipld/dag-cbor";
import { CID } from "multiformats/cid";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Batch, matches } from "../../ledger/blocks.ts";
import { carHeader, sectionHead } from "../../ledger/bundle.ts";
import { checkBlock } from "../../ledger/verify/blocks.ts";
import { openBundle, verifyFile } from "../../ledger/bundle-file.ts";
import { blindDamage } from "../support/damage.ts";
import { hasPublicData, publicFile, publicPath, scratchFolder } from "../support/files.ts";
import { makeVectors, readVectors, trustOf, vectorFile } from "../support/vectors.ts";

if (process.env.MAKE_VECTORS) await makeVectors((await import("../support/service.ts")).useService);

const vectors = readVectors();

test.each(vectors)("$file is $verdict $findings", async ({ file, verdict, findings, ...trust }) => {
  const result = await verifyFile(vectorFile(file), trustOf(trust));
  expect([result.verdict, [...new Set(result.findings.map(({ finding }) => finding))]]).toEqual([
    verdict,
    findings,
  ]);
});

test.each(["manifest", "receipt", "bundle"])(
  "a newer %s is unchecked, with advice",
  async (kind) => {
    const { file, keys } = vectors.find((one) => one.file.endsWith(`newer-${kind}.car`));
    expect((await verifyFile(vectorFile(file), { keys })).unchecked).toEqual([
      expect.stringMatching(`council-${kind}/99.*unchecked.*Upgrade`),
    ]);
  },
);

test("no blind damage passes, and none throws", async () => {
  const file = join(scratchFolder(), "damaged.car");
  const verdicts = new Set();
  for (const bytes of blindDamage(readFileSync(vectorFile("2/vote.car")), 400)) {
    writeFileSync(file, bytes);
    verdicts.add((await verifyFile(file, { keys: [] })).verdict);
  }
  expect([...verdicts]).toEqual(["faulty"]);
});

describe.skipIf(!hasPublicData)("the published vectors", () => {
  const fromJson = (_, value) =>
    value?.$link
      ? CID.parse(value.$link)
      : value?.$bytes
        ? new Uint8Array(Buffer.from(value.$bytes, "base64"))
        : value;

  test("of DAG-CBOR give their bytes and CIDs", () => {
    const published = JSON.parse(publicFile("vectors/atproto-data-model.json"), fromJson);
    expect(published.length).toBeGreaterThan(2);
    for (const { json, cbor_base64, cid } of published) {
      const batch = new Batch();
      expect(batch.node(z.unknown(), json)).toBe(cid);
      expect(Buffer.from(batch.blocks.get(cid))).toEqual(Buffer.from(cbor_base64, "base64"));
      expect(checkBlock(cid, batch.blocks.get(cid))[0]).toEqual([]);
    }
  });

  test("of CAR give their CIDs and their framing", async () => {
    const { header, blocks } = JSON.parse(publicFile("vectors/carv1-basic.json"));
    const car = readFileSync(publicPath("vectors/carv1-basic.car"));
    for (const { cid, offset, blockOffset, blockLength } of blocks) {
      expect(sectionHead(cid["/"], blockLength)).toEqual(car.subarray(offset, blockOffset));
      // Its other blocks are DAG-PB under CIDv0, which no bundle has.
      expect(matches(cid["/"], car.subarray(blockOffset, blockOffset + blockLength))).toBe(
        cid["/"].startsWith("baf"),
      );
    }

    // It has two roots, so it is no bundle. With one, the reader finds each block where it is said to be.
    await expect(openBundle(publicPath("vectors/carv1-basic.car"))).rejects.toThrow(
      "exactly one root",
    );
    const file = join(scratchFolder(), "one-root.car");
    writeFileSync(
      file,
      Buffer.concat([carHeader(header.roots[0]["/"]), car.subarray(blocks[0].offset)]),
    );
    const bundle = await openBundle(file);
    expect(dagCbor.decode(await bundle.source(bundle.root)).name).toBe(blocks[0].content.name);
    bundle.close();
  });
});
