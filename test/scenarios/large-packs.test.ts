import { describe, expect, test } from "vitest";
import { haystack } from "../support/haystack.ts";
import { billed, gate } from "../support/model-server.ts";
import { personas } from "../support/requests.ts";
import { KEY, PRICE, useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const { convene, conveneIn, send, block } = await useService({
  providers(base_url) {
    const sized = (context_window) => ({
      base_url,
      api_key: KEY,
      price: PRICE,
      reasoning_tokens: 0,
      context_window,
    });
    return { small: sized(16_000), wide: sized(400_000) };
  },
});

// It shares no word with the question, so only a look-up can find it.
const FACT =
  "Our licence from Kestrel Systems forbids any hosting abroad, and each breach is fined 400,000 euros under clause 9.";

const { text: NOTES, number } = haystack(120_000, FACT);
const PLANTED = `E1.${number}`;

const large = (fields, script) =>
  convene(
    { evidence: [{ source: "Notes", text: NOTES }], models: { default: "small:a" }, ...fields },
    script,
  );

const search = (input) => ({ tool: "search", input });
const evidenceIn = ({ text }) => text.match(/<material title="Evidence[^]*?<\/material>/g);
const passagesIn = ({ text }) => [...text.matchAll(/^\[(E\d+\.\d+)\] /gm)].map(([, id]) => id);

/** Only the first seat looks for the fact. Whoever is shown it cites it. */
function oneSeatLooks(call, reply) {
  const id = /\[(E\d+\.\d+)\] Our licence/.exec(call.text)?.[1];
  const grounds = [{ claim: "The licence forbids it.", citation: id }];
  if (call.mayLookUp && call.seat === "cost" && !id) reply.lookUp([search("LICENCES forbidding")]);
  else if (id && call.kind === "synthesis")
    reply.answer({
      grounds,
      conditions: call.text.includes('"requirements"')
        ? { first: grounds[0], second: null, third: null }
        : grounds,
    });
  else reply.answer(id ? { grounds } : {});
}

test("a fact in one passage of a 20 MB pack is found, cited, and shown in the report", async () => {
  const { text, number: at } = haystack(20_000_000, FACT);
  const council = await convene({ evidence: [], files: { "notes.txt": text } }, oneSeatLooks);
  const head = await council.rest();
  expect(head.index.passages).not.toContain(`E1.${at}`);
  expect(head.ruling.citations).toEqual([`E1.${at}`]);
  // Only the seat that looked made a call for it.
  expect(head.spend).toMatchObject({ tool_calls: 1, model_calls: 8 });
  expect(head.rounds[0].submissions[0].look_ups).toMatchObject([
    { tool: "search", found: [`E1.${at}`], matched: 1 },
  ]);
  expect(
    council
      .of("analysis")
      .map((call) => [call.seat, call.text.includes(FACT)])
      .toSorted((a, b) => a[0].localeCompare(b[0])),
  ).toEqual([
    ["cost", false],
    ["cost", true],
    ["safety", false],
    ["speed", false],
  ]);

  const report = await council.get("/report");
  expect(report).toContain(FACT);
  expect(report).toContain(`notes.txt, line ${2 * at - 1}`);
  const seen = head.index.passages.length + 1;
  expect(report).toMatch(new RegExp(`S1 \\(Expert in cost\\) \\| 1 \\| ${seen} \\| 0\\.\\d+% \\|`));
});

test("a pack goes whole if it fits the smallest seat, and else every call has one index of what bears on the question", async () => {
  const whole = await large({ models: { default: "wide:a" } });
  expect(await whole.rest()).toMatchObject({
    index: null,
    spend: { model_calls: 7, tool_calls: 0 },
  });
  for (const { text } of whole.requests) expect(text).toContain(FACT);
  expect(await whole.get("/report")).toContain("shown to every seat whole");

  const gap = { label: "missing", text: "Nobody has priced it." };
  const indexed = await large({
    question: "Does the licence allow hosting abroad?",
    evidence: [{ text: NOTES }, gap],
    models: { default: "wide:a", seats: ["wide:a", "small:a"] },
  });
  const { status, index } = await indexed.rest();
  expect([status, index.passages]).toEqual(["complete", expect.arrayContaining([PLANTED, "E2.1"])]);
  const shared = indexed.requests.map((call) =>
    evidenceIn(call)
      .slice(0, index.passages.length + 1)
      .join(),
  );
  expect(new Set(shared).size).toBe(1);
  expect(Math.max(...indexed.requests.map(({ usage }) => usage.total_tokens))).toBeLessThan(16_000);
});

test("read gives a passage and those after it, and nothing reaches outside the pack", async () => {
  const other = await convene({
    evidence: [{ id: "secret", text: "Zanzibar is the password." }],
    start: false,
  });
  const outside = [
    search("Zanzibar"),
    { tool: "read", input: "secret.1" },
    { tool: "read", input: other.created.evidence_pack_id },
  ];
  const asks = [[{ tool: "read", input: `[E1.${number - 1}]` }], outside];
  const council = await large({}, (call, reply) => {
    const isAsking = call.mayLookUp && call.kind === "analysis" && call.seat === "cost";
    if (isAsking) reply.lookUp(asks[call.try - 1]);
    else reply.answer({});
  });
  const [read, ...rest] = (await council.rest()).rounds[0].submissions[0].look_ups;
  expect(read.found.slice(0, 2)).toEqual([`E1.${number - 1}`, PLANTED]);
  expect(rest).toEqual(outside.map((asked) => ({ ...asked, matched: 0, found: [], known: [] })));
  const { text } = council.of("analysis").findLast(({ seat }) => seat === "cost");
  expect(text).toContain('read "secret.1": The evidence has no such id.');
  expect(text).not.toContain("password");
});

test("a seat may not cite a passage that it was not shown", async () => {
  const council = await large({}, (call, reply) => {
    if (call.kind === "analysis" && call.seat === "cost" && call.try === 1)
      reply.answer({ grounds: [{ claim: "It is so.", citation: PLANTED }] });
  });
  expect((await council.rest()).status).toBe("complete");
  expect(council.of("analysis").filter(({ seat }) => seat === "cost")[1].text).toContain(
    `You cite ${PLANTED}, which you have not been shown`,
  );
});

test("with max_tool_calls at 0 no look-up is offered", async () => {
  const council = await large({ budget: { max_tool_calls: 0 } });
  expect((await council.rest()).spend).toMatchObject({ model_calls: 7, tool_calls: 0 });
  for (const { text } of council.requests) expect(text).not.toMatch(/look.ups/i);
});

describe.each(["evidence", "panel", "vote", "four-voice"])("%s", (protocol) => {
  const allPro = (call, reply) =>
    call.kind === "vote" && call.text.includes("Your look-ups") && reply.answer({ vote: "PRO" });

  test("stopped by max_tool_calls, it resumes with no look-up or call repeated", async () => {
    const council = await large({ protocol, budget: { max_tool_calls: 2 } }, allPro);
    let head = await council.rest();
    for (const limit of [2, 3]) {
      expect(head).toMatchObject({
        ruling: null,
        exhaustion: { limit: "max_tool_calls", needed: limit + 1 },
        spend: { tool_calls: limit },
      });
      head = await council.command("/resume", {
        budget: limit === 2 ? { max_tool_calls: 3 } : head.exhaustion.suggested_budget,
      });
    }
    expect(head.status).toBe("complete");
    expect(head.spend).toMatchObject(billed(council.requests));
    expect(new Set(council.requests.map(({ text }) => text)).size).toBe(council.requests.length);
    const made = (await council.calls()).flatMap((call) => call.look_ups);
    expect([made.length, head.spend.tool_calls]).toEqual([
      (await council.calls()).filter(({ outcome }) => outcome === "looks_up").length,
      made.length,
    ]);
  });
});

test("look-ups outlive a failed call and a pause, and each stage of a turn has its own repairs", async () => {
  const held = gate();
  const council = await large({}, async (call, reply) => {
    if (call.seat !== "cost" || call.all.some(({ kind }) => kind === "critique"))
      return oneSeatLooks(call, reply);
    if (call.try === 4) return reply.send(503, {});
    if (call.try === 5) await held.opened;
    if ([1, 2, 5, 6].includes(call.try)) return reply.say("No.");
    return oneSeatLooks(call, reply);
  });
  await expectSoon(() => council.of("analysis").filter(({ seat }) => seat === "cost").length).toBe(
    5,
  );
  await council.post("/pause");
  held.open();
  await council.post("/resume");
  const head = await council.rest();
  expect([head.status, head.spend.tool_calls], head.blocker?.message).toEqual(["complete", 1]);
  const tries = (await council.calls()).filter(({ turn }) => turn === "round-1-seat-1");
  expect(tries.map(({ outcome, look_ups }) => `${outcome} ${look_ups.length}`)).toEqual([
    "invalid 0",
    "invalid 0",
    "looks_up 0",
    "failed 1",
    "invalid 0",
    "invalid 0",
    "answered 0",
  ]);
  expect((await block(String(tries.at(-1).submission))).shown).toEqual([PLANTED]);
});

test("an estimate's calls and worst case cover a council that looks up all that it may", async () => {
  const fields = { panel: { personas: personas(3) } };
  const council = await large(fields, (call, reply) => {
    if (call.mayLookUp)
      reply.lookUp(["disk", "queue", "shard"].map((word) => search(`${word} ${call.try}`)));
  });
  const { spend, brief } = await council.rest();
  const request = {
    ...fields,
    question: brief.question,
    options: brief.options,
    evidence: [{ source: "Notes", text: NOTES }],
    models: { default: "small:a" },
  };
  const { body } = await send("POST", "/v1/estimates", request);
  expect([body.indexed, body.calls, body.depth]).toEqual([true, spend.model_calls, 9]);
  expect(spend.tool_calls).toBe(42);
  const reserved = (await council.calls()).reduce((sum, call) => sum + call.reserved.tokens, 0);
  expect(reserved).toBeLessThanOrEqual(body.worst_case.tokens);
  expect(
    Math.max(
      ...council.requests.map((call) => passagesIn(call).length - new Set(passagesIn(call)).size),
    ),
  ).toBe(0);
});

test("a council that a smaller model takes over gets an index, unless seats have seen the whole pack", async () => {
  const refusing = (seats) => (call, reply) =>
    call.model === "broken" && seats.includes(call.seat) && reply.send(401, {});
  const models = { default: "wide:broken" };
  const fresh = await large({ models }, refusing(["cost", "safety", "speed"]));
  expect(await fresh.rest()).toMatchObject({ status: "blocked", index: null });
  expect(await fresh.command("/resume", { models: { default: "small:a" } })).toMatchObject({
    status: "complete",
    index: { passages: expect.any(Array) },
  });

  const begun = await large({ models }, refusing(["cost"]));
  await begun.rest();
  expect((await begun.post("/resume", { models: { default: "small:a" } })).body.code).toBe(
    "context_too_small",
  );
});

test("evidence that outgrows the context begins an epoch with an index", async () => {
  const council = await convene({ models: { default: "small:a" }, budget: { max_model_calls: 3 } });
  expect((await council.rest()).index).toBeNull();
  await council.post("/evidence", { evidence: [{ text: NOTES }] });
  const head = await council.command("/resume", {
    budget: (await council.get()).exhaustion.suggested_budget,
  });
  expect([head.status, head.epoch, head.index.passages]).toEqual([
    "complete",
    2,
    expect.arrayContaining(["E1.1", "E2.1"]),
  ]);
});

test("a council in format 1 is asked for its look-ups apart, since its record cannot hold a choice", async () => {
  const council = await conveneIn(1, {
    evidence: [{ text: NOTES }],
    models: { default: "small:a" },
  });
  expect((await council.rest()).status).toBe("complete");
  expect(council.of("look_up")).toHaveLength(14);
  expect(council.requests.filter(({ mayLookUp }) => mayLookUp)).toEqual([]);
});

describe("the index of 500 files", () => {
  const names = Array.from({ length: 500 }, (_, at) => `src/part-${at % 20}/module-${at}.md`);
  const files = Object.fromEntries(
    names.map((name, at) => [name, NOTES.slice(at * 50, at * 50 + 4000)]),
  );
  async function contents(model, budget = {}) {
    const council = await convene({
      evidence: [],
      files,
      models: { default: model },
      budget: { max_model_calls: 1, ...budget },
    });
    const { index } = await council.rest();
    return [evidenceIn(council.requests[0])[0], index.passages.length];
  }

  test("names each of them, and grows with the model's room as far as the budget allows", async () => {
    const [[ample, many], [usual, few]] = [
      await contents("wide:a", { max_tokens: 9e6, max_cost_usd: 50 }),
      await contents("wide:a", { max_tokens: 400_000 }),
    ];
    for (const name of names)
      expect([ample, usual]).toEqual(Array(2).fill(expect.stringContaining(name.split("/")[2])));
    expect(many).toBeGreaterThan(3 * few);
  });

  test("names each one's folder where there is no room for more", async () => {
    const [index] = await contents("small:a");
    expect(new Set(index.match(/In src\/part-\d+\/: \d+ items/g)).size).toBe(20);
  });
});
