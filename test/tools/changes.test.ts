// Follows docs/changing.md on a copy of the source: it renames a label, adds a field to a ruling and adds a meter.
// The copy must compile, show all three in a new council, and leave the released ones as they were.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evidence } from "../../core/protocols/evidence/index.ts";
import { ROOT } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { expectOpensWhole, unpacked } from "../support/released.ts";
import { readVectors, vectorFile } from "../support/vectors.ts";

const { version } = evidence;

/** Each is a file, a text in it, and what takes that text's place. `$&` stands for the text. */
const LABEL = [
  ["core/record/material.ts", /(\w+|"[^"]+"): item\.as_of/, '"True as of": item.as_of'],
];

const RULING_FIELD = [
  [
    "core/protocols/evidence/verdict.ts",
    "citations: citationsOf(synthesis),",
    "$& seats_heard: hearing.analyses.length,",
  ],
  ["core/protocols/evidence/index.ts", `version: ${version}`, `version: ${version + 1}`],
  [
    "core/released/index.ts",
    "export const EARLIER_PROTOCOLS: Protocol[] = [",
    `import { STEPS } from "../protocols/evidence/index.ts";

    const asItWas: typeof STEPS.verdictOf = (...heard) => {
      const verdict = STEPS.verdictOf(...heard);
      if (!verdict) return null;
      const { seats_heard: _added, ...ruling } = verdict.ruling;
      return { ...verdict, ruling };
    };

    $& { ...evidence, version: ${version}, deliberate: (inputs) => deliberate(inputs, { ...STEPS, verdictOf: asItWas }) },`,
  ],
];

const METER = [
  ["core/record/budget.ts", "  attempts: whole,", "$& retries: whole.optional(),"],
  [
    "core/record/budget.ts",
    "export const METERS = {",
    '$& retries: { limit: "max_retries", spend: "retries", scale: 1 },',
  ],
  ["core/record/budget.ts", "DEFAULT_BUDGET: Meters = {", "$& retries: 50,"],
  [
    "core/record/spend.ts",
    "const used: Meters = {",
    "$& retries: sent.filter((call) => call.try > 1).length,",
  ],
  ["core/record/budget.ts", "interface Need extends Amount {", "$& retries?: number;"],
  [
    "core/record/budget.ts",
    "    rounds: used.rounds +",
    "retries: (used.retries ?? 0) + (need.retries ?? 0), $&",
  ],
  [
    "core/engine/turn/next-try.ts",
    "{ step, request }: Try): Need",
    "{ step, request, earlier }: Try): Need",
  ],
  ["core/engine/turn/next-try.ts", "    calls: 1,", "$& retries: Number(earlier.length > 0),"],
  ["core/contract/requests.ts", "max_attempts: count,", "$& max_retries: count,"],
  [
    "client/shown/words.ts",
    "  max_attempts: { name",
    'max_retries: { name: "Retries", spend: "retries", shown: count }, $&',
  ],
  [
    "cli/councils/flags.ts",
    "  max_attempts: [",
    'max_retries: ["--max-retries", "n", "further tries of a turn"], $&',
  ],
];

function builtWith(edits) {
  const copy = scratchFolder();
  const { include } = JSON.parse(readFileSync(join(ROOT, "tsconfig.json")));
  for (const path of [
    ...include,
    "tsconfig.json",
    "package.json",
    "dist/web",
    "dist/vendor/gpt-tokenizer",
    "dist/vendor/@pydantic",
    "dist/workflow-bundle.js",
  ])
    cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  for (const [file, text, replacement] of edits) {
    const source = readFileSync(join(copy, file), "utf8");
    expect(source, file).toMatch(text);
    writeFileSync(join(copy, file), source.replace(text, replacement));
  }
  const tsc = spawnSync(join(ROOT, "node_modules/.bin/tsc"), ["--declaration", "false"], {
    cwd: copy,
    encoding: "utf8",
  });
  expect([tsc.stdout, tsc.status]).toEqual(["", 0]);
  return join(copy, "dist/cli/main.js");
}

async function expectDraftKeepsItsVersions({ handle, heads }) {
  const edit = async (fields) =>
    (await handle(heads.draft.council_id).send("PATCH", "", fields)).body;
  expect(await edit({ budget: { max_retries: 1 } })).toMatchObject({
    status: 422,
    detail: expect.stringContaining("format is older"),
  });
  for (const protocol of ["evidence", "vote", "evidence"])
    expect(await edit({ protocol })).toMatchObject({
      protocol,
      protocol_version: 1,
      format: "council-manifest/1",
    });
}

test("a label, a ruling and the meters change for new councils, and released records stay sound and go on", async () => {
  const main = builtWith([...LABEL, ...RULING_FIELD, ...METER]);
  const { command, convene, handle, heads, send } = await expectOpensWhole({
    main,
    beforeFinishing: expectDraftKeepsItsVersions,
  });

  const bundle = join(scratchFolder(), "council.car");
  writeFileSync(bundle, unpacked("council.car"));
  const { file, keys } = readVectors().find((one) => one.file === "1/every-label.car");
  expect(
    await command("verify", bundle, "--key", JSON.parse(unpacked("heads.json")).did),
  ).toMatchObject({ code: 0 });
  expect(await command("verify", vectorFile(file), "--key", keys[0])).toMatchObject({ code: 0 });

  const old = await handle(heads.draft.council_id).get();
  expect([old.ruling.seats_heard, old.budget.max_retries, old.spend.retries]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);

  const fresh = await convene({ budget: { max_retries: 1 } }, (call, reply) => {
    if (call.kind === "analysis" && call.try === 1) reply.say("No.");
  });
  expect(await fresh.rest()).toMatchObject({
    exhaustion: { limit: "max_retries" },
    spend: { retries: 1 },
  });
  expect(await fresh.command("/resume", { budget: { max_retries: 3 } })).toMatchObject({
    protocol_version: version + 1,
    ruling: { seats_heard: 3 },
    spend: { retries: 3 },
  });
  expect(fresh.requests[0].text).toContain("True as of: 2026-11-02");
  expect((await fresh.get("/verify")).verdict).toBe("sound");
  const { protocols } = (await send("GET", "/v1/protocols")).body;
  expect(protocols.filter(({ name }) => name === "evidence")).toMatchObject([
    { version: version + 1 },
  ]);
});
