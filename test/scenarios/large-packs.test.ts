import { describe, expect, test } from "vitest";
import { haystack } from "../support/haystack.ts";
import { billed, gate } from "../support/model-server.ts";
import { personas } from "../support/requests.ts";
import { KEY, PRICE, useService } from "../support/service.ts";

const { convene, send, block } = await useService({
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
  if (call.kind === "look_up")
    reply.answer({ look_ups: call.seat === "cost" && !id ? [search("LICENCES forbidding")] : [] });
  else if (id && call.kind === "synthesis")
    reply.answer({
      grounds,
      conditions: call.text.includes('"requirements"')
        ? { first: grounds[0], second: null, third: null }
        : grounds,
    });
  else if (id) reply.answer({ grounds });
}

test("a fact in one passage of a 20 MB pack is found, cited, and shown in the report", async () => {
  const { text, number: at } = haystack(20_000_000, FACT);
  const council = await convene({ evidence: [], files: { "notes.txt": text } }, oneSeatLooks);
  const head = await council.rest();
  expect(head.index.passages).not.toContain(`E1.${at}`);
  expect(head.ruling.citations).toEqual([`E1.${at}`]);
  expect(head.spend.tool_calls).toBe(1);
  expect(head.rounds[0].submissions[0].look_ups).toMatchObject([
    { tool: "search", found: [`E1.${at}`], matched: 1 },
  ]);
  expect(
    council
      .of("analysis")
      .map((call) => [call.seat, call.text.includes(FACT)])
      .toSorted((a, b) => a[0].localeCompare(b[0])),
  ).toEqual([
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
    if (call.kind === "look_up")
      reply.answer({ look_ups: (call.seat === "cost" && asks[call.try - 1]) || [] });
  });
  const [read, ...rest] = (await council.rest()).rounds[0].submissions[0].look_ups;
  expect(read.found.slice(0, 2)).toEqual([`E1.${number - 1}`, PLANTED]);
  expect(rest).toEqual(outside.map((asked) => ({ ...asked, matched: 0, found: [], known: [] })));
  const { text } = council.of("analysis").find(({ seat }) => seat === "cost");
  expect(text).toContain('read "secret.1": The evidence has no such id.');
  expect(text).not.toContain("password");
});

test("a seat may not cite a passage that it was not shown", async () => {
  const council = await large({}, (call, reply) => {
    if (call.kind === "analysis" && call.seat === "cost" && call.try === 1)
      reply.answer({ grounds: [{ claim: "It is so.", citation: PLANTED }] });
  });
  expect((await council.rest()).status).toBe("complete");
  expect(council.of("analysis").findLast(({ seat }) => seat === "cost").text).toContain(
    `You cite ${PLANTED}, which you have not been shown`,
  );
});

test("with max_tool_calls at 0 no look-up is offered", async () => {
  const council = await large({ budget: { max_tool_calls: 0 } });
  expect((await council.rest()).spend).toMatchObject({ model_calls: 7, tool_calls: 0 });
  for (const { text } of council.requests) expect(text).not.toMatch(/look.ups/i);
});

describe.each(["evidence", "panel", "vote", "four-voice"])("%s", (protocol) => {
  const allPro = (call, reply) => call.kind === "vote" && reply.answer({ vote: "PRO" });

  test("stopped by max_tool_calls, it resumes with no look-up or call repeated", async () => {
    const council = await large({ protocol, budget: { max_tool_calls: 2 } }, allPro);
    let head = await council.rest();
    for (const limit of [2, 5]) {
      expect(head).toMatchObject({
        ruling: null,
        exhaustion: { limit: "max_tool_calls", needed: limit + 1 },
        spend: { tool_calls: limit },
      });
      head = await council.command("/resume", {
        budget: limit === 2 ? { max_tool_calls: 5 } : head.exhaustion.suggested_budget,
      });
    }
    expect(head.status).toBe("complete");
    expect(head.spend).toMatchObject(billed(council.requests));
    expect(new Set(council.requests.map(({ text }) => text)).size).toBe(council.requests.length);
    const made = (await council.calls()).flatMap((call) => call.look_ups);
    expect([made.length, head.spend.tool_calls]).toEqual([
      council.of("look_up").length,
      made.length,
    ]);
  });
});

test("look-ups outlive a failed call and a pause, and each stage of a turn has its own repairs", async () => {
  const held = gate();
  const council = await large({}, async (call, reply) => {
    if (call.seat !== "cost" || call.all.some(({ kind }) => kind === "critique"))
      return oneSeatLooks(call, reply);
    if (call.kind === "look_up" && call.try < 3) return reply.say("No.");
    if (call.kind === "look_up" && call.try === 4) return reply.send(503, {});
    if (call.kind === "look_up" && call.try === 5) await held.opened;
    if (call.kind === "analysis" && call.try < 3) return reply.say("No.");
    return oneSeatLooks(call, reply);
  });
  await expect
    .poll(() => council.of("look_up").filter(({ seat }) => seat === "cost").length)
    .toBe(5);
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
    "looks_up 0",
    "invalid 0",
    "invalid 0",
    "answered 0",
  ]);
  expect((await block(String(tries.at(-1).submission))).shown).toEqual([PLANTED]);
});

test("an estimate's calls and worst case cover a council that looks up all that it may", async () => {
  const fields = { panel: { personas: personas(3) } };
  const council = await large(fields, (call, reply) => {
    if (call.kind === "look_up")
      reply.answer({
        look_ups: ["disk", "queue", "shard"].map((word) => search(`${word} ${call.try}`)),
      });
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
