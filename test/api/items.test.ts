// An item's id, its encoding and where it came from, as its pack changes.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { FileCollector } from "../../client/files/collector.ts";
import { form } from "../support/documents.ts";
import { scratchFolder } from "../support/files.ts";
import { useService } from "../support/service.ts";

const { convene, conveneIn, send } = await useService();

const itemsOf = async (council) => (await council.get("/evidence")).evidence;
const idsOf = async (council) => (await itemsOf(council)).map(({ id, text }) => `${id} ${text}`);
const texts = (...all) => ({ evidence: all.map((text) => ({ text })) });

describe("a removed item's id", () => {
  test("goes to no other item, by any route", async () => {
    const council = await convene({ ...texts("A", "B", "C"), start: false });
    await council.send("PUT", "/evidence", texts("A"));
    await council.post("/evidence", texts("D"));
    await council.send("PUT", "/evidence", texts("D", "E"));
    await council.send("PATCH", "", texts("F", "E"));
    expect(await idsOf(council)).toEqual(["E5 E", "E6 F"]);
  });

  test("is given back to the same item, and so is the pack's", async () => {
    const council = await convene({ ...texts("A", "B"), start: false });
    await council.send("PUT", "/evidence", texts("C"));
    const { body } = await council.send("PUT", "/evidence", texts("A", "B"));
    expect(body.evidence_pack_id).toBe(council.created.evidence_pack_id);
  });

  test("may be asked for", async () => {
    const council = await convene({ ...texts("A", "B"), start: false });
    await council.send("PUT", "/evidence", texts("A"));
    await council.post("/evidence", { evidence: [{ id: "E2", text: "C" }] });
    expect(await idsOf(council)).toEqual(["E1 A", "E2 C"]);
  });
});

describe("a file that is added again under its name", () => {
  const first = {
    evidence: [{ file: "plan.md", label: "fact", as_of: "2026-01" }, { text: "A note." }],
    files: { "plan.md": "Old." },
    start: false,
  };

  test("takes the old one's place if that is asked, with its label and not its date", async () => {
    const council = await convene(first);
    await council.post(
      "/evidence",
      form({ replace: true }, { "plan.md": "New.", "b.md": "More." }),
    );
    expect(await itemsOf(council)).toMatchObject([
      { id: "E1", text: "New.", label: "fact", as_of: null },
      { id: "E2" },
      { id: "E3", text: "More." },
    ]);
  });

  test("else stands beside it, with a notice; and then must be told which to replace", async () => {
    const council = await convene(first);
    const { body } = await council.post("/evidence", form(null, { "plan.md": "New." }));
    expect(body.notices).toEqual([expect.stringContaining("E1 and E3 are both plan.md")]);
    const again = await council.post("/evidence", form({ replace: true }, { "plan.md": "Newer." }));
    expect([again.status, again.body.detail]).toEqual([
      422,
      expect.stringContaining("more than one"),
    ]);
  });
});

describe("an encoding", () => {
  const TEXT = "Our office in Łódź is open.";
  const files = { "a.txt": iconv.encode(TEXT, "windows-1250") };

  test("that is assumed is told of, and the stored file is read again when another is named", async () => {
    const council = await convene({ evidence: [], files, start: false });
    expect(council.created.notices).toEqual([
      expect.stringMatching(/windows-1252.*name its encoding/),
    ]);
    await council.send("PUT", "/evidence", { evidence: [{ file: "a.txt", encoding: "CP1250" }] });
    const pack = await council.get("/evidence");
    expect(pack.evidence).toMatchObject([
      { id: "E1", text: TEXT, encoding: "windows-1250", about: { notes: [] } },
    ]);
    const { body } = await council.send("PUT", "/evidence", pack);
    expect(body.evidence_pack_id).toBe(pack.evidence_pack_id);
  });

  test.each([
    [{ file: "a.txt", encoding: "klingon" }, /is not the name of an encoding/],
    [{ text: "A", encoding: "utf-8" }, /goes with a file/],
  ])("is refused in %j", async (item, words) => {
    const { body } = await send(
      "POST",
      "/v1/estimates",
      form({ question: "Go?", evidence: [item] }, files),
    );
    expect(body.detail).toMatch(words);
  });

  test("is used for a council in format 1, whose items have no place for it or for a commit", async () => {
    const council = await conveneIn(1, { start: false });
    const item = {
      file: "a.txt",
      encoding: "windows-1250",
      git: { commit: "a".repeat(40), clean: true },
    };
    await council.post("/evidence", form({ evidence: [item] }, files));
    const { encoding, git, text } = (await itemsOf(council)).at(-1);
    expect([encoding, git, text]).toEqual([undefined, undefined, TEXT]);
  });
});

test("files from a git checkout record its commit, and whether its tree was clean", async () => {
  const folder = scratchFolder();
  const git = (...words) =>
    execFileSync("git", [
      "-C",
      folder,
      "-c",
      "user.name=Test",
      "-c",
      "user.email=test@example.com",
      ...words,
    ])
      .toString()
      .trim();
  const gathered = (...paths) =>
    new FileCollector(paths.map((path) => ({ path: join(folder, path) }))).send("", (what) => what);
  writeFileSync(join(folder, "plan.md"), "The plan.");
  writeFileSync(join(folder, "built.txt"), "Of no commit.");
  writeFileSync(join(folder, ".gitignore"), "built.txt\n");
  expect((await gathered("plan.md")).evidence[0].git).toBeUndefined();
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "--no-gpg-sign", "--message=Plan");
  const commit = git("rev-parse", "HEAD");
  expect((await gathered("plan.md", "built.txt")).evidence.map((one) => one.git)).toEqual([
    { commit, clean: true },
    undefined,
  ]);

  writeFileSync(join(folder, "plan.md"), "Another plan.");
  const { evidence } = await gathered(".");
  const council = await convene({ evidence, files: { [evidence[0].file]: "Another plan." } });
  await council.rest();
  expect((await itemsOf(council))[0].git).toEqual({ commit, clean: false });
  expect(await council.get("/report")).toContain(
    `1 item came from commit ${commit.slice(0, 12)}, with uncommitted changes.`,
  );
});

test("models are told what a mark means only where the evidence has it", async () => {
  const run = async (text) => {
    const council = await convene({ ...texts(text), use_checker: true });
    await council.rest();
    return council.requests.map((call) => /struck out: they were withdrawn/.test(call.text));
  };
  expect(new Set(await run("The fee is ~~50~~ 80 a month for each of the seats."))).toEqual(
    new Set([true]),
  );
  expect(new Set(await run("The fee is 80 a month for each of the seats."))).toEqual(
    new Set([false]),
  );
});
