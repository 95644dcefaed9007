// The council commands as a script sees them. test/tools/terminal.test.ts has them as a person does.
import { expect, test } from "vitest";
import { council, launch, MAIN } from "../support/command.ts";
import { folderWith } from "../support/files.ts";
import { gate } from "../support/model-server.ts";
import { voting, wantingEvidence } from "../support/scripts.ts";
import { useService } from "../support/service.ts";

const { url, models, convene, handle } = await useService();

const cwd = folderWith({
  "notes.md": "The old cluster served 900 reads a second.",
  "reports/q3.txt": "Sales rose by a fifth.",
  "reports/.env": "KEY=hunter2",
  "reports/scan.pdf": "%PDF-1",
  "asks/one.yaml": [
    "question: Should we move?",
    "options: [Move, Stay]",
    "reference: 0412",
    "budget: {max_tokens: 900000, max_model_calls: 9}",
    "evidence: [{file: ../notes.md, label: disputed, as_of: 2026-11-02}, {text: Second}]",
    "start: false",
  ].join("\n"),
  "broken.json": '{"question": "Should we?",\n "options": ["Move"',
  "typo.json": '{"question": "Should we?", // Why\n "optoins": []}',
  "cut.yaml": "question: Should we fix bug #12 now?",
  "label.yaml": "{question: Q?, evidence: [{file: notes.md, label: rumour}, {text: Second}]}",
});

const begin = (args, input) => council(args, { COUNCIL_URL: url }, { cwd, input });
const command = (...args) => begin(args).ended;
const json = async (...args) => JSON.parse((await command(...args, "--json")).stdout);

/** Runs the line that a stop printed. */
const goOn = ({ output }) => command(.../^ {2}council (.*)/m.exec(output)[1].split(" "));

test("ask sends files and folders, stops at its budget, and the line that it prints finishes it", async () => {
  const { tag, requests } = models.expect();
  const flags = "--fact notes.md -e reports/ --size 3 --max-model-calls 3".split(" ");
  const stopped = await command("ask", `Should we move? ${tag}`, ...flags);
  expect(stopped.code, stopped.output).toBe(11);
  expect(stopped.output).toContain("Left out (may hold secrets): reports/.env");
  expect(stopped.output).toMatch(/Left out \(.*damaged.*\): reports\/scan.pdf/);
  expect(stopped.output).toContain("Calls 3 of 3");

  const done = await goOn(stopped);
  expect(done.code, done.output).toBe(0);
  expect(done.output).toMatch(/^Critique, .*\(\d+%\)$/m);
  expect(requests).toHaveLength(8);
  expect(requests.map(({ text }) => text).join()).not.toContain("hunter2");

  const [{ council_id }] = (await json("list", tag)).items;
  expect(done.stdout.trimEnd()).toBe((await handle(council_id).get("/report")).trimEnd());
  expect((await json("evidence", council_id.slice(0, 6))).evidence).toMatchObject([
    { file: "notes.md", label: "fact" },
    { file: "reports/q3.txt", label: null },
  ]);
});

test("a request file names its evidence from its own folder, and flags override it", async () => {
  const head = await json(
    "ask",
    "-r",
    "asks/one.yaml",
    "--max-model-calls",
    "20",
    "--triad",
    "risk",
  );
  expect(head).toMatchObject({
    status: "draft",
    protocol: "panel",
    reference: "0412",
    budget: { max_tokens: 900_000, max_model_calls: 20 },
  });
  expect((await handle(head.council_id).get("/evidence")).evidence).toMatchObject([
    { id: "E1", file: "notes.md", label: "disputed", as_of: "2026-11-02" },
    { id: "E2", text: "Second" },
  ]);
  expect((await json("resume", head.council_id)).status).toBe("complete");
});

test("standard input is the evidence for a question, or else the question", async () => {
  const { tag, requests } = models.expect(voting("PRO"));
  const piped = await begin(["ask", `Ship it? ${tag}`, "-p", "vote"], "+ fixed the leak").ended;
  expect(piped.code, piped.output).toBe(0);
  expect(requests[0].text).toContain("+ fixed the leak");
  const asked = await begin(["ask", "--json"], "Should we move?\n").ended;
  expect(JSON.parse(asked.stdout).brief.question).toBe("Should we move?");
});

