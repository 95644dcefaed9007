// Councils at providers that bill by their published rules, and keep their own books.
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { rehearse } from "../../activities/rehearsal/model.ts";
import { billFor, startProviders } from "../../bench/billing/server.ts";
import { caseFor } from "../../bench/peers/workload.ts";
import { memo } from "../../core/base/memo.ts";
import { OPTIONS, personas } from "../support/requests.ts";
import { useService } from "../support/service.ts";

const scripts = new Map();
const tagIn = (text) => /\(case \d+\)/.exec(text)?.[0];
const { urlOf, billed, cache, close } = await startProviders((request) => {
  const [text, reply] = [JSON.stringify(request.messages), JSON.parse(rehearse(request).content)];
  return JSON.stringify(scripts.get(tagIn(text))?.(reply) ?? reply);
});
afterAll(close);

const service = await useService({
  providers: () =>
    Object.fromEntries(
      ["openai", "anthropic", "openrouter"].map((name) => [
        name,
        { base_url: urlOf(name), api_key: `key-of-${name}` },
      ]),
    ),
});

const LUNA = "openai:gpt-6-luna";
const HAIKU = "anthropic:claude-haiku-4-5";

let packs = 0;
const large = (fields) => ({
  evidence: [{ text: caseFor(`pack ${++packs}`) }],
  models: { default: LUNA },
  options: undefined,
  panel: undefined,
  use_checker: true,
  ...fields,
});

const tagOf = memo(({ body }) => tagIn(JSON.stringify(body)));

async function run(fields, script) {
  const council = await service.convene(large({ ...fields, start: false }));
  scripts.set(council.tag, script);
  const head = await council.command("/start");
  const sent = () => billed.filter((one) => tagOf(one) === council.tag);
  const [rates] = head.models.pinned[0].price;
  return { council, head, sent, ...billFor(sent(), rates) };
}

const writes = (sent) => sent.filter(({ written }) => written > 0).length;
const turns = (sent) => sent.filter(({ headers }) => headers["council-turn"] !== "check");

describe("one call writes the evidence to the cache, and every other turn reads it", () => {
  test.each([
    [LUNA, "evidence", 0.35],
    [HAIKU, "evidence", 0.35],
    ["openrouter:anthropic/claude-haiku-4.5", "evidence", 0.35],
    ["openai:gpt-5.4-mini", "evidence", 0.35],
    [LUNA, "panel", 0.4],
    [LUNA, "four-voice", 0.45],
    [LUNA, "vote", 0.5],
  ])("%s, %s", async (model, protocol, most) => {
    const { council, head, sent, share, dollars } = await run({
      protocol,
      models: { default: model },
    });
    expect(head.status).toBe("complete");
    expect(turns(sent()).map(({ read }) => read > 5000)).toEqual(
      turns(sent()).map((_, at) => at > 0),
    );
    expect((await council.calls()).filter(({ outcome }) => outcome !== "answered")).toEqual([]);
    expect(share).toBeLessThan(most);
    expect([...cache.unread]).toEqual([]);
    expect(head.spend.cost_usd).toBeCloseTo(dollars, 4);
    for (const { body } of sent())
      expect(
        body.response_format?.json_schema.strict ??
          body.output_config.format.type === "json_schema",
      ).toBe(true);
  });
});

test("the report and the manifest say what the cache saved, and the estimate foresaw it", async () => {
  const { council, head, sent, dollars } = await run();
  const [rates] = head.models.pinned[0].price;
  const plain = billFor(sent(), { ...rates, cached_input: rates.input, cache_write: rates.input });
  expect(head.cache.saved_usd).toBeCloseTo(plain.dollars - dollars, 4);
  expect(await council.get("/report")).toContain(
    `**Cache.** Saved ${head.cache.saved_usd} USD, with`,
  );

  const { likely } = (
    await service.send("POST", "/v1/estimates", { question: "Move?", ...large() })
  ).body;
  expect(likely.cost_usd).toBeGreaterThan(dollars);
  expect(likely.cost_usd).toBeLessThan(plain.dollars);
  for (const { reserved, usage } of await council.calls())
    expect(reserved.cost_micros).toBeGreaterThan(usage.input * rates.cache_write);
});

test("in a first round, one seat goes first, and no seat sees its answer", async () => {
  const { council, sent } = await run({ options: OPTIONS, panel: { personas: personas(3) } });
  expect([writes(sent()), turns(sent()).filter(({ read }) => read === 0).length]).toEqual([1, 1]);
  expect(await council.get("/verify")).toMatchObject({ verdict: "sound", findings: [] });
});

test("a vote keeps each lens in a system message, and one user message for all", async () => {
  const { head, sent } = await run(
    { protocol: "vote" },
    ({ vote_reply: ballot }) =>
      ballot && {
        vote_reply: { ...ballot, vote: ballot.reasoning.includes("flaws") ? "CON" : "PRO" },
      },
  );
  const ballots = turns(sent())
    .slice(0, 3)
    .map(({ body }) => body.messages);
  expect(ballots.map((messages) => messages.map(({ role }) => role).join())).toEqual(
    Array(3).fill("system,user,system"),
  );
  expect(new Set(ballots.map(([, user]) => JSON.stringify(user))).size).toBe(1);
  expect([head.ruling.consensus, turns(sent()).at(-1).read > 0]).toEqual(["weak_accept", true]);
});

