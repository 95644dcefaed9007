// Every release's histories replay, its store opens and its bundles verify.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "@temporalio/worker";
import { expect, test } from "vitest";
import { built } from "../../core/base/built.ts";
import { installRuntime } from "../../worker/worker.ts";
import { council as run } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { BUNDLES, expectOpensWhole, RELEASES, unpacked } from "../support/released.ts";

test.each(RELEASES)(
  "release %s: the history of each protocol and each resting state replays",
  async (release) => {
    installRuntime({ error() {} });
    const workflowBundle = { codePath: built("workflow-bundle.js") };
    const histories = Object.entries(JSON.parse(unpacked("histories.json", release))).map(
      ([workflowId, history]) => ({ workflowId, history }),
    );
    const results = {};
    for await (const { workflowId, error } of Worker.runReplayHistories(
      // In debug mode the SDK hooks every promise of this process, and so slows each later test.
      { workflowBundle, debugMode: false },
      histories,
    ))
      results[workflowId] = error?.message ?? "replays";
    const { heads } = JSON.parse(unpacked("heads.json", release));
    const names = [...Object.keys(heads), ...(release === "1" ? [] : ["review"])];
    expect(results).toEqual(Object.fromEntries(names.map((name) => [name, "replays"])));
  },
);

test.each(RELEASES)(
  "release %s: the store opens whole, and each of its councils goes on with nothing paid twice",
  (release) => expectOpensWhole({ release }),
);

const bundles = RELEASES.flatMap((release) =>
  (release === "1" ? ["council.car"] : Object.keys(BUNDLES)).map((name) => [release, name]),
);

test.each(bundles)("release %s: %s verifies", async (release, name) => {
  const file = join(scratchFolder(), name);
  writeFileSync(file, unpacked(name, release));
  const { did, heads } = JSON.parse(unpacked("heads.json", release));
  const { of, exit = 0 } = BUNDLES[name];
  const { code } = await run(["verify", file, "--key", did, "--head", heads[of].manifest_id]).ended;
  expect(code).toBe(exit);
});