test("a gate is refused when the pipe that should feed it is empty", async () => {
  const line = `true | "$0" "$1" ask "Ship it?" -p vote --expect accept`;
  const { ended } = launch("sh", ["-c", line, process.execPath, MAIN], { COUNCIL_URL: url });
  expect(await ended).toEqual({ code: 2, output: expect.stringContaining("nothing to judge") });
});

test("--dry-run prints the estimate, and neither stores nor spends", async () => {
  const { tag, requests } = models.expect();
  const { code, stdout } = await command("ask", tag, "--dry-run", "--max-model-calls", "5");
  expect([code, requests, (await json("list", tag)).items]).toEqual([0, [], []]);
  expect(stdout).toMatch(/12 calls in 2 rounds[^]*use --max-model-calls 12/);
});

test.each([
  [["ask"], "There is no question."],
  [["ask", "Q?", "-e", "absent.md"], "absent.md"],
  [["ask", "Q?", "-e", "reports/scan.pdf"], "is a damaged PDF"],
  [["ask", "Q?", "-e", "reports/.env"], "None of that evidence can be sent"],
  [["ask", "Q?", "--max-cost", "lots"], "It must be a number"],
  [["ask", "Q?", "--members", "ada,feynman,nobody"], "nobody"],
  [["ask", "Q?", "-p", "vote", "--expect", "yes"], 'one of: "accept", "reject"'],
  [["ask", "-r", "broken.json"], /broken.json cannot be read .* line 2/],
  [["ask", "-r", "typo.json"], /^optoins/],
  [["ask", "-r", "cut.yaml"], "put that text in quotes"],
  [["ask", "-r", "label.yaml"], "evidence.0.label"],
  [["ask", "notes.md"], "is a file, and no question"],
  [["ask", "Q?", "--idempotency-key", "clé-€"], "must be printable ASCII"],
  [
    ["ask", "Q?", "-e", "reports/.env", "notes.md", "--expect", "x"],
    "a gate cannot pass without it",
  ],
  [["watch", "ffffffff"], "There is no council with that id."],
])("%j is refused with its cause", async (args, cause) => {
  const { code, output, stdout } = await command(...args);
  expect([code, stdout]).toEqual([2, ""]);
  expect(output).toMatch(cause);
});

test("a model's control characters reach neither stream", async () => {
  const said = "\u001b[2J\u009b31m\u202eGo";
  const { id, rest } = await convene({}, (call, reply) => {
    if (call.kind === "synthesis")
      reply.answer({ ruling: { ...reply.valid().ruling, decision: said } });
  });
  await rest();
  expect((await command("watch", id)).output).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  const { stdout } = await command("watch", id, "--json");
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(JSON.parse(stdout).ruling.decision).toBe(said);
});

test("evidence is added at a stop, a ruling denied, and the next approved", async () => {
  const one = await convene({ require_approval: ["ruling"] }, wantingEvidence);
  const id = one.id.slice(0, 8);
  expect(await command("watch", id)).toMatchObject({
    code: 10,
    output: expect.stringContaining("council evidence"),
  });
  expect((await command("evidence", id, "notes.md", "--remove", "E2")).stdout).toMatch(
    /^E1 .*\nE3 .*notes.md\n\n/,
  );
  expect((await command("evidence", id, "--show", "E3.1")).stdout).toContain("900 reads");
  expect((await json("resume", id)).blocker.kind).toBe("approval");
  expect((await json("list")).items[0].council_id).toBe(one.id);
  expect((await command("resume", id)).output).toContain(`council approve ${id} A1`);
  expect((await command("deny", id, "--note", "Too soon")).stdout).toContain("--answer");
  expect((await command("resume", id, "--answer", "Wait a month")).code).toBe(10);
  expect((await json("approve", id)).status).toBe("complete");
});

test("Ctrl-C leaves a council that is only watched, and pause and archive stop it", async () => {
  const held = gate();
  const one = await convene({}, () => held.opened);
  const watching = begin(["watch", one.id]);
  await watching.says(/^Council /);
  watching.child.kill("SIGINT");
  expect([(await watching.ended).code, (await one.get()).status]).toEqual([130, "in_progress"]);
  expect((await json("pause", one.id)).blocker.kind).toBe("paused");
  held.open();
  expect((await json("archive", one.id)).archived).toBe(true);
});
