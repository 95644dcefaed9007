import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { launch, MAIN, ROOT } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { useService } from "../support/service.ts";

const { variables, url, send } = await useService();

test("the tutorial's commands work as they are written", async () => {
  const [cwd, bin] = [scratchFolder(), scratchFolder()];
  cpSync(join(ROOT, "examples/job-queue"), cwd, { recursive: true });
  writeFileSync(join(bin, "council"), `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`);
  chmodSync(join(bin, "council"), 0o755);
  const env = { ...variables, COUNCIL_URL: url, PATH: bin + delimiter + process.env.PATH };
  const page = readFileSync(join(ROOT, "docs/tutorial.md"), "utf8").replaceAll("\\\n", "");

  const [ends, [{ did }]] = [[], (await send("GET", "/v1/keys")).body.items];
  let id = "";
  for (const line of page.match(/^council .*/gm)) {
    const filled = line.replace("3f2a", id).replace("did:key:z6Mk…", did);
    const { code, output } = await launch("sh", ["-c", filled], env, { cwd }).ended;
    id ||= /^Council (\w+)/.exec(output)[1];
    if (code !== 0) ends.push([line.split(" ")[1], code]);
  }
  expect(ends).toEqual([
    ["ask", 11],
    ["resume", 10],
  ]);
  expect((await send("GET", "/v1/councils")).body.items).toMatchObject([
    { status: "complete", standing: { outcome: "right" } },
  ]);
});
