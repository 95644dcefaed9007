// Run by the build. A worker that loads a ready bundle starts seconds sooner than one that makes it.
import { writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";

const { code } = await bundleWorkflowCode({
  workflowsPath: fileURLToPath(new URL("../workflows/index.js", import.meta.url)),
  logger: new DefaultLogger("ERROR"),
});
await writeFile(new URL("../workflow-bundle.js", import.meta.url), code);