describe("nothing is written that nothing will read", () => {
  test.each([
    ["by one call", { protocol: "majority", panel: { size: 1 }, options: OPTIONS }],
    ["of a small pack", { evidence: [{ text: "The cluster held." }] }],
    ["before a person must approve the panel", { require_approval: ["panel"] }],
    ["by the only call that the budget allows", { budget: { max_model_calls: 1 } }],
    [
      "in a vote at Anthropic, whose system message comes first",
      { protocol: "vote", models: { default: HAIKU } },
    ],
    [
      "where each seat has a model of its own",
      {
        protocol: "vote",
        models: {
          seats: ["openai:gpt-5.6-terra", "openai:gpt-5.6-sol", "openai:gpt-5.6-luna"],
          controller: LUNA,
          default: LUNA,
        },
      },
    ],
  ])("%s", async (_, fields) => {
    const { sent } = await run(fields);
    expect([sent().length > 0, writes(sent())]).toEqual([true, 0]);
  });

  test("by the last turn, once the entry has lapsed", async () => {
    const { council, sent } = await run({ use_checker: false, budget: { max_model_calls: 11 } });
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000, shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    expect((await council.command("/resume", { budget: { max_model_calls: 12 } })).status).toBe(
      "complete",
    );
    expect(sent().at(-1)).toMatchObject({ read: 0, written: 0 });
  });
});

test("a reply in its envelope is checked by its turn's own schema, and its repair reads the cache", async () => {
  let isFirst = true;
  const { council, sent } = await run({ use_checker: false }, ({ synthesis_reply: reply }) => {
    if (!reply || !isFirst) return;
    isFirst = false;
    return { synthesis_reply: { ...reply, ruling: { ...reply.ruling, option: "Another thing" } } };
  });
  const [first, second] = (await council.calls()).filter(({ kind }) => kind === "synthesis");
  expect(first.problems).toEqual([
    expect.stringMatching(/^ruling\/option: must be exactly one of/),
  ]);
  expect([second.outcome, sent().at(-1).read > 0]).toEqual(["answered", true]);
});

test("a model that fills the wrong field of the envelope is given its turn's own schema", async () => {
  const { head } = await run(
    { use_checker: false },
    ({ analysis_reply }) => analysis_reply && { panel_reply: { personas: [] } },
  );
  expect([head.status, head.spend.model_calls <= 19]).toEqual(["complete", true]);
});

test("a second ruling reads the cache too", async () => {
  const { head, sent } = await run({}, (reply) => {
    if (reply.synthesis_reply) reply.synthesis_reply.grounds[0].claim = "Pigs are able to fly.";
    return reply;
  });
  const rulings = sent().filter(({ headers }) => headers["council-turn"] === "synthesis");
  expect([head.status, rulings.map(({ read }) => read > 0)]).toEqual(["complete", [true, true]]);
});

test("look-ups in a pack that does not fit read the cache", async () => {
  const { head, sent } = await run({
    models: { default: HAIKU },
    panel: { size: 3 },
    use_checker: false,
    evidence: Array.from({ length: 200 }, (_, at) => ({
      source: `Minutes of meeting ${at} of the storage team`,
      text: caseFor(`item ${at}`, 6000),
    })),
  });
  expect([head.status, head.index !== null]).toEqual(["complete", true]);
  expect(sent().filter(({ read }) => read === 0)).toHaveLength(1);
});

test("a limit on tokens that has no room for envelopes is kept to without them", async () => {
  const { head: plain } = await run({
    use_checker: false,
    effort: "brief",
    models: { default: LUNA },
    budget: { max_tokens: 240_000 },
  });
  expect([plain.status, plain.spend.model_calls]).toEqual(["complete", 12]);
});

test("a council in format 1 goes on as it was made, with no marks", async () => {
  const council = await service.conveneIn(1, { ...large({ use_checker: false }), effort: "brief" });
  expect(await council.rest()).toMatchObject({ status: "complete", cache: null });
  expect(await council.get("/verify")).toMatchObject({ verdict: "sound", findings: [] });
  cache.unread.clear();
});

test("Anthropic is reached through its Messages API, with its own key header", async () => {
  const { sent } = await run({ protocol: "four-voice", models: { default: HAIKU } });
  expect(sent()[0]).toMatchObject({
    path: "/anthropic/v1/messages",
    headers: { "x-api-key": "key-of-anthropic", "anthropic-version": expect.any(String) },
    body: { system: [{ type: "text" }], max_tokens: expect.any(Number) },
  });
  expect(sent()[0].body.messages).toMatchObject([
    { role: "user", content: [{ cache_control: { type: "ephemeral" } }, {}] },
  ]);
});
