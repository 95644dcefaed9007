// The GitHub Action's own script, against an imitation of GitHub.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/files.ts";
import { startGitHub } from "../support/github.ts";
import { voting } from "../support/scripts.ts";
import { useService } from "../support/service.ts";

const { url, models, send } = await useService();

async function pullRequest(script, fields) {
  const { tag, requests } = models.expect(script);
  return Object.assign(
    await startGitHub({ title: `Retry three times ${tag}`, body: null, ...fields }),
    { requests },
  );
}

test("a rerun pays nothing twice, a new commit gets a new council, and one comment is kept up to date", async () => {
  const github = await pullRequest((call, reply) =>
    voting(call.text.includes("2222") ? "CON" : "PRO")(call, reply),
  );
  const { pull, comments, checks, requests, runAction } = github;
  for (let id = 1; id <= 100; id++)
    comments.push({ id, user: { type: "User" }, body: "Looks good." });
  expect(await runAction({ url })).toMatchObject({ code: 0 });
  const [paid, first] = [requests.length, structuredClone(pull)];
  comments[0].body = comments[100].body;

  pull.body = "The description was edited.";
  expect(await runAction({ url })).toMatchObject({ code: 0 });
  expect(requests).toHaveLength(paid);

  pull.head.sha = "2".repeat(40);
  expect(await runAction({ url })).toMatchObject({ code: 12 });
  expect(await runAction({ url }, first)).toMatchObject({ code: 0 });
  expect(requests).toHaveLength(2 * paid);
  expect(checks.map(({ head_sha, conclusion }) => [head_sha[0], conclusion].join(" "))).toEqual([
    "1 success",
    "1 success",
    "2 failure",
    "1 success",
  ]);
  expect([comments.length, comments[0].body, comments[100].body]).toEqual([
    101,
    expect.stringContaining("1111"),
    expect.stringContaining("commit 2222"),
  ]);
  const { items } = (await send("GET", `/v1/councils?reference=acme/shop%23${pull.number}`)).body;
  expect(items.map(({ template }) => template.name)).toEqual(["release-gate", "release-gate"]);
});

test("a council that stops asks for action, and a rerun with more money goes on with it", async () => {
  const { checks, requests, runAction } = await pullRequest(voting("PRO"));
  expect(await runAction({ url, "max-cost": "0.0001" })).toMatchObject({ code: 11 });
  expect(await runAction({ url, "max-cost": "0.0001" })).toMatchObject({ code: 11 });
  expect(requests).toEqual([]);
  expect(await runAction({ url, "max-cost": "1" })).toMatchObject({ code: 0 });
  expect(checks.map(({ conclusion }) => conclusion)).toEqual([
    "action_required",
    "action_required",
    "success",
  ]);
  expect(new Set(checks.map(({ details_url }) => details_url)).size).toBe(1);
});

test("a pull request's words, and an input's, stay text", async () => {
  const file = join(scratchFolder(), "ran");
  const words = `$(touch ${file}) \`touch ${file}\` "; touch ${file}; " @everyone <img src=x> ##[error]no`;
  const { comments, requests, runAction } = await pullRequest(voting("PRO"), {
    body: `${words}\n::error::no`,
  });
  const { code, output } = await runAction({ url, question: `--help ${words}?` });
  expect([code, existsSync(file)]).toEqual([0, false]);
  expect(requests[0].text).toContain(`--help ${words}?`);
  expect(comments[0].body.replace(/^```[^]*?^```/gm, "")).not.toMatch(/@everyone|(?<!\\)<img/);
  expect(output).toMatch(/^::stop-commands::(\S+)\n[^]*\n::\1::\n$/);
});

test("a token that cannot write, or a gate that cannot pass, costs nothing and says why", async () => {
  const github = await pullRequest();
  const unreachable = await github.runAction({ url, expect: "ship" });
  expect([unreachable.code, github.checks[0].conclusion]).toEqual([2, "failure"]);
  expect(github.checks[0].output.summary).toContain("must be one of");
  github.mayWrite = false;
  expect(await github.runAction({ url })).toMatchObject({
    code: 2,
    output: expect.stringContaining("checks: write"),
  });
  expect((await github.runAction({})).output).toContain("The input url is empty");
  expect(github.requests).toEqual([]);
});
