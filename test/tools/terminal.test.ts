// The command line in a real pseudo-terminal, which util-linux's `script` provides.
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { launch, MAIN } from "../support/command.ts";
import { gate } from "../support/model-server.ts";
import { wantingAnAnswer } from "../support/scripts.ts";
import { useService } from "../support/service.ts";

const { url, models, convene } = await useService();

const [ENTER, DOWN, CTRL_C, COLOUR] = ["\r", "\u001b[B", "\u0003", "\u001b[32m"];

function inTerminal(line, env) {
  const { child, ended, says } = launch(
    "script",
    ["-qec", `stty cols 200 rows 50; exec "$NODE" "$MAIN" ${line}`, "/dev/null"],
    { COUNCIL_URL: url, TERM: "xterm", SHELL: "/bin/sh", NODE: process.execPath, MAIN, ...env },
    { input: null },
  );
  const answer = (prompt, keys) => says(prompt).then(() => child.stdin.write(keys));
  return { ended, says, answer };
}

test("ask asks for the question, then for an answer, for budget and for an approval", async () => {
  const { tag, requests } = models.expect(wantingAnAnswer);
  const { answer, ended } = inTerminal(
    "ask -p four-voice --max-model-calls 4 --require-approval ruling",
  );
  await answer(/What must be decided/, `Should we move it? ${tag}${ENTER}`);
  await answer(/Which of the\s+two databases[^]*Your answer/, `Orders${ENTER}`);
  await answer(/Raise the budget to 7 calls/, ENTER);
  await answer(/Approve this ruling/, ENTER);
  await answer(/A note for the record/, `Agreed${ENTER}`);
  const { code, output } = await ended;
  expect([code, requests.length], output).toEqual([0, 7]);
  expect(output).toContain(COLOUR);
  expect(stripVTControlCharacters(output)).toMatch(/✓ Skeptic +\d+% [^]*Approved by .* Agreed/);
});

test("Ctrl-C pauses and prints the line that resumes, and NO_COLOR is honoured", async () => {
  const held = gate();
  const { tag } = models.expect((call) => call.seat === "critic" && held.opened);
  const { says, answer, ended } = inTerminal(`ask "Ship it? ${tag}" -p vote`, { NO_COLOR: "1" });
  await Promise.all([says(/✓ Skeptic/), says(/✓ Pragmatist/)]);
  await answer(/Critic +thinking/, CTRL_C);
  const { code, output } = await ended;
  held.open();
  expect(code).toBe(10);
  expect(output).toMatch(/Paused\.[^]*council resume \w{8}/);
  expect(output).not.toMatch(/\[\d+m/);
});

test("a question that is left, or that someone answers elsewhere, loses nothing", async () => {
  const council = await convene({ require_approval: ["panel"] });
  const left = inTerminal(`watch ${council.id}`);
  await left.answer(/Leave it for now/, DOWN + DOWN + ENTER);
  expect(await left.ended).toMatchObject({ code: 10, output: expect.stringContaining("approve") });

  const { says, ended } = inTerminal(`watch ${council.id}`);
  await says(/Approve this panel/);
  await council.command("/approvals/A1", { decision: "approve" });
  expect(await ended).toMatchObject({ code: 0, output: expect.stringContaining("moved on") });
});
