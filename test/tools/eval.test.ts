import { describe, expect, test } from "vitest";
import { council } from "../support/command.ts";
import { folderWith } from "../support/files.ts";
import { billed, gate } from "../support/model-server.ts";
import { voting, wantingEvidence } from "../support/scripts.ts";
import { useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const { url, models, send, convene } = await useService();

const askingOf = ({ text }) => /This is asking (\d+) of (\d+)/.exec(text)?.slice(1).map(Number);

/** Each question has a script of its own. `requests` gives those of them all. */
function evalOf(questions, files = {}) {
  const expected = questions.map(({ script }) => models.expect(script));
  const lines = questions.map(({ script: _, ...fields }, at) =>
    JSON.stringify({
      id: `q${at}`,
      question: `Is it safe? ${expected[at].tag}`,
      answer: true,
      evidence: "The test passed.",
      ...fields,
    }),
  );
  const cwd = folderWith({ "past/cases.jsonl": lines.join("\n"), ...files });
  const begin = (line) =>
    council(["eval", "past/cases.jsonl", ...line.split(" ")], { COUNCIL_URL: url }, { cwd });
  async function run(line) {
    const { code, stdout, output } = await begin(`${line} --json`).ended;
    expect(stdout, output).toMatch(/^\{/);
    return { code, output, ...JSON.parse(stdout) };
  }
  return { begin, run, requests: () => expected.flatMap(({ requests }) => requests) };
}

const plain = (count, script) => Array.from({ length: count }, () => ({ script }));

/** What one call says, most of a majority, the seats alone and after critique, and the controller. */
const saying = (single, most, alone, after, ruled) => (call, reply) => {
  const [seat, seats] = askingOf(call) ?? [];
  if (seats === 1) return reply.answer({ option: single, confidence: 0.9 });
  if (seats) return reply.answer({ option: seat <= 6 ? most : "other", confidence: 0.8 });
  if (call.kind === "analysis") return reply.answer({ option: alone });
  if (call.kind === "critique") return reply.answer({ option: after, changed: alone !== after });
  if (call.kind !== "synthesis") return;
  if (!ruled) return wantingEvidence(call, reply);
  reply.answer({ ruling: { ...reply.valid().ruling, option: ruled, confidence: 0.7 } });
};

test("each figure is what the scripted answers come to, and a second run pays nothing", async () => {
  const stumbling = saying("No", "No", "No", "No", "No");
  let hasStumbled = false;
  const { run, begin, requests } = evalOf([
    { script: saying("Yes", "Yes", "Yes", "No", "No"), metadata: { why: "CANARY" } },
    { script: saying("No", "Yes", "No", "Yes", "Yes"), answer: "yes" },
    { script: saying("No", "No", "Yes", "Yes", null) },
    {
      answer: false,
      script(call, reply) {
        if (call.kind !== "analysis" || hasStumbled) return stumbling(call, reply);
        hasStumbled = true;
        reply.say("Not JSON");
      },
    },
  ]);
  const scores = await run("--size 3 --no-checker");
  const [single, majority, evidence] = scores.arms;

  expect(scores).toMatchObject({ code: 0, stopped: null, begun: 4, commonest_answer: 3 });
  expect(single).toMatchObject({ name: "one call", right: 2, wrong: 2, accuracy: 0.5 });
  expect(single.calibration.brier).toBeCloseTo((2 * 0.1 ** 2 + 2 * 0.9 ** 2) / 4);
  expect(majority).toMatchObject({ name: "majority of 8", right: 3, spend: { model_calls: 32 } });
  expect(majority.calibration.confidence).toBeCloseTo((6 * 0.8 + 2 * 0.2) / 8);
  expect(evidence).toMatchObject({
    right: 2,
    wrong: 1,
    unanswered: 1,
    accuracy: 0.5,
    stops: { missing_evidence: 1 },
    calibration: { answers: 3 },
    changes: {
      seats: { right_before: 9, right_to_wrong: 3, wrong_before: 3, wrong_to_right: 3 },
      rulings: { right_before: 2, right_to_wrong: 1, wrong_before: 1, wrong_to_right: 1 },
    },
    replies: { turns: 32, valid_at_first_try: 31, repairs: 1 },
  });
  expect(
    scores.comparisons.map(({ arm, against, wins, losses }) => [arm, against, wins, losses]),
  ).toEqual([
    ["majority of 8", "one call", 1, 0],
    ["evidence", "one call", 1, 1],
    ["evidence", "majority of 8", 0, 1],
  ]);
  const { tokens, cost_usd } = billed(requests().filter((call) => !askingOf(call)));
  expect(evidence.spend).toMatchObject({ model_calls: 33, tokens, cost_usd });
  expect(JSON.stringify(requests())).not.toContain("CANARY");

  const stopped = scores.trials.find(({ stop }) => stop).council_id;
  expect((await send("GET", `/v1/councils/${stopped}`)).body.archived).toBe(true);
  for (const { council_id } of scores.trials.slice(0, 3))
    expect((await send("GET", `/v1/councils/${council_id}/verify`)).body.verdict).toBe("sound");

  const { stdout } = await begin("--size 3 --no-checker").ended;
  expect(stdout).toContain("| Evidence | 2 | 1 | 1 | 50% | 15% to 85% |");
  expect(stdout).toContain("cannot tell which is better");
  expect(requests()).toHaveLength(4 + 32 + 33);
});

test("all four protocols are scored, a vote as yes or no, and a file is read from the cases' folder", async () => {
  const { run, requests } = evalOf(
    [{ script: voting("CON"), answer: "No", evidence: [{ file: "load.txt", label: "fact" }] }],
    { "past/load.txt": "It fell over at 900 reads." },
  );
  const { arms, code } = await run("-p vote,four-voice,panel,evidence");
  expect(code).toBe(0);
  expect(arms.filter(({ protocol }) => protocol !== "majority")).toMatchObject([
    { name: "vote", right: 1, changes: { seats: null, rulings: { right_before: 1 } } },
    { name: "four-voice", unanswered: 0 },
    { name: "panel", unanswered: 0, changes: { seats: expect.any(Object) } },
    { name: "evidence", unanswered: 0 },
  ]);
  expect(arms.map(({ name }) => name).join()).toMatch(/of 4,.*of 6,.*of 13,.*of 12,/);
  expect(requests().every(({ text }) => text.includes("900 reads"))).toBe(true);
});

test.each([
  ["--max-model-calls", "model_calls", (least) => least + 12],
  ["--max-cost", "cost_usd", (least) => least * 1.1],
])("%s holds over all the councils, and a higher one goes on", async (flag, meter, raised) => {
  const { run, requests } = evalOf(plain(8, voting("PRO")));
  const needed = /more than \S+ ([\d.]+\d)/.exec((await run(`-p vote ${flag} 0`)).output)[1];
  const most = raised(Number(needed));
  const first = await run(`-p vote ${flag} ${most}`);
  expect(first).toMatchObject({ code: 11, stopped: "budget" });
  expect(first.begun).toBeGreaterThan(0);
  expect(billed(requests())[meter]).toBeLessThanOrEqual(most);
  expect((await run(`-p vote ${flag} ${most}`)).begun).toBe(first.begun);

  expect(await run(`-p vote ${flag} 1000`)).toMatchObject({ code: 0, begun: 8 });
  expect(requests()).toHaveLength(8 * 9);
});

test("a council that uses up its part of the budget is lent more", async () => {
  const { run } = evalOf(
    plain(1, (call, reply) => {
      const singles = call.all.filter((one) => askingOf(one)?.[1] === 1);
      if (singles.includes(call) && singles.length < 3) reply.say("Not JSON");
    }),
  );
  const { arms } = await run("-p four-voice --max-model-calls 100");
  expect(arms[0]).toMatchObject({ unanswered: 0, replies: { repairs: 2 } });
});

test.each([
  ["SIGINT", 10],
  ["SIGKILL", null],
])("after %s the same command goes on, and asks nothing twice", async (signal, code) => {
  const held = gate();
  const { begin, run, requests } = evalOf(
    plain(3, (call, reply) => held.opened.then(() => voting("PRO")(call, reply))),
  );
  const { child, ended } = begin("-p vote --concurrency 1");
  await expectSoon(() => requests().length).toBe(8);
  child.kill(signal);
  expect((await ended).code).toBe(code);
  expect(await run("-p vote --dry-run")).toMatchObject({ calls: 3 * 9 });
  held.open();
  const { arms } = await run("-p vote");
  expect(arms.map(({ unanswered }) => unanswered)).toEqual([0, 0, 0]);
  expect(requests()).toHaveLength(3 * 9);
});

test("a model that is down stops the eval, and its questions are taken up again", async () => {
  let isDown = true;
  const { begin, run } = evalOf(
    plain(5, (call, reply) =>
      isDown ? reply.send(401, { error: { message: "Bad key" } }) : voting("PRO")(call, reply),
    ),
  );
  const first = await run("-p vote --concurrency 1");
  expect(first).toMatchObject({ code: 10, stopped: "provider", begun: 3 });
  expect(first.arms[2]).toMatchObject({ accuracy: 0, stops: { provider: 3 }, calibration: null });
  expect((await begin("-p vote --stop-after 0").ended).stdout).toContain(
    "No verdict yet: 9 councils",
  );
  isDown = false;
  expect((await run("-p vote")).arms[2]).toMatchObject({ right: 5 });
});

test("a larger sample goes on from a smaller one, and another name or model asks afresh", async () => {
  const { run, requests } = evalOf(plain(6, voting("PRO")));
  const counts = [];
  for (const more of [
    "1",
    "2",
    "1 --name again",
    "1 --model mock:b",
    "6 --stop-after 0",
    "6 --dry-run",
  ]) {
    await run(`-p vote --sample ${more}`);
    counts.push(requests().length / 9);
  }
  expect(counts).toEqual([1, 2, 3, 4, 4, 4]);
});

test("a majority is sized for each question, so the sample does not change what is asked", async () => {
  const { run, requests } = evalOf(
    [...plain(2), ...[1, 2].map(() => ({ evidence: [{ file: "large.txt" }] }))],
    { "past/large.txt": "The night shift had nothing to report.\n\n".repeat(30_000) },
  );
  await run("--size 3 --no-checker --sample 1 --max-cost 100");
  const { arms } = await run("--size 3 --no-checker --max-cost 100");
  expect(arms[1].name).toMatch(/^majority of \d+ to \d+$/);
  expect(arms.reduce((sum, { spend }) => sum + spend.model_calls, 0)).toBe(requests().length);
});

test("with mixed models, the report says which each arm called", async () => {
  const { begin } = evalOf(plain(1));
  const { stdout } = await begin("--size 3 --seat-models mock:a,mock:b --controller-model mock:c")
    .ended;
  expect(stdout).toContain("| One call | mock:a |");
  expect(stdout).toContain("| Evidence | mock:a, mock:b, mock:c |");
});

test("a dry run says that the limit is too low to begin", async () => {
  const { stdout } = await evalOf(plain(1)).begin("--dry-run --max-cost 0.0001").ended;
  expect(stdout).toMatch(
    /Limit: --max-cost 0.0001. The next question needs --max-cost [\d.]+ to begin/,
  );
});

test.each([
  [
    { evidence: [{ text: "x", label: "rumour" }] },
    "-q",
    /line 2: evidence.0.label: must be one of/,
  ],
  [{ evidence: [{ file: "gone.md" }] }, "-q", /line 2: Cannot read .*gone.md/],
  [{ options: ["Ship", "Hold"], answer: "ship" }, "-p vote", /line 2: A vote can answer only/],
  [{}, "-p votes", /--protocol takes any of evidence, panel, vote, four-voice\./],
  [{}, "-p vote,majority", /A majority is always compared/],
  [{}, "-p vote --size 3", /--size needs evidence in --protocol/],
])("%j with %s is refused before anything is paid", async (fields, flags, message) => {
  const { begin, requests } = evalOf([{}, fields]);
  expect(await begin(flags).ended).toEqual({ code: 2, output: expect.stringMatching(message) });
  expect(requests()).toEqual([]);
});

describe("a majority", () => {
  const request = { protocol: "majority", options: ["Yes", "No"], panel: { size: 4 } };

  test("gives a tie to the more confident side, and keeps the other as dissent", async () => {
    const tied = await convene(request, (call, reply) =>
      reply.answer(
        askingOf(call)[0] % 2
          ? { option: "Yes", confidence: 0.6 }
          : { option: "No", confidence: 0.8 },
      ),
    );
    const { ruling, dissent } = await tied.rest();
    expect(ruling).toMatchObject({ option: "No", confidence: 0.6, decision: "2 of 4 chose No." });
    expect(dissent.map(({ persona_id }) => persona_id)).toEqual(["S1", "S3"]);
    for (const format of ["markdown", "adr"])
      expect(
        await (
          await fetch(`${url}/v1/councils/${tied.id}/report?format=${format}&rounds=true`)
        ).text(),
      ).toContain("2 of 4 chose No.");
  });

  test("needs options", async () => {
    const { body } = await send("POST", "/v1/councils", {
      ...request,
      question: "Q?",
      options: [],
    });
    expect(body.errors).toMatchObject([{ pointer: "/options" }]);
  });
});

test("a file of claims scores code, the checker and word overlap, and a second run pays nothing", async () => {
  const verdicts = { Refunds: "contradicted", Orders: "supported", Mails: "unclear" };
  const { tag, requests } = models.expect((call, reply) => {
    const verdict = verdicts[/title="Claim">\n(\w+)/.exec(call.text)[1]];
    reply.answer({ evidence_sentence: "Orders were kept for 30 days.", verdict });
  });
  const passage = `Orders were kept for 30 days. Refunds were not. ${tag}`;
  const rows = [
    ["Orders were kept for 30 days.", "supported"],
    ["Orders were kept for 45 days.", "unsupported"],
    ["Refunds were kept for 30 days.", "unsupported"],
    ["Mails go missing.", "unsupported"],
  ].map(([claim, label]) => ({ claim, passage, label, article: "Ours" }));
  const cwd = folderWith({ "claims.json": JSON.stringify(rows, null, 2) });
  const run = (...flags) =>
    council(
      ["eval", "claims.json", "--checker-model", "mock:judge", ...flags],
      { COUNCIL_URL: url },
      { cwd },
    ).ended;

  const { code, stdout } = await run();
  expect(code).toBe(0);
  expect(stdout).toContain("judge-2026");
  expect(stdout).toContain("| Word overlap | 0 of 1 | 1 of 3 | 2 of 3 | 0 | 67% |");
  expect(stdout).toContain("| Code alone | 0 of 1 | 1 of 3 | 0 of 3 | 3 | 67% |");
  expect(stdout).toContain("| The checker alone | 0 of 1 | 1 of 3 | 1 of 3 | 1 | 67% |");
  expect(stdout).toContain("| Code and the checker | 0 of 1 | 2 of 3 | 0 of 3 | 1 | 83% |");
  expect(JSON.parse((await run("--json")).stdout)).toMatchObject({
    judged: 4,
    spend: { model_calls: 4 },
  });
  expect(requests).toHaveLength(4);
  expect((await run("--size", "3")).output).toContain("is a file of claims");
});
