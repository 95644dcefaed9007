import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { expect, test } from "vitest";
import { FileCollector } from "../../client/files/collector.ts";
import { walk } from "../../client/files/walk.ts";
import { PNG } from "../support/documents.ts";
import { folderWith } from "../support/files.ts";

const each = (names) => Object.fromEntries(names.map((name) => [name, "Text"]));

const taken = (root, folder = "") =>
  [...walk(join(root, folder))].flatMap(({ path, why }) => (why ? [] : relative(root, path)));

async function gathered(root, paths, options) {
  const collector = new FileCollector(
    paths.map((path) => ({ path: join(root, path) })),
    options,
  );
  const files = await collector.send("key", ({ evidence }) => evidence.map(({ file }) => file));
  const short = (text) => text.replaceAll(`${basename(root)}/`, "");
  return { files: files.map(short), account: collector.takeOmissions().map(short) };
}

test.each(["", "docs", "docs/deep"])("a walk of /%s takes the files that git would", (folder) => {
  const root = folderWith({
    ".gitignore":
      "\ufeff*.log\r\n!keep.log\r\n/top.md\r\nbuild/\r\n# a comment\r\ndocs/**/draft*\r\n",
    "docs/.gitignore": "!mine.log\nprivate\n!build/\n",
    ...each(["a.md", "A.LOG", "a.log", "keep.log", "top.md", "build/keep.log", "local.txt"]),
    ...each(["docs/top.md", "docs/mine.log", "docs/b.log", "docs/private/c.md", "docs/build/d.md"]),
    ...each(["docs/deep/draft 1.md", "docs/deep/é [1].md", "docs/deep/private", "docs/deep/e.log"]),
    ".git/info/exclude": "local.txt\n",
  });
  const git = (...args) =>
    execFileSync("git", ["-c", "core.excludesFile=", ...args], { cwd: root, encoding: "utf8" });
  git("init", "--quiet");
  const known = git("ls-files", "-z", "--others", "--exclude-standard", "--", folder || ".");
  expect(new Set(taken(root, folder))).toEqual(
    new Set(known.split("\0").filter((name) => name && !name.endsWith(".gitignore"))),
  );
});

test("a .gitignore with CR line ends is honoured", () => {
  const root = folderWith({
    ".gitignore": "*.log\rout/\r",
    ...each(["a.md", "a.log", "out/b.md"]),
  });
  expect(taken(root, "")).toEqual(["a.md"]);
});

test("a folder that is asked for by name is read, though git ignores it", () => {
  const root = folderWith({
    ".git/HEAD": "",
    ".gitignore": "out/\n*.log\n",
    ...each(["out/a.md", "out/b.log"]),
  });
  expect(taken(root, "out")).toEqual(["out/a.md"]);
});

test("what is left out of a folder is named, with its reason", async () => {
  const root = folderWith({
    ...each(["a.md", ".env", ".env.local", ".env.example", "id_rsa", "node_modules/b.js", "c.tmp"]),
    ".gitignore": "*.tmp",
    "empty.txt": "",
    "logo.png": PNG,
    "runbook.md": `Use this:\n-----BEGIN RSA ${"PRIVATE"} KEY-----\n`,
  });
  symlinkSync(root, join(root, "loop"));
  expect(await gathered(root, [""])).toEqual({
    files: [".env.example", "a.md"],
    account: [
      "Left out (may hold secrets): .env, .env.local, id_rsa",
      "Left out (ignored by git): c.tmp",
      "Left out (empty): empty.txt",
      "Left out (not a document): logo.png",
      "Left out (a link): loop",
      "Left out (installed packages): node_modules",
      "Left out (seems to hold a private key): runbook.md",
    ],
  });
});

test("a secret is left out even by name or through a link, unless it is allowed", async () => {
  const root = folderWith(each([".env"]));
  symlinkSync(join(root, ".env"), join(root, "notes.md"));
  expect((await gathered(root, ["notes.md", ".env"])).files).toEqual([]);
  expect((await gathered(root, [".env"], { allowSecrets: true })).files).toEqual([".env"]);
});

test("a file that is named twice goes once, and one that is missing or empty is an error", async () => {
  const root = folderWith({ "a.md": "Text", "b.md": "" });
  expect((await gathered(root, ["", "a.md", "a.md"])).files).toEqual(["a.md"]);
  await expect(gathered(root, ["c.md"])).rejects.toThrow(/c\.md/);
  await expect(gathered(root, ["b.md"])).rejects.toThrow("b.md is empty.");
});
