// Holds core/released to the bytes that the first release wrote.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { formatOf } from "../../core/engine/versions.ts";
import { packParts, passageParts } from "../../core/protocols/shared/parts.ts";
import { Batch } from "../../ledger/blocks.ts";
import { bundleBytes } from "../../ledger/bundle.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { writeManifest } from "../../ledger/manifests.ts";
import { openStore, versionOf } from "../../ledger/sql/store.ts";
import { readHistory } from "../../ledger/verify/history.ts";
import { council } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { released, unpacked } from "../support/released.ts";
import { useService } from "../support/service.ts";
import { recordOf } from "../../ledger/export.ts";

const dataDir = scratchFolder();
writeFileSync(join(dataDir, "ledger.db"), unpacked("ledger.db"));
const ledger = await Ledger.open(join(dataDir, "ledger.db"));
afterAll(() => ledger.close());
const { did, heads } = JSON.parse(unpacked("heads.json"));
const { conveneIn, ledger: live } = await useService();

test("the released files are as they were released", () => {
  const digestOf = (name) =>
    createHash("sha256")
      .update(readFileSync(released(name)))
      .digest("hex");
  expect(
    Object.fromEntries(readdirSync(released("")).map((name) => [name, digestOf(name)])),
  ).toEqual({
    "council.car.gz": "21c7dd3f3d980c92ca7860445c2fdd45c299144196ea31426475e7096cdffa0a",
    "heads.json.gz": "51de6e62129184388dea771ab9763aa1e6b789fae6a4a4ea904b90751fa6753d",
    "histories.json.gz": "09c33319db56a46c1bcf1e4503e66ca5bfc45fd06ae8f4e3da9f6660420b0e5b",
    "ledger.db.gz": "a58a59d50cf5e4a5004ef0d8fb1d7f8897275dd12d9baf68eaa90fe7c5a94ae1",
  });
});

test.each(Object.entries(heads))(
  "%s is read and written back to the same bytes",
  async (_, head) => {
    const { revisions, calls, packs } = await readHistory(ledger.blocks, head.manifest_id);
    const { blocks, material } = formatOf(head);
    const rewritten = async (schema, cid) =>
      new Batch().node(schema, await ledger.blocks.node(schema, cid));
    for (const manifest of revisions)
      expect(writeManifest(new Batch(), manifest).manifest_id).toBe(manifest.manifest_id);
    for (const { id, request, submission, parts, shown, revision } of calls) {
      expect([await rewritten(blocks.call, id), await rewritten(blocks.request, request)]).toEqual([
        id,
        request,
      ]);
      expect(submission ? await rewritten(blocks.submission, submission.id) : undefined).toBe(
        submission?.id,
      );
      const { index, evidence_pack_id } = revisions[revision - 1];
      const evidence = { material, index, pack: packs.get(evidence_pack_id) };
      expect(parts.filter(({ kind }) => kind === "evidence")).toEqual([
        ...packParts(evidence),
        ...passageParts(evidence, shown),
      ]);
    }
  },
);

test("a released council is exported as the very file that its release gave", async () => {
  const record = await recordOf(ledger, heads["complete evidence"].council_id);
  expect((await buffer(bundleBytes(record))).equals(unpacked("council.car"))).toBe(true);
});

test("a released store is verified and backed up as it is, before any service upgrades it", async () => {
  const run = (...args) => council(args, { COUNCIL_DATA_DIR: dataDir }).ended;
  const file = join(scratchFolder(), "backup.db");
  expect(await run("verify", "--store", "--key", did)).toMatchObject({ code: 0 });
  expect(await run("backup", file)).toMatchObject({ code: 0 });
  const backup = await openStore(file);
  expect([await versionOf(ledger.engine), await versionOf(backup)]).toEqual([1, 1]);
  await backup.db.destroy();
});

test("a draft keeps its format through every edit", async () => {
  const draft = await conveneIn(1, { start: false });
  await draft.send("PATCH", "", { protocol: "vote", question: "Go?" });
  await draft.post("/evidence", { evidence: [{ text: "A later fact." }] });
  expect((await draft.revisions()).map(({ format }) => format)).toEqual(
    Array(3).fill("council-manifest/1"),
  );
});

test("calls that the release made during an upgrade, and did not count, are in the workspace's spend", async () => {
  const begun = await conveneIn(1, { budget: { max_model_calls: 2 } });
  const { council_id, status } = await begun.rest();
  const spending = live.engine.db.selectFrom("spending").select("tokens");
  await live.engine.db.deleteFrom("spending").where("council_id", "=", council_id).execute();
  await begun.post("/resume", { budget: { max_model_calls: 20 } });
  const ended = await begun.rest();
  expect([status, ended.status]).toEqual(["exhausted", "complete"]);
  expect(await spending.where("council_id", "=", council_id).execute()).toEqual([
    { tokens: ended.spend.tokens },
  ]);
});
