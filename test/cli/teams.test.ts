import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { council } from "../support/command.ts";
import { folderWith } from "../support/files.ts";
import { useService } from "../support/service.ts";

const { url, convene, handle } = await useService();

const commandIn =
  (cwd) =>
  (...args) =>
    council(args, { COUNCIL_URL: url, COUNCIL_DATA_DIR: cwd }, { cwd }).ended;

test("a flag that replaces a request file's list says what it drops, and another adds", async () => {
  const request =
    "question: Move?\nconstraints: [No data leaves the EU]\nrequire_approval: [ruling]\nstart: false";
  const command = commandIn(folderWith({ "ask.yaml": request }));
  const ask = (...flags) => command("ask", "-r", "ask.yaml", "--json", ...flags);
  const [replaced, added] = await Promise.all([
    ask("--constraint", "By March", "--require-approval", "panel"),
    ask("--add-constraint", "By March", "--add-approval", "panel"),
  ]);
  expect(replaced.output).toMatch(
    /--constraint replaces.*ask.yaml.*"No data leaves the EU".*--add-constraint.\n--require-approval replaces.*"ruling".*--add-approval/,
  );
  expect(JSON.parse(replaced.stdout).brief.constraints).toEqual(["By March"]);
  expect(added.output).not.toContain("replaces");
  expect(JSON.parse(added.stdout)).toMatchObject({
    brief: { constraints: ["No data leaves the EU", "By March"] },
    require_approval: ["ruling", "panel"],
  });
});

test("a folder of ADRs keeps its numbers, and every file that is someone else's or was edited", async () => {
  const theirs = {
    "adr/0007-use-tabs.md": "# Use tabs | spaces\n\n## Status\n\nAccepted\n",
    "adr/2026-01-05-notes.md": "Notes",
    "adr/2024-roadmap.md": "# Roadmap",
    "adr/0000-use-madr.md":
      "---\n# These are optional.\nstatus: 'accepted'\n---\n# Use MADR\n\n**Date:** 2020-02-02\n",
    "adr/README.md": "Ours.",
  };
  const folder = folderWith(theirs);
  const [command, read] = [
    commandIn(folder),
    (name) => readFileSync(join(folder, "adr", name), "utf8"),
  ];
  const councils = [];
  for (const question of ["../Größe: a|b [x](y)?", "Move?"]) {
    councils.push(await convene({ question }));
    await councils.at(-1).rest();
  }
  await command("adr", "adr", ...councils.map(({ id }) => id));
  const [first, second] = readdirSync(join(folder, "adr")).filter((name) => /^000[89]/.test(name));
  expect([first, second]).toEqual([
    expect.stringMatching(/^0008-größe-a-b-x-y-case-\d+\.md$/),
    expect.stringMatching(/^0009-move/),
  ]);

  writeFileSync(join(folder, "adr", first), `\ufeff${read(first).replaceAll("\n", "\r\n")}`);
  const edited = read(second).replace(
    "## Decision Drivers",
    "We all agreed.\n\n## Decision Drivers",
  );
  writeFileSync(join(folder, "adr", second), edited);
  expect((await command("adr", "adr", councils[0].id)).stdout).toBe("");

  const copy = read(first);
  writeFileSync(join(folder, "adr/draft-copy.md"), copy);
  await handle((await councils[0].post("/reopen")).body.council_id).rest();
  await councils[1].post("/annex", { kind: "note", note: "Done." });
  expect((await command("adr", "adr", councils[0].id)).output).toContain(
    `${second} is out of date, but it was edited`,
  );
  expect([read(first), read(second)]).toEqual([
    expect.stringContaining("status: superseded by ADR-0010"),
    edited,
  ]);
  expect(read("index.md")).toMatch(
    /ADR-0007.* Use tabs \\\| spaces \| Accepted[^]*ADR-0008.*a\\\|b \\\[x.*superseded by ADR-0010[^]*ADR-0010.*accepted/,
  );
  expect(read("index.md")).toContain("| Use MADR | accepted | 2020-02-02 |");
  expect(read("draft-copy.md")).toBe(copy);
  for (const [name, text] of Object.entries(theirs))
    expect(readFileSync(join(folder, name), "utf8")).toBe(text);
});
