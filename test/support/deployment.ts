// Council as processes of their own, over one data folder.
import { randomUUID } from "node:crypto";
import { inject } from "vitest";
import { clientOf } from "./client.ts";
import { MAIN, run } from "./command.ts";
import { scratchFolder } from "./files.ts";

/** The run's own Temporal, in place of an embedded one. */
export const sharedTemporal = () => ({
  TEMPORAL_ADDRESS: inject("temporalAddress"),
  COUNCIL_TASK_QUEUE: randomUUID(),
});

/** Its client asks the API that was started last. */
export function deployment(models, more = {}, main = MAIN) {
  const dataDir = scratchFolder();
  const env = {
    COUNCIL_DATA_DIR: dataDir,
    OPENAI_BASE_URL: models.url,
    COUNCIL_MODEL: "a",
    COUNCIL_MODEL_PRICE: "1,2",
    ...more,
  };
  let url;
  async function start(role = "serve", own = {}) {
    const process = run(main, [role], { ...env, ...own });
    const [, said] = await process.says(/ready(?: at (\S+)\n|\.)/);
    if (role !== "worker") url = said;
    return { ...process, url: said };
  }
  const command = (...args) => run(main, args, env).ended;
  return { ...clientOf(() => url, models), dataDir, env, start, command };
}
