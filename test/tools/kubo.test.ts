// Another implementation of the format reads a bundle. This needs kubo's `ipfs` on the PATH, and no network.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/files.ts";
import { readCar, writeCar } from "../support/forge.ts";
import { useService } from "../support/service.ts";

const { convene } = await useService();

/** Imports into an empty repository. Pinning the root makes kubo walk every link. */
function imported(bytes) {
  const folder = scratchFolder();
  const env = { ...process.env, IPFS_PATH: join(folder, "repo"), IPFS_TELEMETRY: "off" };
  const ipfs = (...args) =>
    execFileSync("ipfs", ["--offline", ...args], { env, stdio: "pipe", maxBuffer: 1e8 });
  ipfs("init", "--empty-repo", "--profile", "test");
  writeFileSync(join(folder, "council.car"), bytes);
  return {
    ipfs,
    said: ipfs("dag", "import", "--pin-roots", join(folder, "council.car")).toString(),
  };
}

test("kubo finds nothing missing in a bundle, and exports the same bytes", async () => {
  const text = Array.from(
    { length: 25_000 },
    (_, at) => `${at}. ${"A line of the log. ".repeat(6)}`,
  ).join("\n\n");
  const council = await convene({
    protocol: "vote",
    evidence: [{ text }],
    budget: { max_tokens: 1e8, max_cost_usd: null },
  });
  const head = await council.rest();
  const { bytes } = await council.send("GET", "/bundle");
  const { root, blocks } = readCar(bytes);

  const { ipfs, said } = imported(bytes);
  expect(said).toMatch(new RegExp(`Pinned root\\s+${String(root)}\\s+success`));
  expect(JSON.parse(ipfs("dag", "get", `${String(root)}/head`))).toMatchObject({
    status: "complete",
    revision: head.revision,
  });
  expect(ipfs("dag", "export", "--progress=false", String(root)).equals(bytes)).toBe(true);

  expect(() => imported(writeCar({ root, blocks: blocks.toSpliced(5, 1) }))).toThrow(
    /not found|could not find/,
  );
});
