// The package as a user gets it, in an empty folder. It needs npm's registry, and git.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launch, ROOT } from "../support/command.ts";
import { folderWith, scratchFolder } from "../support/files.ts";
import { startModelServer } from "../support/model-server.ts";
import { voting } from "../support/scripts.ts";

const INSTALL_MS = 600_000;

const models = await startModelServer();
afterAll(models.close);

/** Without the settings that `npm run` hands down. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("npm_")),
);
const sh = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();

function commit(folder) {
  sh(folder, "git", "init", "--quiet");
  sh(folder, "git", "add", "--all");
  const who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  sh(folder, "git", ...who, "-c", "commit.gpgsign=false", "commit", "--message", "A change");
}

const SOURCES = {
  tarball() {
    const folder = scratchFolder();
    return join(folder, sh(ROOT, "npm", "pack", "--silent", "--pack-destination", folder));
  },
  /** Of the working tree, whatever is committed. */
  "git URL"() {
    const folder = scratchFolder();
    const names = sh(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard");
    for (const name of names.split("\n").filter((one) => existsSync(join(ROOT, one))))
      cpSync(join(ROOT, name), join(folder, name));
    commit(folder);
    return `git+file://${folder}`;
  },
};

const PROGRAM = `import { CouncilClient, type Manifest } from "council";
const client = new CouncilClient({ url: process.argv[2] });
const { items } = await client.list({ status: "complete" });
const head: Manifest = await client.get(items[0]!.council_id);
console.log(head.ruling?.option, (await client.verify(head.council_id)).verdict);
// @ts-expect-error A budget has no such field.
export const wrong = () => client.create({ question: "Q?", budget: { max_fun: 1 } });
`;

describe.each(Object.keys(SOURCES))("installed from a %s", (source) => {
  const home = folderWith({ "notes.csv": "test,result\nload,passed\n", "use.mts": PROGRAM });
  const settings = (more) => ({
    PATH: join(home, "node_modules/.bin") + delimiter + process.env.PATH,
    COUNCIL_DATA_DIR: scratchFolder(),
    ...more,
  });
  beforeAll(() => {
    const spec = SOURCES[source]();
    sh(home, "npm", "install", "--prefix", home, "--prefer-offline", "--no-audit", spec);
  }, INSTALL_MS);

  test("ask runs a council, serve shows it in the web app, and the typed client reads it", async () => {
    const own = settings({ COUNCIL_MODEL: "rehearsal" });
    const council = (...args) => launch("council", args, own, { cwd: home });
    const question = ["Ship it?", "-o", "Ship", "-o", "Hold", "-e", "notes.csv", "--json"];
    const asked = await council("ask", ...question).ended;
    expect(asked.code, asked.output).toBe(0);
    const { council_id, ruling } = JSON.parse(asked.stdout);

    const [, url] = await council("serve").says(/ready at (\S+)\n/);
    const page = await (await fetch(`${url}/councils/${council_id}`)).text();
    const assets = page.match(/\/assets\/[^"]+/g);
    expect(assets).toHaveLength(3);
    for (const asset of assets) expect((await fetch(url + asset)).status).toBe(200);

    const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
    const tsc = join(ROOT, "node_modules/.bin/tsc");
    sh(home, tsc, "--strict", "--module", "nodenext", ...types, "use.mts");
    expect(sh(home, process.execPath, "use.mjs", url)).toBe(`${ruling.option} sound`);
    expect(existsSync(join(home, "node_modules/council/skills/council/SKILL.md"))).toBe(true);
  });

  if (source !== "tarball") return;

  test.each([
    ["PRO", 0],
    ["CON", 12],
    ["ABSTAIN", 10],
  ])("the CI gate, on votes of %s, exits %i, and a second run pays nothing", async (vote, code) => {
    const { tag, requests } = models.expect(voting(vote));
    const cwd = folderWith({ "retry.js": "let tries = 1;\n" });
    commit(cwd);
    writeFileSync(join(cwd, "retry.js"), `let tries = 3; // ${tag}\n`);
    commit(cwd);
    const own = settings({
      OPENAI_BASE_URL: models.url,
      COUNCIL_MODEL: "a",
      COUNCIL_MODEL_PRICE: "1,2",
    });
    const script = join(home, "node_modules/council/examples/gate.sh");
    const gate = () => launch("bash", [script, "HEAD~1"], own, { cwd }).ended;
    const first = await gate();
    expect(first.code, first.output).toBe(code);
    expect(readFileSync(join(cwd, "council.md"), "utf8")).toContain("Is this change safe");
    expect((await launch("council", ["verify", "council.car"], own, { cwd }).ended).code).toBe(3);

    const paid = requests.length;
    expect([(await gate()).code, requests.length]).toEqual([code, paid]);
    expect(requests[0].text).toContain("+let tries = 3;");
  });
});

test("the docs show the gate as it is", () => {
  const read = (name) => readFileSync(join(ROOT, name), "utf8");
  expect(read("docs/command-line.md")).toContain(read("examples/gate.sh"));
});
