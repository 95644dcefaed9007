// One real Temporal server for the whole run. Each service under test has a task queue of its own.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { obtainTemporal } from "../../service/embedded/program.ts";
import { startTemporal } from "../../service/embedded/temporal.ts";
import { readSettings } from "../../service/settings.ts";

export default async function setUp({ provide }) {
  const scratch = mkdtempSync(join(tmpdir(), "council-test-"));
  const { cacheDir } = readSettings({ COUNCIL_CACHE_DIR: process.env.COUNCIL_CACHE_DIR });
  // This server spends memory to save time. Those that tests start keep the product's setting.
  process.env.GOGC = "400";
  const temporal = await startTemporal(await obtainTemporal(cacheDir), scratch, "default");
  delete process.env.GOGC;
  provide("temporalAddress", temporal.address);
  provide("scratch", scratch);
  provide("cacheDir", cacheDir);
  return async () => {
    await temporal.stop();
    rmSync(scratch, { recursive: true, force: true });
  };
}
